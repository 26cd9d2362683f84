package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

const releaseWorkspace = `
-- abuild.toml --
[config.release]
token = "a-secret"
-- abuild.local.toml --
[tools]
shout = "~/bin/shout"
-- ../home/bin/shout --
#!/bin/sh
echo loud
-- ../home/share/words/a.txt --
word
-- defs.star --
NAME = "all"
-- art/ASSETS --
load("//:defs.star", "NAME")
tool(name = "shout", dirs = ["~/share"])
genrule(name = "said", outs = ["said.txt"], tools = [":shout"], cmd = "shout > $@")
raw(name = "notes", srcs = glob(["*.md"]) + ["said.txt"])
pak(name = NAME, assets = [":notes", "leaves.png"])
-- art/leaves.png.meta --
guid: 0123456789abcdef0123456789abcdef
-- art/read me.md --
hello
-- art/unused.bin --
nothing needs this
`

func newRelease(t *testing.T) *trial {
	w := newVerifyTrial(t, releaseWorkspace)
	w.picture("art/leaves.png", "leaves")
	w.env = append(w.env, "HOME="+w.path("../home"))
	return w
}

// judge has sha256sum check all in a manifest that can be found, and returns the names.
// It reads the file as the specifications describe it, with none of our types.
func (w *trial) judge(manifest string) (names []string) {
	w.Helper()
	type descriptor struct {
		Name, URI string
		Digest    map[string]string
	}
	var s struct {
		Type          string `json:"_type"`
		PredicateType string
		Subject       []descriptor
		Predicate     struct {
			BuildDefinition struct{ ResolvedDependencies []descriptor }
			RunDetails      struct {
				Builder struct{ Version map[string]string }
			}
		}
	}
	w.must(json.Unmarshal([]byte(w.read(manifest)), &s))
	if s.Type != "https://in-toto.io/Statement/v1" || s.PredicateType != "https://slsa.dev/provenance/v1" || s.Predicate.RunDetails.Builder.Version["abuild"] != version {
		w.Errorf("the statement is %+v", s)
	}
	private := map[string]string{"tool:shout": "../home/bin/shout", "tool:shout/dirs/0/words/a.txt": "../home/share/words/a.txt"}
	var list strings.Builder
	for _, d := range slices.Concat(s.Subject, s.Predicate.BuildDefinition.ResolvedDependencies) {
		path, public := strings.CutPrefix(d.URI, "file://")
		if !public {
			if path, names = private[d.Name], append(names, d.Name); path == "" {
				path = d.Name
			}
		}
		fmt.Fprintf(&list, "%s  %s\n", d.Digest["sha256"], path)
	}
	check := exec.CommandContext(w.Context(), testenv.Program(w, "sha256sum"), "--check", "--strict", "--quiet")
	check.Dir, check.Stdin = w.path(""), strings.NewReader(list.String())
	if out, err := check.CombinedOutput(); err != nil {
		w.Errorf("sha256sum: %v\n%s", err, out)
	}
	return names
}

func TestManifestIsWholeAndSteady(t *testing.T) {
	w := newRelease(t)
	build := func(w *trial) *trialBuild {
		return w.build("//art:all", "--config=release", "--platform=linux,android", "--manifest", "../release/m.json")
	}
	build(w)
	want := []string{
		"abuild-out/android-release/art/all.pak", "abuild-out/linux-release/art/all.pak", "abuild.local.toml", "abuild.toml", "art/ASSETS",
		"art/leaves.png", "art/leaves.png.meta", "art/read me.md", "defs.star", "tool:shout", "tool:shout/dirs/0/words/a.txt",
	}
	if got := w.judge("../release/m.json"); !slices.Equal(got, want) {
		t.Errorf("it lists %q, want %q", got, want)
	}
	clean := w.read("../release/m.json")
	if strings.Contains(clean, w.dir) || strings.Contains(clean, "a-secret") || !strings.Contains(clean, `"tool:sh/libc.so`) {
		t.Errorf("it tells too much, or too little:\n%s", clean)
	}
	same := func(when string, w *trial) {
		if got := w.read("../release/m.json"); got != clean {
			t.Errorf("%s it is\n%s\nand not\n%s", when, got, clean)
		}
		w.must(os.Remove(w.path("../release/m.json")))
	}
	same("at first", w)
	build(w).ran()
	same("from the saved graph", w)

	w.write("art/more.md", "more")
	build(w)
	w.must(os.Remove(w.path("art/more.md")))
	build(w).ran()
	same("after a source came and went", w)

	elsewhere := w.fork()
	elsewhere.cache, elsewhere.env = w.cache, w.env
	build(elsewhere).ran()
	same("from the cache, in another checkout", elsewhere)

	w.fails("//art:all", "--manifest", "defs.star").says("defs.star: the build reads or writes this file")
	w.fails("//art:all", "--manifest", trialOut+"art/all.pak").says("the build reads or writes this file")
	if b := w.start("//art:all", "--manifest", "m.json", "--sandbox=off").wait(); b.status != exitWrongCall {
		t.Errorf("a weak sandbox gives status %d", b.status)
	}
}

func TestManifestFollowsAnEditDuringTheBuild(t *testing.T) {
	w := newVerifyTrial(t, gatedWorkspace)
	g := w.newGate()
	b := w.start(":slow", "--manifest", "m.json")
	command := g.arrival()
	w.write("in.txt", "new\n")
	g.open()
	command.Close()
	b.succeeds()
	w.judge("m.json")
	w.gives("slow.txt", "new\n")
}

func TestVerifyAgainstAManifest(t *testing.T) {
	w := newRelease(t)
	w.build("-C", "art", ":all", "--config=release", "--manifest", "../m.json")
	w.must(os.Rename(w.path("abuild-out"), w.path("../shipped")))
	w.must(os.RemoveAll(w.cache))
	changes := func(b *trialBuild, want ...string) {
		t.Helper()
		var got []string
		for _, c := range b.verified().Changes {
			got = append(got, c.Kind+" "+c.Name+" "+c.How)
		}
		if !slices.Equal(got, want) {
			t.Errorf("the changes are %q, want %q\n%s", got, want, &b.stderr)
		}
	}
	verify := []string{"verify", "--manifest", "m.json"}
	w.write("abuild.local.toml", w.read("abuild.local.toml")+"# mine\n")
	changes(w.build(verify...).says("warning: abuild.local.toml"))

	w.write("../home/share/words/a.txt", "other\n")
	changes(w.fails(verify...).says("every output is as recorded"), "tool shout/dirs/0/words/a.txt changed")
	w.write("../home/share/words/a.txt", "word\n")

	const pakName = "abuild-out/linux-release/art/all.pak"
	w.must(os.Rename(w.path("art/read me.md"), w.path("art/new.md")))
	changes(w.fails(verify...), "source art/new.md added", "source art/read me.md removed", "output "+pakName+" changed")
	w.must(os.Rename(w.path("art/new.md"), w.path("art/read me.md")))

	w.must(os.Rename(w.path("art/leaves.png"), w.path("leaves.png")))
	changes(w.fails(verify...).says("art/leaves.png: this source is gone"), "source art/leaves.png removed")
	w.must(os.Rename(w.path("leaves.png"), w.path("art/leaves.png")))

	text := w.read("m.json")
	w.write("m.json", strings.NewReplacer(`"abuild": "`+version, `"abuild": "0.0.1`, "all.pak", "old.pak").Replace(text))
	changes(w.fails(verify...).says("built with abuild 0.0.1"), "output "+pakName+" added", "output abuild-out/linux-release/art/old.pak removed")
	w.write("m.json", strings.Replace(text, `"config": "release"`, `"config": "../x"`, 1))
	w.fails(verify...).says(`m.json: it asks for a build that cannot be made here: no config "../x"`)
	w.write("m.json", text[:len(text)/2])
	w.fails(verify...).says("not a manifest that abuild can use")
	w.leftNothing()

	w.write("m.json", text)
	const plain = "../shipped/linux-release/art/all.pak"
	w.build("pak", "keygen", "../key.pem")
	w.build("pak", "sign", plain, "--key", "../key.pem", "-o", "../signed.pak")
	s := w.build(append(verify, "--shipped", plain, "../signed.pak")...).verified().Shipped
	if len(s) != 2 || s[0].Output != pakName || s[1].Output != pakName || s[0].PublicKey != "" || len(s[1].PublicKey) != 64 {
		t.Errorf("the shipped files are %+v", s)
	}
	signed, size := w.read("../signed.pak"), len(w.read(plain))
	flip := func(at int) string { return signed[:at] + string([]byte{signed[at] ^ 1}) + signed[at+1:] }
	for _, bad := range []string{flip(size - 1), flip(size + 60), flip(len(signed) - 1), signed + "x", signed[:size] + "x"} {
		w.write("../bad.pak", bad)
		w.fails(append(verify, "--shipped", "../bad.pak")...).says("bad.pak: not an output in m.json")
	}
	w.write("art/read me.md", "HELLO\n")
	w.build("//art:all", "--config=release")
	w.build("pak", "sign", pakName, "--key", "../key.pem")
	w.fails(append(verify, "--shipped", pakName)...).says("even without its signature")
}

// A plug-in's libraries are linked by no program, as those of numpy are not by Python.
func TestManifestHasTheLibrariesOfPlugins(t *testing.T) {
	cc := testenv.Program(t, "cc")
	w := newVerifyTrial(t, `
-- ../tool/host.c --
#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char **argv) { return argc < 2 || !dlopen(argv[1], RTLD_NOW) ? fputs(dlerror(), stderr), 1 : 0; }
-- ../tool/plugins/plugin.c --
int deep(void);
int plugin(void) { return deep(); }
-- ../elsewhere/deep.c --
int deep(void) { return 1; }
`)
	for _, args := range [][]string{
		{"-shared", "-fPIC", "elsewhere/deep.c", "-o", "elsewhere/libdeep.so"},
		{"-shared", "-fPIC", "tool/plugins/plugin.c", "-o", "tool/plugins/plugin.so", "-Lelsewhere", "-ldeep", "-Wl,-rpath," + w.path("../elsewhere")},
		{"tool/host.c", "-o", "tool/host", "-ldl"},
	} {
		compile := exec.CommandContext(t.Context(), cc, args...)
		compile.Dir = w.dir
		if out, err := compile.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	w.write("ASSETS", fmt.Sprintf(`tool(name = "host", program = "%[1]s/host", dirs = ["%[1]s/plugins"])
genrule(name = "run", outs = ["run.txt"], tools = [":host"], cmd = "host %[1]s/plugins/plugin.so > $@")`, w.path("../tool")))
	w.build(":run", "--manifest", "m.json")
	if text := w.read("m.json"); !strings.Contains(text, `"tool:host/libdeep.so"`) || !strings.Contains(text, `"tool:host/dirs/0/plugin.so"`) {
		t.Errorf("the plug-in or its library is missing:\n%s", text)
	}
	w.write("../elsewhere/libdeep.so", w.read("../elsewhere/libdeep.so")+"x")
	w.build(":run", "--sandbox=strict").ran("//:run")
}
