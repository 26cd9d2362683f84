package ctest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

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
	making    sync.Map // a lock for each name, so that tests wait for one compiler
	compilers = make(chan struct{}, runtime.GOMAXPROCS(0))

	errNotForKeeping = errors.New("the file is good for this run alone")
)

// cached returns the path of the file with this name, which create makes if need be.
func cached(name string, create func(path string) error) (string, error) {
	dir, err := cacheDir()
	if err != nil {
		return "", err
	}
	lock, _ := making.LoadOrStore(name, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	path := filepath.Join(dir, name)
	if now := time.Now(); os.Chtimes(path, now, now) == nil {
		return path, nil
	}
	compilers <- struct{}{}
	defer func() { <-compilers }()
	draft := filepath.Join(dir, fmt.Sprintf("%d-%d-%s", os.Getpid(), time.Now().UnixNano(), name))
	switch err := create(draft); {
	case errors.Is(err, errNotForKeeping):
		return draft, nil
	case err != nil:
		return "", err
	}
	return path, os.Rename(draft, path)
}
