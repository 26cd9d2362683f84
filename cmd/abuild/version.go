package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/digest"
)

// internal/release reads this line, and holds it to the tags.
const sourceVersion = "1.0.0"

// version is what abuild calls itself, and what the version in abuild.toml must be.
var version = func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return versionOf(info.Main.Version)
	}
	return sourceVersion
}()

// versionOf prefers the version that Go took from a tag, which tells a later commit
// or an edited checkout from the release before it. Go has none for a plain folder,
// and makes one up from v0.0.0 where no commit is tagged.
func versionOf(module string) string {
	if tagged, ok := strings.CutPrefix(module, "v"); ok && !strings.HasPrefix(tagged, "0.0.0-") {
		return tagged
	}
	return sourceVersion
}

func (a *app) versionVerb() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print abuild's version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if a.json {
				return printJSON(map[string]any{"ok": true, "version": version, "go": runtime.Version(), "vector": codec.Vector})
			}
			_, err := fmt.Println("abuild", version)
			return err
		},
	}
}

// programDigest identifies this executable. Go puts a hash of its content, the build
// ID, near its start, which spares reading it all on every build.
var programDigest = sync.OnceValue(func() digest.Digest {
	path, err := os.Executable()
	var f *os.File
	if err == nil {
		f, err = os.Open(path)
	}
	if err != nil {
		return digest.Of([]byte(time.Now().String())) // so that no saved graph is trusted
	}
	defer f.Close()
	start := make([]byte, 32<<10)
	n, _ := f.ReadAt(start, 0)
	if start = start[:n]; hasBuildID(start) {
		return digest.Of(start)
	}
	whole, _, _ := digest.Copy(io.Discard, f)
	return whole
})

// hasBuildID looks for the ELF note of an ID of four parts, or for the text that
// other formats have.
func hasBuildID(start []byte) bool {
	for _, mark := range []string{"\x53\x00\x00\x00\x04\x00\x00\x00Go\x00\x00", "\xff Go build ID: \""} {
		if _, rest, ok := bytes.Cut(start, []byte(mark)); ok && len(rest) >= 83 && bytes.Count(rest[:83], []byte("/")) == 3 {
			return true
		}
	}
	return false
}
