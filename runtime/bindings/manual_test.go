package bindings_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

// The manual's examples run here, and not with the other pages', to share the builds of the tour.

// shown returns the manual's first block of code that holds the words.
func shown(t *testing.T, words string) string {
	t.Helper()
	for i, part := range strings.Split(read(t, testenv.Repo("docs", "bindings.md")), "```") {
		if _, code, _ := strings.Cut(part, "\n"); i%2 == 1 && strings.Contains(code, words) {
			return code
		}
	}
	t.Fatalf("the manual has no example with %q", words)
	return ""
}

// cookForest makes the pak and the declarations that the manual's fragments name.
func cookForest(t *testing.T, e example, abuild string) {
	for _, folder := range []string{"data", "levels", "src"} {
		check(t, os.MkdirAll(e.path("../forest/"+folder), 0o777))
	}
	for name, text := range map[string]string{
		"abuild.toml":       "",
		"data/ASSETS":       `schema(name = "items", src = "items.schema")`,
		"data/items.schema": "asset Item { price: u32 }",
		"levels/ASSETS":     `pak(name = "forest", assets = ["sky.png"])`,
		"levels/sky.png":    read(t, e.path("wall.png")),
	} {
		e.write(t, "../forest/"+name, text)
	}
	e.run(t, abuild, "-C", "../forest", "//...", "--platform=linux")
	e.write(t, "forest.pak", read(t, e.path("../forest/abuild-out/linux/levels/forest.pak")))
}

// What each fragment uploads of that sky.
const widths = "64 32 16 8 4 2 1 "

// tourCommands are those of the manual's that start with one of the programs.
func tourCommands(t *testing.T, programs ...string) string {
	var script strings.Builder
	for line := range strings.Lines(shown(t, "cargo run")) {
		if first, _, _ := strings.Cut(line, " "); strings.HasPrefix(first, "paks=") || slices.Contains(programs, first) {
			script.WriteString(line)
		}
	}
	return script.String()
}

func typeTour(t *testing.T, e example, programs ...string) {
	t.Helper()
	script := tourCommands(t, programs...)
	untilTheSave, _, _ := strings.Cut(tour, "wall: 32x32")
	if got := e.run(t, "sh", "-ec", script); !strings.HasSuffix(got, untilTheSave+"still loaded: 0 bytes\n") {
		t.Errorf("%sprints:\n%s", script, got)
	}
}

func cppFragment(t *testing.T) string {
	return fmt.Sprintf(`#include <cstdio>
#include "abuild.hpp"
#include "items.h"
template <class T> int fail(const T &) { return 1; }
static void upload(unsigned width, unsigned, const void *) { std::printf("%%u ", width); }
int main() {
%s}`, shown(t, "abuild::literals"))
}

func rustFragment(t *testing.T) string {
	return fmt.Sprintf(`use abuild::{types::Texture, Id, MountOptions, Settings, Store};
fn upload(width: u32, _: u32, _: &[u8]) { print!("{width} ") }
fn main() -> Result<(), Box<dyn std::error::Error>> {
%sOk(()) }`, shown(t, "Store::new"))
}

func zigFragment(t *testing.T) string {
	return fmt.Sprintf(`const std = @import("std");
const abuild = @import("abuild");
const items = @import("abuild-out/linux/items.zig");
var widths: u32 = 0;
fn upload(width: u32, _: u32, _: []const u8) void { widths += width; }
pub fn run(allocator: std.mem.Allocator) !void {
%sif (widths != 127) return error.NotEveryMip;
}`, shown(t, "abuild.Store.create"))
}

// zigBuild is the example's build.zig, with the manual's lines in place of its own.
func zigBuild(t *testing.T, e example) string {
	own := regexp.MustCompile(`(?m)^.*(b\.dependency|addImport).*\n`).ReplaceAllString(read(t, e.path("build.zig")), "")
	const last = "    b.installArtifact"
	return strings.Replace(own, last, "const game = tour;\n"+shown(t, "b.dependency")+last, 1)
}
