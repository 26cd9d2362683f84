// Command schemagen writes the Go and C that come from the built-in types'
// schemas, and the generated part of the runtime's bindings where the repository has
// them. Its argument is the repository's root; `go generate ./asset` runs it.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/abuild/abuild/internal/schema/bindgen"
	"github.com/abuild/abuild/internal/schema/gen"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 1 {
		return errors.New("usage: schemagen REPOSITORY")
	}
	files, err := gen.BuiltIn(os.DirFS(args[0]))
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(args[0], "runtime", "bindings")); err == nil {
		bindings, err := bindgen.Files(os.DirFS(args[0]))
		if err != nil {
			return err
		}
		maps.Copy(files, bindings)
	}
	for name, text := range files {
		path := filepath.Join(args[0], name)
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, text) {
			continue
		}
		if err := os.WriteFile(path, text, 0o666); err != nil {
			return err
		}
	}
	return nil
}
