package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/abuild/abuild/internal/report"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/pak"
)

const reportedTargets = `
level(name = "start", src = "start.level.json")
pak(name = "main", assets = ["art/leaves.png", "art/copy.png", "art/rock.obj", "plain.wav", ":start"] + glob(["more/*"], allow_empty = True)%s)
pak(name = "dlc", assets = ["art/leaves.png", "art/disc.png"], base = [":main"])
pak(name = "menu", assets = ["art/leaves.png", "art/menu.png"], tags = ["manual"])
genrule(name = "icon", srcs = ["art/icon.png"], outs = ["icon.ico"], cmd = "cp $< $@")
texture(name = "forgotten", src = "art/forgotten.png")
`

// reportedWorkspace has a pak //:main, with these further attributes.
func reportedWorkspace(t *testing.T, attributes string) exampleCopy {
	t.Helper()
	w := exampleCopy{t.TempDir(), []string{"ABUILD_CACHE_DIR=" + t.TempDir()}}
	for name, from := range map[string]string{
		"art/leaves.png": "leaves.png", "art/copy.png": "leaves.png", "art/disc.png": "disc_on_black.png", "art/moss.png": "checker.png",
		"art/menu.png": "depth8.png", "art/icon.png": "depth8.png", "art/forgotten.png": "size_250x250.png", "old/stray.png": "size_1x1.png",
		".backup/leaves.png": "leaves.png", "plain.wav": "../sounds/plain.wav",
	} {
		data, err := os.ReadFile(testenv.Repo("testdata", "images", from))
		if err != nil {
			t.Fatal(err)
		}
		w.write(t, name, data)
	}
	for name, text := range map[string]string{
		"abuild.toml": "", "README.md": "notes", "work/Leaves.psd": "exported", "work/sketch.psd": "never exported",
		"ASSETS":           strings.Replace(reportedTargets, "%s", attributes, 1),
		"start.level.json": `{"entities": []}`,
		"art/rock.obj":     "mtllib rock.mtl\nusemtl moss\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 2 0\nvt 0 0\nf 1/1 2/1 3/1 4/1\nf 4/1 3/1 5/1\n",
		"art/rock.mtl":     "newmtl moss\nmap_Kd moss.png\n",
	} {
		w.write(t, name, []byte(text))
	}
	return w
}

func (w exampleCopy) report(t *testing.T, args ...string) (r report.Report) {
	t.Helper()
	w.run(t, &r, append([]string{"report", "--json"}, args...)...)
	return r
}

func reportedAsset(t *testing.T, p *report.Pak, prefix string) *report.Asset {
	t.Helper()
	i := slices.IndexFunc(p.Assets, func(a report.Asset) bool { return strings.HasPrefix(a.Name, prefix) })
	if i < 0 {
		t.Fatalf("%s has no %s", p.Label, prefix)
	}
	return &p.Assets[i]
}

func wantReported[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestReportTellsWhatPaksHold(t *testing.T) {
	t.Parallel()
	w := reportedWorkspace(t, "")
	labels := []string{"//:main", "//:dlc", "--platform=windows,android"}
	var built printedBuild
	w.run(t, &built, append(labels, "--json")...)
	r := w.report(t, append(labels, "-o", "r.html")...)
	if len(r.Paks) != len(built.Outputs) {
		t.Fatalf("it has %d paks, and the build %d", len(r.Paks), len(built.Outputs))
	}
	for i, p := range r.Paks {
		wantReported(t, "the path", p.Path, built.Outputs[i].Path)
		wantReported(t, "the size of "+p.Path, p.Size, int64(len(w.read(t, p.Path))))
	}
	main, dlc, phone := &r.Paks[0], &r.Paks[1], &r.Paks[2]
	wantReported(t, "the DLC's bases", dlc.Bases, []string{"main.pak"})
	wantReported(t, "the DLC's assets", len(dlc.Assets), 1)

	leaves := reportedAsset(t, main, "art/leaves.png")
	if x := leaves.Texture; leaves.Folder != "art" || leaves.Mode != "root" || leaves.SameAs != "art/copy.png" || x.Format != "bc7" || !x.Lossless && x.PSNR < 30 {
		t.Errorf("the leaves are %+v, %+v", leaves, x)
	}
	if leaves.GPUSize <= int64(leaves.Texture.Width*leaves.Texture.Height) || leaves.GPUSize >= leaves.Size {
		t.Errorf("the leaves take %d bytes on the GPU", leaves.GPUSize)
	}
	wantReported(t, "the phone's format", reportedAsset(t, phone, "art/leaves.png").Texture.Format, "astc4x4")
	mesh := reportedAsset(t, main, "art/rock.obj#mesh/")
	wantReported(t, "the mesh's folder", mesh.Folder, "art")
	wantReported(t, "its triangles", mesh.Mesh.Triangles, 3)
	moss := reportedAsset(t, main, "art/moss.png")
	wantReported(t, "why the moss is there", []any{moss.Parent, moss.Mode, moss.Users}, []any{"art/rock.obj#material/moss", "eager", 1})
	if sound := reportedAsset(t, main, "plain.wav"); sound.Duration <= 0 || sound.Audio.Format != "pcm16" || sound.GPUSize != 0 {
		t.Errorf("the sound is %+v", sound)
	}
	wantReported(t, "the first duplicate", r.Duplicates[0],
		report.Duplicate{Type: "texture", Names: []string{"art/copy.png", "art/leaves.png"}, Size: leaves.Size, Wasted: leaves.Size})
	wantReported(t, "what is shared", r.Shared, []report.Shared{})
	if page := w.read(t, "r.html"); !bytes.Contains(page, []byte("<html")) {
		t.Errorf("the page starts %.80q", page)
	}

	t.Run("unused sources are those that no pak needs", func(t *testing.T) {
		var paths []string
		for _, s := range w.report(t, "//:dlc").Unused {
			paths = append(paths, s.Path)
			wantReported(t, "the size of "+s.Path, s.Size, int64(len(w.read(t, s.Path))))
		}
		wantReported(t, "the unused", paths, []string{"art/forgotten.png", "old/stray.png", "work/sketch.psd"})
	})

	t.Run("two paks share a texture", func(t *testing.T) {
		wantReported(t, "what is shared", w.report(t, "//:main", "//:menu", "--platform=windows").Shared,
			[]report.Shared{{Name: leaves.Name, Type: "texture", Paks: []int{0, 1}, StoredSize: leaves.StoredSize, Wasted: leaves.StoredSize}})
	})

	t.Run("times outlive the saved graph, and nothing runs twice", func(t *testing.T) {
		if len(r.Cooks) < 8 || r.Cooks[len(r.Cooks)-1].Seconds <= 0 || leaves.CookSeconds <= 0 {
			t.Fatalf("the cooks are %+v", r.Cooks)
		}
		if out, err := w.command("clean").CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		wantReported(t, "the report", w.report(t, append(labels, "--trace=trace.json")...), r)
		if trace := w.read(t, "trace.json"); bytes.Contains(trace, []byte("Inspect")) {
			t.Errorf("something ran again: %s", trace)
		}
	})

	t.Run("the cache loses its blobs", func(t *testing.T) {
		if err := os.RemoveAll(filepath.Join(strings.TrimPrefix(w.env[0], "ABUILD_CACHE_DIR="), "v1", "blobs")); err != nil {
			t.Fatal(err)
		}
		again := w.report(t, "//:main", "--platform=windows")
		wantReported(t, "the leaves", reportedAsset(t, &again.Paks[0], "art/leaves.png").Texture, leaves.Texture)
	})
}

func TestReportOfAStrippedPakOverItsBudget(t *testing.T) {
	t.Parallel()
	const release = `, compression = "zstd", strip_names = True`
	w := reportedWorkspace(t, release)
	w.write(t, "more/gone.txt", []byte("soon"))
	w.write(t, "more/notes.txt", []byte("short"))
	var built printedBuild
	w.run(t, &built, "//:main", "//:dlc", "--json")
	oldSize := built.Outputs[0].Size

	w.write(t, "ASSETS", []byte(strings.Replace(reportedTargets, "%s", release+`, budget = {"total": "1 KiB", "gpu": "1 GiB", "texture": "1 KiB"}`, 1)))
	w.write(t, "more/notes.txt", []byte("much longer"))
	if err := os.Rename(filepath.Join(w.dir, "more/gone.txt"), filepath.Join(w.dir, "more/new.txt")); err != nil {
		t.Fatal(err)
	}
	out, err := w.command("//:main").CombinedOutput()
	if err == nil || !bytes.Contains(out, []byte("budget")) {
		t.Fatalf("the build gives %v: %s", err, out)
	}

	r := w.report(t, "//:main", "//:dlc", "--against", "abuild-out")
	p := &r.Paks[0]
	leaves, moss := reportedAsset(t, p, "art/leaves.png"), reportedAsset(t, p, "art/moss.png")
	if leaves.Compression != "zstd" || leaves.StoredSize >= leaves.Size || leaves.Texture == nil {
		t.Errorf("the leaves are %+v", leaves)
	}
	slices.SortFunc(p.Budgets, func(x, y report.Budget) int { return strings.Compare(x.Of, y.Of) })
	wantReported(t, "the budgets", p.Budgets, []report.Budget{
		{Of: "gpu", Limit: 1 << 30, Used: p.GPUSize},
		{Of: "texture", Limit: 1 << 10, Used: leaves.StoredSize + moss.StoredSize},
		{Of: "total", Limit: 1 << 10, Used: p.Size},
	})
	wantReported(t, "the change", p.Change, &report.Change{Against: built.Outputs[0].Path, OldSize: oldSize, Assets: []report.Changed{
		{Name: "more/notes.txt", Type: "raw", Status: "changed", OldStoredSize: 5, StoredSize: 11},
		{Name: pak.IDOf("more/gone.txt").String(), Type: "raw", Status: "removed", OldStoredSize: 4},
		{Name: "more/new.txt", Type: "raw", Status: "added", StoredSize: 4},
	}})
	wantReported(t, "the DLC's change", r.Paks[1].Change.Assets, []report.Changed{})
}
