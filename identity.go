// Package abuild holds what only the module's root can embed: the source of the
// cookers. The command is in cmd/abuild.
package abuild

import (
	"embed"
	"io/fs"
	"runtime"
	"strings"

	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/wire"
)

// sources are the cookers, the pak writer, and all of this module that they import.
//
//go:embed go.sum go.mod cmd/abuild/packer.go pak/*.go
//go:embed internal/codec internal/cook internal/cooked internal/diag internal/modelterms
//go:embed internal/parallel internal/schema internal/source
var sources embed.FS

// CookerIdentity is a digest that changes whenever the code of a cooker can have:
// with its source, its libraries or the version of Go. It is the same on every
// host, and is part of the key of every cook.
func CookerIdentity() [16]byte {
	var w wire.Writer
	w.Text(runtime.Version())
	for _, name := range sourceNames() {
		data, _ := sources.ReadFile(name)
		w.Text(name)
		w.Digest(digest.Of(data))
	}
	return digest.Of(w)
}

// sourceNames leaves out tests, which change no output.
func sourceNames() (names []string) {
	_ = fs.WalkDir(sources, ".", func(name string, e fs.DirEntry, _ error) error {
		if e.Name() == "testdata" {
			return fs.SkipDir
		}
		if !e.IsDir() && !strings.HasSuffix(name, "_test.go") {
			names = append(names, name)
		}
		return nil
	})
	return names
}
