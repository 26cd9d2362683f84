package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const mainPackage = "./cmd/abuild"

// compileFlags keep the source's place out of the program. The linker drops DWARF, so
// the compiler need not write any.
var compileFlags = []string{"-trimpath", "-gcflags=all=-dwarf=false"}

// keptSettings say where modules come from and where work is stored, and cannot change the
// program. All of the user's other settings are dropped, so a new one is harmless too.
var keptSettings = []string{
	"GOAUTH", "GOCACHE", "GOCACHEPROG", "GOINSECURE", "GOMODCACHE", "GONOPROXY", "GONOSUMDB", "GOPATH", "GOPRIVATE", "GOPROXY",
	"GOSUMDB", "GOTMPDIR", "GOVCS",
}

// goTool runs the go command in a module.
type goTool struct {
	dir, root, version string
	env                []string
}

// findGo asks the go command for its settings, since `go env -w` puts them in a file.
func findGo(ctx context.Context, dir string) (goTool, error) {
	ask := exec.CommandContext(ctx, "go", append([]string{"env", "-json", "GOROOT", "GOVERSION"}, keptSettings...)...)
	ask.Dir = dir
	ask.Env = append(ask.Environ(), "GOWORK=off")
	text, err := output(ask)
	if err != nil {
		return goTool{}, err
	}
	var settings map[string]string
	if err := json.Unmarshal(text, &settings); err != nil {
		return goTool{}, err
	}
	env := slices.DeleteFunc(ask.Environ(), func(entry string) bool {
		entry = strings.ToUpper(entry) // as Windows takes it
		return strings.HasPrefix(entry, "GO") || strings.HasPrefix(entry, "CGO_")
	})
	for _, name := range keptSettings {
		env = append(env, name+"="+settings[name])
	}
	// Some systems build Go with other defaults for the last three.
	env = append(env, "GOENV=off", "GOWORK=off", "GOTOOLCHAIN=local", "GOFLAGS=-mod=readonly -buildvcs=false", "CGO_ENABLED=0",
		"GOAMD64=v1", "GOARM64=v8.0", "GOFIPS140=off")
	return goTool{dir, settings["GOROOT"], settings["GOVERSION"], env}, nil
}

func (g goTool) run(ctx context.Context, t target, args ...string) ([]byte, error) {
	system, processor := t.split()
	cmd := exec.CommandContext(ctx, filepath.Join(g.root, "bin", "go"), args...)
	cmd.Dir, cmd.Env = g.dir, slices.Concat(g.env, []string{"GOOS=" + system, "GOARCH=" + processor})
	return output(cmd)
}

// compile leaves Go's build ID in the program, since abuild knows itself by it.
func (g goTool) compile(ctx context.Context, t target, path string) ([]byte, error) {
	if _, err := g.run(ctx, t, slices.Concat([]string{"build", "-ldflags=-s -w", "-o", path}, compileFlags, []string{mainPackage})...); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}
