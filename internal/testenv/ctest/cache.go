package ctest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/abuild/abuild/internal/testenv"
)

// cacheDir keeps objects and programs for a day after their last use.
var cacheDir = sync.OnceValues(func() (string, error) {
	dir, err := testenv.CacheDir("objects")
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
	return dir, err
})

var (
	compilers = make(chan struct{}, runtime.GOMAXPROCS(0))

	errNotForKeeping = errors.New("the file is good for this run alone")
)

// cached returns the path of the file with this name, which create makes if need be.
func cached(name string, create func(path string) error) (string, error) {
	dir, err := cacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	exists := func() bool { return os.Chtimes(path, time.Now(), time.Now()) == nil }
	if exists() {
		return path, nil
	}
	compilers <- struct{}{}
	defer func() { <-compilers }()
	// Tests of several packages ask for the same file at once.
	lock := flock.New(filepath.Join(dir, "lock-"+name[:2]))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if exists() {
		return path, nil
	}
	draft := filepath.Join(dir, fmt.Sprintf("%d-%d-%s", os.Getpid(), time.Now().UnixNano(), name))
	switch err := create(draft); {
	case errors.Is(err, errNotForKeeping):
		return draft, nil
	case err != nil:
		return "", err
	}
	return path, os.Rename(draft, path)
}
