// Package abuild holds what only the module's root can embed: the source of the
// cookers. The command is in cmd/abuild.
package abuild

//go:generate go run ./internal/identitygen

import (
	"io/fs"
	"runtime"

	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/wire"
)

// CookerIdentity is a digest that changes whenever the code of a cooker can have:
// with its source, its libraries or the version of Go. It is the same on every
// host, and is part of the key of every cook.
func CookerIdentity() [16]byte { return identityOf(runtime.Version(), sources) }

// identityOf takes files that are in memory, so reading them cannot fail.
func identityOf(goVersion string, files fs.FS) digest.Digest {
	var w wire.Writer
	w.Text(goVersion)
	_ = fs.WalkDir(files, ".", func(name string, e fs.DirEntry, _ error) error {
		if !e.IsDir() {
			data, _ := fs.ReadFile(files, name)
			w.Text(name)
			w.Digest(digest.Of(data))
		}
		return nil
	})
	return digest.Of(w)
}
