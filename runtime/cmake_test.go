package runtime_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

func TestCMake(t *testing.T) {
	t.Parallel()
	cmake, dir := testenv.Program(t, "cmake"), t.TempDir()
	compression, on := pak.None, "OFF"
	if ctest.Works(t, "zstd.h", "-lzstd") && ctest.Works(t, "lz4.h", "-llz4") {
		compression, on = pak.Zstd, "ON"
	}
	ctest.Run(t, cmake, "-S", ".", "-B", dir, "-DCMAKE_UNITY_BUILD=ON", "-DAB_WITH_ZSTD="+on, "-DAB_WITH_LZ4="+on, "-DAB_WITH_HOT_RELOAD=ON")
	ctest.Run(t, cmake, "--build", dir)
	path := writePak(t, "a.pak", pak.Options{}, compression, newItem("zeros", "raw", make([]byte, 9999)))
	if got := ctest.Run(t, filepath.Join(dir, "inspect"), "zeros", path); got != "zeros: raw, 9999 bytes\n" {
		t.Errorf("inspect printed %q", got)
	}
	t.Run("symbols", func(t *testing.T) { judgeSymbols(t, filepath.Join(dir, "libabuild_runtime.a")) })
}

func TestCMakeKeepsHeadersAndPaksFresh(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ninja")
	p := newProject(t)
	p.write("content/abuild.toml", "[config.release]\n")
	p.write("content/data/ASSETS", "schema(name = 'items', src = 'items.schema', prefix = 'game_')\npak(name = 'text', assets = ['a.txt'])\n")
	p.write("CMakeLists.txt", `cmake_minimum_required(VERSION 3.20)
		project(game C)
		add_subdirectory(runtime)
		add_executable(game main.c)
		target_link_libraries(game PRIVATE abuild::runtime)
		abuild_add_assets(game WORKSPACE content LABELS //data:items //data:text HEADERS data/items.h
			CONFIG $<$<CONFIG:Debug>:release> DESTINATION paks)`)
	p.write("main.c", `#include <stdio.h>
		#include "abuild.h"
		#include "data/items.h"
		int main(void) {
			ab_store *store;
			ab_handle text;
			if (ab_store_create(NULL, &store) || ab_mount(store, "build/paks/data/text.pak", 0) || ab_load(store, ab_id_of("data/a.txt"), &text)) return 1;
			printf("%d %.3s", (int)sizeof(game_point), (const char *)ab_bytes(store, text, NULL));
		}`)
	p.write("logged", "#!/bin/sh\necho \"$*\" >>\"$0.log\"\nexec abuild \"$@\"\n")
	p.run("chmod +x logged")
	p.run(`cmake -G Ninja -B build -DCMAKE_BUILD_TYPE=Debug "-DABUILD_PROGRAM=$PWD/logged"`)
	for _, c := range []struct{ field, text, want string }{{"u8", "one", "1 one"}, {"u32", "two", "4 two"}} {
		p.write("content/data/items.schema", "struct Point {\n  x: "+c.field+"\n}\n")
		p.write("content/data/a.txt", c.text)
		if out := p.run("cmake --build build"); !strings.Contains(out, "paks/data/text.pak") {
			t.Errorf("the build does not name the pak that it copied:\n%s", out)
		}
		if got := p.run("build/game"); got != c.want {
			t.Errorf("the game prints %q, want %q", got, c.want)
		}
	}
	if calls := p.run("cat logged.log"); strings.Count(calls, "\n") != 2 || strings.Count(calls, "--config=release") != 2 {
		t.Errorf("two builds should each run abuild once, with the config, and ran:\n%s", calls)
	}
	copied := filepath.Join(p.dir, "build/paks/data/text.pak")
	before, err := os.Stat(copied)
	check(t, err)
	out := p.run("cmake --build build")
	if after, err := os.Stat(copied); err != nil || !os.SameFile(before, after) || strings.Contains(out, "Building") {
		t.Errorf("a build with nothing changed did work: %v\n%s", err, out)
	}
	check(t, os.Remove(filepath.Join(p.dir, "content/data/a.txt")))
	if out, err := p.command("cmake --build build").CombinedOutput(); err == nil || !strings.Contains(string(out), "a.txt") {
		t.Errorf("a missing source gives %v:\n%s", err, out)
	}
}

// Neither a pak's header nor its size says who signed it.
func TestCMakeCopiesAPakThatOnlyHasAnotherKey(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("abuild.toml", "")
	p.write("ASSETS", "genrule(name = 'game', srcs = ['signed'], outs = ['game.pak'], cmd = 'cp $< $@', tools = ['cp'])\n")
	p.run("abuild pak keygen a.pem")
	p.run("abuild pak keygen b.pem")
	for _, bigEndian := range []bool{false, true} {
		plain := writePak(t, "plain.pak", pak.Options{BigEndian: bigEndian}, pak.None, raw("a"))
		for _, key := range []string{"a.pem", "b.pem"} {
			p.run("abuild pak sign '" + plain + "' -o signed --key " + key)
			p.run("cmake -DPROGRAM=abuild -DWORKSPACE=. -DLABELS=//:game -DPLATFORM=linux -DCONFIG= -DDESTINATION=build -P runtime/cmake/cook.cmake")
			p.run("cmp signed build/game.pak")
		}
	}
}
