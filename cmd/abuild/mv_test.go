package main

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/abuild/abuild/pak"
)

var moveSeeds = flag.Int("move-seeds", 1, "how many runs of random moves to make")

// packedByGUID gives each entry of each pak as a game that holds GUIDs sees it.
func packedByGUID(t *testing.T, w exampleCopy, outputs []struct{ Path string }) map[string]string {
	all := map[string]string{}
	for _, out := range outputs {
		if path.Ext(out.Path) != ".pak" {
			continue
		}
		r, err := pak.Open(filepath.Join(w.dir, out.Path))
		if err != nil {
			t.Fatal(err)
		}
		entries, err := r.Entries()
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range entries {
			text := fmt.Sprintf("%s %x", e.Type, e.Checksum)
			for _, reference := range e.References {
				other, _ := r.Find(pak.IDOf(reference.Name))
				text += " " + other.GUID.String()
			}
			all[path.Base(out.Path)+" "+e.GUID.String()] = text
		}
		r.Close()
	}
	return all
}

func movingWorkspace(t *testing.T) exampleCopy {
	archive, err := txtar.ParseFile("testdata/workspaces/mv.txtar")
	if err != nil {
		t.Fatal(err)
	}
	w := exampleCopy{t.TempDir(), []string{"ABUILD_CACHE_DIR=" + t.TempDir()}}
	for i, f := range archive.Files {
		if path.Ext(f.Name) == ".png" {
			var out bytes.Buffer
			picture := image.NewGray(image.Rect(0, 0, 8, 8))
			picture.Pix[0] = byte(i)
			if err := png.Encode(&out, picture); err != nil {
				t.Fatal(err)
			}
			f.Data = out.Bytes()
		}
		w.write(t, f.Name, f.Data)
	}
	return w
}

func randomMove(random *rand.Rand, w exampleCopy) (from, to string) {
	sources, folders := []string{}, []string{".", "fresh", "fresh/é 1"}
	_ = fs.WalkDir(os.DirFS(w.dir), ".", func(name string, e fs.DirEntry, _ error) error {
		switch {
		case name == "abuild-out":
			return fs.SkipDir
		case name == "." || name == "abuild.toml" || e.Name() == "ASSETS" || path.Ext(name) == ".meta" || path.Ext(name) == ".lock":
		case e.IsDir():
			sources, folders = append(sources, name, name), append(folders, name)
		default:
			sources = append(sources, name)
		}
		return nil
	})
	from = sources[random.IntN(len(sources))]
	to = path.Join(folders[random.IntN(len(folders))], []string{"", "", "x", "[y]"}[random.IntN(4)]+path.Base(from))
	return from, to
}

// The engine is the judge: a move of which mv has nothing to tell must leave each GUID
// its bytes and its references in every pak, and cook only what it edited.
func TestRandomMovesKeepEveryPak(t *testing.T) {
	for seed := range uint64(*moveSeeds) {
		w, random := movingWorkspace(t), rand.New(rand.NewPCG(seed, 1))
		var built struct {
			Outputs []struct{ Path string }
			Ran     []struct{ Kind, Subject string }
		}
		w.run(t, &built, "//...", "--json")
		want := packedByGUID(t, w, built.Outputs)
		if len(want) < 20 {
			t.Fatalf("the paks have only %q", want)
		}
		var history []string
		for tries := 0; len(history) < 12; tries++ {
			from, to := randomMove(random, w)
			var plan struct {
				Edited             []struct{ File string }
				Unmended, Warnings []struct{ Message string }
			}
			if _, err := os.Stat(filepath.Join(w.dir, to)); err == nil || strings.HasPrefix(to, from+"/") {
				continue
			} else if tries > 200 {
				t.Fatalf("seed %d: mv objects to nearly all moves after %q", seed, history)
			}
			w.run(t, &plan, "mv", "--dry-run", "--json", from, to)
			matters := func(m struct{ Message string }) bool { return !strings.Contains(m.Message, "has followed its file") }
			if len(plan.Unmended) > 0 || slices.ContainsFunc(plan.Warnings, matters) {
				continue
			}
			history = append(history, from+" -> "+to)
			t.Log(seed, history[len(history)-1])
			w.run(t, &plan, "mv", "--json", from, to)
			w.run(t, &built, "//...", "--json")
			if diff := cmp.Diff(want, packedByGUID(t, w, built.Outputs)); diff != "" {
				t.Fatalf("seed %d, after %q: %s", seed, history, diff)
			}
			for _, ran := range built.Ran {
				isEdited := func(e struct{ File string }) bool { return strings.HasPrefix(ran.Subject, e.File) }
				// A schema's actions are named after whichever file uses it.
				editedSchema := slices.ContainsFunc(plan.Edited, func(e struct{ File string }) bool { return path.Ext(e.File) == ".schema" })
				if !slices.ContainsFunc(plan.Edited, isEdited) && ran.Kind != "Pak" &&
					(!editedSchema || !slices.Contains([]string{"SchemaScan", "Schema", "Declarations"}, ran.Kind)) {
					t.Fatalf("seed %d, after %q: %v ran", seed, history, ran)
				}
			}
		}
	}
}
