package main

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/binary"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/ledger"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/paktest"
	"github.com/abuild/abuild/pak"
)

// The files in testdata/releases stand for what studios have shipped. If a test here
// fails, mend abuild: the files are never made again.

func releaseFolders(t *testing.T) []string {
	folders, _ := filepath.Glob(testenv.Repo("testdata", "releases", "*.*.*"))
	if len(folders) == 0 {
		t.Fatal("there is no release's folder")
	}
	return folders
}

// eachRelease runs a test in a copy of each release's folder.
func eachRelease(t *testing.T, test func(*testing.T, release)) {
	t.Parallel()
	for _, folder := range releaseFolders(t) {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			r := release{exampleCopy{t.TempDir(), []string{"ABUILD_CACHE_DIR=" + t.TempDir()}}, t}
			orFatal(t, os.CopyFS(r.dir, os.DirFS(folder)))
			test(t, r)
		})
	}
}

type release struct {
	exampleCopy
	t *testing.T
}

func (r release) abuild(format string, args ...any) []byte {
	r.t.Helper()
	var stderr bytes.Buffer
	cmd := r.command(strings.Fields(fmt.Sprintf(format, args...))...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("%q: %v\n%s", cmd.Args, err, &stderr)
	}
	return out
}

func (r release) decode(text []byte) (v any) {
	r.t.Helper()
	d := json.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	orFatal(r.t, d.Decode(&v))
	return v
}

// keeps requires all of a released JSON value. An object may have gained fields.
func (r release) keeps(where string, released, now any) {
	r.t.Helper()
	switch released := released.(type) {
	case map[string]any:
		object, _ := now.(map[string]any)
		for key, value := range released {
			if _, ok := object[key]; ok {
				r.keeps(where+"."+key, value, object[key])
			} else {
				r.t.Errorf("%s has lost %s", where, key)
			}
		}
	case []any:
		list, ok := now.([]any)
		if !ok || len(list) != len(released) {
			r.t.Errorf("%s was %v, and is %v", where, released, now)
			return
		}
		for i := range list {
			r.keeps(fmt.Sprintf("%s[%d]", where, i), released[i], list[i])
		}
	default:
		if released != now {
			r.t.Errorf("%s was %v, and is %v", where, released, now)
		}
	}
}

func (r release) listings(order string) map[string]any {
	return r.decode(r.read(r.t, order+"/listings.json")).(map[string]any)
}

func TestReleasedPaksStillOpen(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		for _, order := range []string{"little", "big"} {
			for name, listing := range r.listings(order) {
				r.keeps(order+"/"+name, listing, r.decode(r.abuild("-C %s pak ls --json %s", order, name)))
			}
			r.abuild("-C %s pak verify dlc.pak lz4.pak zstd.pak stripped.pak", order)
			r.abuild("-C %s pak verify game.pak --patch patch.pak --key ../key.pub.pem", order)
			if got := r.abuild("-C %s pak cat game.pak --patch patch.pak data/lore.txt", order); string(got) != "Lost since.\n" {
				t.Errorf("through the patch, the lore is %q", got)
			}
			for _, name := range []string{"lz4", "zstd"} {
				if got := r.abuild("pak cat %s/%s.pak data/lore.txt", order, name); !bytes.Equal(got, r.read(t, "sources/data/lore.txt")) {
					t.Errorf("in %s.pak, the lore is %q", name, got)
				}
			}
		}
		for line := range strings.Lines(string(r.read(t, "values.tsv"))) {
			fields := strings.SplitN(line, "\t", 3)
			r.abuild("export little/%s %s -o values.json", fields[0], fields[1])
			r.keeps(fields[1], r.decode([]byte(fields[2])), r.decode(r.read(t, "values.json")))
		}
	})
}

func TestReleasedKeysAndManifestsStillServe(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		der, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed([]byte("a key for tests, and no secret!!")))
		orFatal(t, err)
		r.write(t, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
		r.abuild("pak sign little/dlc.pak --key key.pem")
		r.abuild("pak verify little/dlc.pak --key key.pub.pem")
		r.abuild("verify --manifest manifest.json --shipped little/game.pak big/game.pak")
	})
}

// A later release may cook other bytes, but must call each asset the same.
func TestReleasedWorkspacesStillBuild(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		r.abuild("-C sources lock --check")
		r.abuild("-C sources meta --check art/sky.png art/flag.gltf")
		keepsIdentities := func(label, name, output string) {
			r.abuild("-C sources %s --platform=//:little", label)
			output = "sources/abuild-out/little-release/" + output
			released := r.listings("little")[name].(map[string]any)["entries"].([]any)
			for _, e := range released {
				for _, key := range []string{"offset", "size", "stored_size", "checksum"} {
					delete(e.(map[string]any), key)
				}
			}
			r.keeps(name, map[string]any{"entries": released}, r.decode(r.abuild("pak ls --json %s", output)))
			r.abuild("pak patch little/%s %s -o next.pak", name, output)
			r.abuild("pak verify little/%s --patch next.pak", name)
		}
		keepsIdentities("//:game", "game.pak", "game.pak")
		keepsIdentities("//:stripped", "stripped.pak", "stripped.pak")
		testenv.Program(t, "glslangValidator")
		testenv.Program(t, "oggenc")
		keepsIdentities("//dlc", "dlc.pak", "dlc/dlc.pak")
	})
}

// writtenFormats returns the version that abuild now writes of each format that has one.
func writtenFormats(t *testing.T) map[string]string {
	manifest, err := new(ledger.Manifest).Encode()
	orFatal(t, err)
	formats := map[string]string{"pak": fmt.Sprint(pak.Version), "loose folder": fmt.Sprint(pak.Version), "manifest": manifestVersion(t, manifest)}
	set := schema.NewSet(func(name string) ([]byte, error) { return os.ReadFile(testenv.Repo("asset", name)) })
	paths, _ := filepath.Glob(testenv.Repo("asset", "*.schema"))
	for _, path := range paths {
		file, err := set.Load(filepath.Base(path))
		orFatal(t, err)
		for _, typ := range file.Types {
			if typ.IsAsset() {
				formats["`"+schema.Snake(typ.Name)+"`"] = fmt.Sprint(typ.Version)
			}
		}
	}
	if formats["`texture`"] == "" {
		t.Fatalf("no built-in type was found among %v", formats)
	}
	return formats
}

func manifestVersion(t *testing.T, manifest []byte) string {
	found := regexp.MustCompile(`/buildtypes/v(\d+)"`).FindSubmatch(manifest)
	if found == nil {
		t.Fatalf("no build type is in %s", manifest)
	}
	return string(found[1])
}

func TestEachFormatsVersionIsKeptAndDocumented(t *testing.T) {
	t.Parallel()
	kept := map[string]bool{}
	keep := func(order, format string, version any) { kept[fmt.Sprint(order, " ", format, " ", version)] = true }
	for _, folder := range releaseFolders(t) {
		r := exampleCopy{dir: folder}
		for name, order := range map[string]binary.ByteOrder{"little": binary.LittleEndian, "big": binary.BigEndian} {
			keep(name, "manifest", manifestVersion(t, r.read(t, "manifest.json")))
			keep(name, "loose folder", strings.Split(string(r.read(t, name+"/loose/abuild.index")), "\t")[1])
			for _, file := range [][]byte{r.read(t, name+"/game.pak"), r.read(t, name+"/dlc.pak")} {
				keep(name, "pak", order.Uint32(file[12:]))
				entries, err := paktest.Open(t, file).Entries()
				orFatal(t, err)
				for _, e := range entries {
					if cooked.IsBuiltIn(e.Type) {
						keep(name, "`"+e.Type+"`", order.Uint32(file[e.Offset+4:]))
					}
				}
			}
		}
	}
	page := string(exampleCopy{dir: testenv.Repo("docs")}.read(t, "compatibility.md"))
	for format, version := range writtenFormats(t) {
		if !kept["little "+format+" "+version] || !kept["big "+format+" "+version] {
			t.Errorf("no release's files have version %s of %s: add a folder to testdata/releases, as docs/compatibility.md says", version, format)
		}
		if !regexp.MustCompile(`(?m)^\| [^|]*\[` + regexp.QuoteMeta(format) + `\][^|]*\| ` + version + ` \|`).MatchString(page) {
			t.Errorf("the table of docs/compatibility.md lacks version %s of %s", version, format)
		}
	}
}
