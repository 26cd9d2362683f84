package ctest

import (
	"os"
	"path/filepath"
	"testing"
)

var hostCodecs = []string{"-lzstd", "-llz4"}

// codecSources is a folder with the sources of zstd and lz4, since no one packages
// both libraries for every machine.
func codecSources() string { return os.Getenv("ABUILD_CODEC_SOURCES") }

// codecs returns the flags with which the runtime finds zstd and LZ4, and what to
// link it with.
func (m *Machine) codecs(t testing.TB) (flags, link []string) {
	t.Helper()
	if !m.compresses {
		return nil, nil
	}
	flags = []string{"-DAB_WITH_ZSTD", "-DAB_WITH_LZ4"}
	if m.isHost() {
		return flags, hostCodecs
	}
	zstd, lz4 := filepath.Join(codecSources(), "zstd", "lib"), filepath.Join(codecSources(), "lz4", "lib")
	sources := append(glob(t, zstd, "decompress", "*.c"), filepath.Join(lz4, "lz4.c"))
	for _, name := range []string{"entropy_common", "error_private", "fse_decompress", "xxhash", "zstd_common"} {
		sources = append(sources, filepath.Join(zstd, "common", name+".c"))
	}
	// Their smallest forms, which compile several times faster.
	small := []string{
		"-O1", "-DZSTD_DISABLE_ASM", "-DDYNAMIC_BMI2=0", "-DZSTD_NO_INLINE", "-DZSTD_TRACE=0",
		"-DHUF_FORCE_DECOMPRESS_X1", "-DZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT", "-DLZ4_FORCE_INLINE=static inline",
	}
	return append(flags, "-isystem", zstd, "-isystem", lz4), m.objects(t, sources, small)
}
