package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// other returns a number below count that is not this one.
func other(r *rand.Rand, this, count int) int { return (this + 1 + r.IntN(count-1)) % count }

// edit makes one random change, to the world or to the disk, and says what it was.
func (l *lane) edit() (string, error) {
	r, w := l.random, &l.world
	existing := pick(r, slices.Sorted(maps.Keys(w.sources))...)
	loose := pick(r, looseSources...)
	switch n := r.IntN(100); {
	case n < 42:
		at := r.IntN(len(sites))
		s, old := sites[at], w.choices[at]
		w.choices[at] = other(r, old, len(s.options))
		return fmt.Sprintf("in %s, change %q to %q", s.file, s.options[old], s.options[w.choices[at]]), nil
	case n < 60:
		w.sources[existing] = other(r, w.sources[existing], variants)
		return "edit " + existing, nil
	case n < 70:
		if _, exists := w.sources[loose]; exists {
			delete(w.sources, loose)
			return "delete " + loose, nil
		}
		w.sources[loose] = r.IntN(variants)
		return "add " + loose, nil
	case n < 75:
		for _, from := range looseSources {
			if variant, exists := w.sources[from]; exists && from != loose && path.Ext(from) == path.Ext(loose) {
				w.sources[loose] = variant
				delete(w.sources, from)
				return "rename " + from + " to " + loose, nil
			}
		}
		return l.edit()
	case n < 77:
		delete(w.sources, existing)
		return "delete " + existing, nil
	case n < 82:
		*w = pick(r, l.sound...).clone()
		return "go back to an earlier state", nil
	case n < 85:
		name, now := pick(r, slices.Sorted(maps.Keys(l.live.files))...), time.Now()
		return "touch " + name, ignoreMissing(os.Chtimes(l.live.path(name), now, now))
	}
	return l.damage(pick(r, "cache/v1/blobs", "cache/v1/blobs", "cache/v1/results", "cache/v1/state", "ws/abuild-out"))
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// damage harms a share of the files in a folder that abuild owns.
func (l *lane) damage(folder string) (string, error) {
	how, share := pick(l.random, "delete", "truncate", "flip a bit of"), pick(l.random, 20, 60, 100)
	// What the folder holds depends on timing, and must not steer the edits that follow.
	r := rand.New(rand.NewPCG(l.random.Uint64(), 0))
	err := filepath.WalkDir(l.live.path(folder), func(path string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() || r.IntN(100) >= share {
			return err
		}
		data, err := os.ReadFile(path)
		switch {
		case err != nil:
			return err
		case how == "delete" || len(data) == 0:
			return os.Remove(path)
		case how == "truncate":
			data = data[:r.IntN(len(data))]
		default:
			data[r.IntN(len(data))] ^= 1 << r.IntN(8)
		}
		return save(path, string(data), keepingMtime)
	})
	return fmt.Sprintf("%s %d%% of %s", how, share, folder), ignoreMissing(err)
}

// request returns the labels and flags of a random build.
func request(r *rand.Rand) []string {
	return []string{
		pick(r, "//...", "//...", "//art", "//story", "//story", "//story:words", "//story:stamped", "//art:sky"),
		"--platform=" + pick(r, "linux", "linux", "android", "//rules:handheld", "windows,ios"),
		"--config=" + pick(r, "", "", "release"),
	}
}
