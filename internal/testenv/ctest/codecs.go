package ctest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

var hostCodecs = []string{"-lzstd", "-llz4"}

// crossLibraries is a folder with LZ4's source, and Debian's zstd for other machines.
func crossLibraries() string { return os.Getenv("ABUILD_CROSS_LIBRARIES") }

// Compressions lists what the machine is tested with, besides "none". Debian has no
// zstd for ppc64 or Windows.
func (m *Machine) Compressions() []string {
	if m.isHost() || m.zstd != "" {
		return []string{"lz4", "zstd"}
	}
	return []string{"lz4"}
}

// NeedCompression skips the test unless the libraries for Compressions are there.
func (m *Machine) NeedCompression(t testing.TB) {
	t.Helper()
	if m.need(t); !m.compresses {
		testenv.Missing(t, "%s lacks the libraries for %v: see docs/testing.md", m, m.Compressions())
	}
}

// codecs returns the flags with which the runtime finds those libraries, and what to
// link it with.
func (m *Machine) codecs(t testing.TB) (flags, link []string) {
	t.Helper()
	switch {
	case !m.compresses:
		return nil, nil
	case m.isHost():
		return []string{"-DAB_WITH_LZ4", "-DAB_WITH_ZSTD"}, hostCodecs
	}
	lz4, usr := filepath.Join(crossLibraries(), "lz4", "lib"), filepath.Join(crossLibraries(), "usr")
	flags = []string{"-DAB_WITH_LZ4", "-isystem", lz4}
	// It compiles several times faster with no inlining.
	link = m.objects(t, []string{filepath.Join(lz4, "lz4.c")}, []string{"-O1", "-DLZ4_FORCE_INLINE=static inline"}, nil)
	if m.zstd != "" {
		flags = append(flags, "-DAB_WITH_ZSTD", "-isystem", filepath.Join(usr, "include"))
		link = append(link, filepath.Join(usr, "lib", m.zstd, "libzstd.a"))
	}
	return flags, link
}
