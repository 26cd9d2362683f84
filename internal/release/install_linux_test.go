package main

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/rmtree"
	"github.com/abuild/abuild/internal/testenv"
)

// copyOf has the files of a folder of this checkout as they are now, less those that Git ignores.
func copyOf(t *testing.T, folder string) shell {
	from, to := shell{T: t, dir: testenv.Repo(folder)}, newShell(t)
	names := from.run("git", "-c", "safe.directory="+testenv.Repo(), "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for name := range strings.SplitSeq(strings.TrimSuffix(names, "\x00"), "\x00") {
		if data, err := os.ReadFile(from.path(name)); !errors.Is(err, fs.ErrNotExist) {
			to.check(err)
			to.write(name, string(data))
		}
	}
	return to
}

func (s shell) in(t *testing.T) shell { return shell{t, s.dir, s.env} }

// manual returns the commands of the block that starts with these words.
func (s shell) manual(words string) string {
	_, rest, found := strings.Cut(string(shell{T: s.T, dir: testenv.Repo("docs")}.read("install.md")), "```sh\n"+words)
	if !found {
		s.Fatalf("no block of install.md starts with %q", words)
	}
	commands, _, _ := strings.Cut(words+rest, "```")
	return commands
}

// cookForest builds it in a workspace that insists on a version.
func cookForest(t *testing.T, abuild, version string) []byte {
	s := copyOf(t, "examples")
	s.write("abuild.toml", fmt.Sprintf("version = %q\n%s", version, s.read("abuild.toml")))
	s.run(abuild, "//levels:forest", "--platform=linux", "--cache-dir", t.TempDir())
	return s.read("abuild-out/linux/levels/forest.pak")
}

func TestInstalledOutsideTheCheckout(t *testing.T) {
	onlyInCI(t)
	t.Parallel()
	version, target := thisVersion(t), "linux/"+runtime.GOARCH
	top := "abuild-" + version + "-linux-" + runtime.GOARCH
	repo, home := copyOf(t, "."), newShell(t)
	repo.commit()
	repo.run("sh", "-ec", strings.TrimSpace(repo.manual("go run"))+` "$@"`, "sh", "-o", home.dir, target)
	home.with("HOME="+home.dir).run("sh", "-ec", strings.ReplaceAll(home.manual("sha256sum"), "amd64", runtime.GOARCH))
	shipped := home.path(".local/bin/abuild")
	want := cookForest(t, testenv.Abuild(t), version)

	t.Run("another machine makes the same archive", func(t *testing.T) {
		s, repo, home := newShell(t), repo.in(t), home.in(t)
		script := s.path("release")
		repo.run("go", "build", "-o", script, "./internal/release")
		s.write("git", "[core]\nautocrlf = true\nattributesFile = "+s.path("attributes")+"\n[tar]\numask = 077\n")
		s.write("attributes", "*.c export-ignore\n")
		s.write("go.env", "GOARM64=v9.0\nGOEXPERIMENT=nogreenteagc\n")
		s.write("temp orary/go.work", "go 1.26\n")
		s = s.with("GIT_CONFIG_GLOBAL="+s.path("git"), "TMPDIR="+s.path("temp orary"), "TZ=JST-9", "LC_ALL=C", "GOENV="+s.path("go.env"),
			"GOFLAGS=-tags=purego -buildvcs=true", "GOAMD64=v3", "GOFIPS140=latest", "CGO_ENABLED=1", "GOOS=windows",
			"GOCACHE="+goSetting(s, "GOCACHE"), "GOMODCACHE="+goSetting(s, "GOMODCACHE"), "GOPROXY=off")
		s.run("sh", "-ec", `umask 077; git clone -q "$1" "ein Käfig"; cd "ein Käfig"; git tag "$2"; "$3" "$4"`, "sh", repo.dir, "v"+version, script, target)
		for _, name := range []string{top + ".tar.gz", "SHA256SUMS"} {
			if !bytes.Equal(s.read("ein Käfig", "dist", name), home.read(name)) {
				t.Errorf("%s differs", name)
			}
		}
	})

	t.Run("the program is static, and has its licences", func(t *testing.T) {
		home := home.in(t)
		program, err := elf.NewFile(bytes.NewReader(home.read(top, "abuild")))
		home.check(err)
		if slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
			t.Error("it needs a dynamic loader")
		}
		info, err := buildinfo.ReadFile(shipped)
		home.check(err)
		notices, titles := string(home.read(top, "THIRD-PARTY-LICENSES.txt")), []string{info.GoVersion + "/LICENSE", "/NOTICE.txt"}
		for _, m := range info.Deps {
			titles = append(titles, m.Path+"@"+m.Version+"/")
		}
		for _, title := range titles {
			if !strings.Contains(notices, title) {
				t.Errorf("the licences lack %s", title)
			}
		}
	})

	t.Run("from the archive", func(t *testing.T) {
		s := shell{t, home.path(top), home.env}
		if got := s.run(shipped, "version"); got != "abuild "+version+"\n" {
			t.Errorf("it is %q", got)
		}
		got := cookForest(t, shipped, version)
		if !bytes.Equal(got, want) {
			t.Error("its forest differs from the checkout's")
		}
		s.write("forest.pak", string(got))
		s.run("cmake", "-S", "runtime", "-B", "build", "-DAB_WITH_HOT_RELOAD=ON")
		s.run("cmake", "--build", "build")
		if shown := s.run(s.path("build/inspect"), "levels/forest.gltf", "forest.pak"); !strings.Contains(shown, "levels/forest.gltf: level") {
			t.Errorf("its runtime shows:\n%s", shown)
		}
		for _, tour := range []string{"example", "testdata/first"} {
			s.run(shipped, "-C", "runtime/bindings/"+tour, "//:game", "--platform=linux", "--cache-dir", t.TempDir())
		}
	})

	t.Run("by go install", func(t *testing.T) {
		// The tag is not the source's version, so that only Go's record can have given it.
		const tagged = "1.99.0"
		repo.in(t).run("git", "tag", "v"+tagged)
		installed := goInstall(newShell(t), repo.dir, "v"+tagged)
		if got := cookForest(t, installed, tagged); !bytes.Equal(got, want) {
			t.Error("its forest differs from the checkout's")
		}
	})
}

func goSetting(s shell, name string) string { return strings.TrimSpace(s.run("go", "env", name)) }

// goInstall fetches abuild from a local repository, and its libraries from the module cache.
// It has a cache of its own, or that would keep a version that was never published.
func goInstall(s shell, repo, version string) string {
	s.Cleanup(func() { s.check(rmtree.Remove(s.path("modules"))) })
	s = s.with("GIT_CONFIG_GLOBAL="+s.path("git"), "GIT_ALLOW_PROTOCOL=file", "GONOPROXY=", "GOSUMDB=off",
		"GOPROXY=file://"+goSetting(s, "GOMODCACHE")+"/cache/download", "GOMODCACHE="+s.path("modules"), "GOBIN="+s.dir, "CGO_ENABLED=0")
	// With the release's flags, the libraries are compiled already. abuild's own packages now have a
	// version and are not, so they go without optimisation.
	s = s.with("GOFLAGS=" + strings.Join(compileFlags, " ") + " -ldflags=-s '-gcflags=github.com/abuild/abuild/...=-N -l -dwarf=false'")
	s.run("sh", "-ec", strings.NewReplacer("/srv/abuild", `"$1"`, "@v"+thisVersion(s.T), `@"$2"`).Replace(s.manual("git config")+s.manual("go install")), "sh", repo, version)
	return s.path("abuild")
}
