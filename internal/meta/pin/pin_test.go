package pin

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/pak"
)

const shared = "guid: 0123456789abcdef0123456789abcdef\n"

type workspace struct {
	*testing.T
	root string
}

func (w workspace) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

// add makes empty files, with this .meta text unless it is "".
func (w workspace) add(sidecar string, names ...string) {
	for _, name := range names {
		host := filepath.Join(w.root, name)
		w.must(os.MkdirAll(filepath.Dir(host), 0o777))
		w.must(os.WriteFile(host, nil, 0o666))
		if sidecar != "" {
			w.must(os.WriteFile(host+".meta", []byte(sidecar), 0o666))
			w.age(name, 0)
		}
	}
}

func (w workspace) age(name string, hours int) {
	when := time.Date(2020, 1, 1, -hours, 0, 0, 0, time.UTC)
	w.must(os.Chtimes(filepath.Join(w.root, name+".meta"), when, when))
}

func (w workspace) plan(paths ...string) *Plan {
	w.Helper()
	if paths == nil {
		paths = []string{"."}
	}
	p, err := New(w.Context(), Options{Root: w.root, Paths: paths, Builtin: declared.Importers{{Text: ".png"}: {}}})
	w.must(err)
	return p
}

// wants takes the plan as "PINNED" and "COPY<ORIGINAL:REASON", with commas between.
func (w workspace) wants(p *Plan, want string) {
	w.Helper()
	var got []string
	for _, pinned := range p.Pinned {
		got = append(got, pinned.Path)
	}
	for _, m := range p.Mended {
		got = append(got, fmt.Sprintf("%s<%s:%s", m.Path, m.Original, m.Reason))
	}
	if strings.Join(got, ",") != want {
		w.Errorf("got %q, want %s\n%v", got, want, p.Warnings)
	}
}

func TestTheOriginalIsKnownByItsName(t *testing.T) {
	for copied, original := range map[string]string{
		"tree 1.png": "tree.png", "tree - Kopie.png": "tree.png", "Copy of tree.png": "tree.png", "tree_old.png": "tree.png",
		"props (2)/tree.png": "props/tree.png", "backup/tree.png": "props/tree.png",
	} {
		w := workspace{t, t.TempDir()}
		w.add(shared, copied, original)
		w.age(copied, 1)
		w.wants(w.plan(), copied+"<"+original+":name")
	}
}

func TestTheOriginalIsKnownByWeakerSigns(t *testing.T) {
	w := workspace{t, t.TempDir()}
	w.add(shared, "a.png", "ab.png", "c.png")
	w.wants(w.plan(), "ab.png<a.png:first,c.png<a.png:first")
	w.age("c.png", 1)
	w.wants(w.plan(), "a.png<c.png:older,ab.png<c.png:older")
	w.wants(w.plan("a.png", "c.png"), "a.png<ab.png:not_named,c.png<ab.png:not_named")
	w.add("guid: "+pak.GUIDOf("ab.png").String(), "a.png", "ab.png", "c.png")
	p := w.plan()
	w.wants(p, "a.png<ab.png:derived,c.png<ab.png:derived")
	w.must(p.Changes.Apply(t.Context()))
	w.wants(w.plan(), "")
}

func TestTheOriginalIsKnownByGit(t *testing.T) {
	repository := t.TempDir()
	w := workspace{t, filepath.Join(repository, "game")}
	commit := func() {
		for _, args := range []string{"init -q", "add .", "-c user.name=A -c user.email=a@example.com commit -qm."} {
			cmd := exec.Command(testenv.Program(t, "git"), strings.Fields(args)...)
			cmd.Dir, cmd.Env = repository, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("git %s: %v\n%s", args, err, out)
			}
		}
	}
	w.add(strings.Replace(shared, "0", "f", 1)+"userData:\n", "a.png")
	commit()
	w.add(shared, "é [x] copy.png")
	commit()
	// a.png is the older file, and took the GUID later.
	w.add(shared, "a.png", "b.png")
	const want = "a.png<é [x] copy.png:history,b.png<é [x] copy.png:history"
	w.wants(w.plan(), want)
	commit()
	w.add(shared+"userData: changed\n", "é [x] copy.png")
	commit()
	w.wants(w.plan(), want)
}

func TestUnityProject(t *testing.T) {
	w := workspace{t, t.TempDir()}
	w.add("", "ProjectSettings/ProjectVersion.txt", "Assets/Art/New/n.png", "Assets/Old~/o.png", "Library/l.png", "Assets/Art 1/.keep")
	w.add(shared, "Assets/a.mat", "Assets/a 1.mat", "Library/PackageCache/a.mat")
	for _, folder := range []string{"Art", "Art 1"} {
		w.must(os.WriteFile(filepath.Join(w.root, "Assets", folder+".meta"), []byte(strings.Replace(shared, "0", "f", 1)), 0o666))
	}
	p := w.plan()
	w.wants(p, "Assets/Art/New/n.png,Assets/Art/New/,Assets/Art 1<Assets/Art:name,Assets/a 1.mat<Assets/a.mat:name")
	if len(p.Warnings) != 1 || p.Warnings[0].File != "Library/PackageCache/a.mat" {
		t.Errorf("got the warnings %v", p.Warnings)
	}
	w.must(p.Changes.Apply(t.Context()))
	text, err := os.ReadFile(filepath.Join(w.root, "Assets/Art/New.meta"))
	if want := "fileFormatVersion: 2\nguid: " + p.Pinned[1].GUID + "\nfolderAsset: yes\nDefaultImporter:\n"; err != nil || !strings.HasPrefix(string(text), want) {
		t.Errorf("the folder's .meta is %q, %v", text, err)
	}
}

func TestLinksNeverCostAGUID(t *testing.T) {
	w, outside := workspace{t, t.TempDir()}, workspace{t, t.TempDir()}
	w.add("", "art/a.png", "own/b.png")
	w.add(shared, "art/pinned.png")
	outside.add("", "library.png")
	for link, target := range map[string]string{"twin": "art", "own/loop": "..", "shared": outside.root, "own/c.png": "b.png"} {
		if err := os.Symlink(target, filepath.Join(w.root, link)); err != nil {
			t.Skip(err)
		}
	}
	p := w.plan()
	w.wants(p, "own/b.png,own/c.png")
	if text := p.Warnings.Error(); !strings.Contains(text, "art: a link gives") || !strings.Contains(text, "twin/pinned.png: through a link") {
		t.Errorf("got the warnings %v", text)
	}
	w.wants(w.plan("shared"), "shared/library.png")
}
