package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"

	"github.com/abuild/abuild/bench/internal/generate"
	"github.com/abuild/abuild/bench/internal/harness"
)

// novel makes content that no cache has seen, even that of an earlier run.
var novel = rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))

const allOutput = "abuild-out/linux/all.bin"

func (p project) middle(extension string) string {
	index := p.files / 2
	return fmt.Sprintf("%s/asset%07d%s", generate.PackageOf(index), index, extension)
}

// edited changes one file, measures the build, and puts all back.
func (p project) edited(name string, content []byte, build func() harness.Cost, undo func()) harness.Cost {
	path := filepath.Join(p.root, name)
	old, err := os.ReadFile(path)
	generate.File(p.root, name, content)
	harness.SettleDisk()
	c := build()
	if err == nil {
		generate.File(p.root, name, old)
	} else {
		harness.Check(os.Remove(path))
	}
	undo()
	harness.SettleDisk()
	return c
}

func (p project) editedForAbuild(name string, content []byte, actions int) harness.Cost {
	return p.edited(name, content, func() harness.Cost { return p.build(actions) }, func() { p.build(anyNumber) })
}

func (p project) noChange() harness.Cost { return p.build(0) }

func (p project) editSource() harness.Cost {
	return p.editedForAbuild(p.middle(".txt"), generate.RandomText(novel), 3)
}

// ninjaTrials returns Ninja with nothing changed, and with one source edited.
func (b *bench) ninjaTrials() (project, func() harness.Cost, func() harness.Cost) {
	p := b.project("ninja", b.files, generate.Commands)
	p.runNinja()
	return p, p.runNinja, func() harness.Cost {
		return p.edited(p.middle(".txt"), generate.RandomText(novel), p.runNinja, func() { p.runNinja() })
	}
}

func (b *bench) edits() {
	p := b.project("abuild", b.files, generate.Commands).warm()
	peer, ninjaNothing, ninjaEdit := b.ninjaTrials()
	mustBeEqual(filepath.Join(p.root, allOutput), filepath.Join(peer.root, "out/all.bin"))
	assets := generate.PackageOf(b.files/2) + "/ASSETS"
	text := harness.Must(os.ReadFile(filepath.Join(p.root, assets)))
	c := harness.Medians(b.runs, p.noChange, ninjaNothing, p.editSource, ninjaEdit,
		func() harness.Cost { return p.editedForAbuild(p.middle("b.txt"), generate.RandomText(novel), 3) },
		func() harness.Cost {
			command := fmt.Sprintf(`> $$@; echo %d >> $$@"`, novel.Uint64())
			return p.editedForAbuild(assets, regexp.MustCompile(`> \$@"`).ReplaceAll(text, []byte(command)), 2)
		})
	row("nothing changed", seconds, c[0].Wall.Seconds(), "Ninja", c[1].Wall.Seconds(), 0.3)
	row("nothing changed, memory", size, c[0].Peak, "Ninja", c[1].Peak, 1)
	row("one source edited", seconds, c[2].Wall.Seconds(), "Ninja", c[3].Wall.Seconds(), 1)
	row("one file added", seconds, c[4].Wall.Seconds(), "Ninja's no-op", c[1].Wall.Seconds(), 2)
	row("one `ASSETS` edited", seconds, c[5].Wall.Seconds(), "Ninja's no-op", c[1].Wall.Seconds(), 2)
}

// assets repeats the edits on real assets, with twice the allowance.
func (b *bench) assets() {
	p, commands := b.project("assets", b.files, generate.Assets).warm(), b.project("abuild", b.files, generate.Commands).warm()
	_, ninjaNothing, ninjaEdit := b.ninjaTrials()
	c := harness.Medians(b.runs, p.noChange, ninjaNothing,
		func() harness.Cost { return p.editedForAbuild(p.middle(".png"), generate.RandomPNG(novel, 16, 16), 2) }, ninjaEdit,
		func() harness.Cost { return p.editedForAbuild(p.middle("b.png"), generate.RandomPNG(novel, 16, 16), 2) },
		func() harness.Cost {
			text := fmt.Sprintf("defaults(texture, match = [%q], max_size = 8, alpha_cutoff = %g)\n", filepath.Base(p.middle(".png")), 0.01+0.9*novel.Float64())
			return p.editedForAbuild(generate.PackageOf(b.files/2)+"/ASSETS", []byte(text+generate.AssetPackage), anyNumber)
		},
		commands.noChange, commands.editSource)
	row("real assets, nothing changed", seconds, c[0].Wall.Seconds(), "Ninja", c[1].Wall.Seconds(), 0.6)
	row("real assets, nothing changed", seconds, c[0].Wall.Seconds(), "abuild on commands", c[6].Wall.Seconds(), 2)
	row("real assets, nothing changed, memory", size, c[0].Peak, "Ninja", c[1].Peak, 2)
	row("real assets, one texture edited", seconds, c[2].Wall.Seconds(), "Ninja", c[3].Wall.Seconds(), 2)
	row("real assets, one texture edited", seconds, c[2].Wall.Seconds(), "abuild on commands", c[7].Wall.Seconds(), 2)
	row("real assets, one file added", seconds, c[4].Wall.Seconds(), "Ninja's no-op", c[1].Wall.Seconds(), 4)
	row("real assets, one `ASSETS` edited", seconds, c[5].Wall.Seconds(), "Ninja's no-op", c[1].Wall.Seconds(), 4)
}

// freshCheckout builds with all results in the cache, and no saved graph or output.
func (p project) freshCheckout() harness.Cost {
	remove(append(harness.Must(filepath.Glob(p.cache()+"/*/state/*")), filepath.Join(p.root, "abuild-out"))...)
	return p.build(0)
}

func (b *bench) checkout() {
	p, peer := b.project("abuild", b.files, generate.Commands).warm(), b.project("bazel", b.files, generate.Commands)
	c := harness.Medians(b.longRuns, p.freshCheckout, func() harness.Cost { return peer.runBazel("--nobuild") })
	row("fresh checkout, warm cache", seconds, c[0].Wall.Seconds(), "Bazel's analysis", c[1].Wall.Seconds(), 0.25)
	row("fresh checkout, warm cache, memory", size, c[0].Peak, "a limit of", 1<<30, 1)
}

func (p project) fromNothing() harness.Cost {
	remove(p.cache(), filepath.Join(p.root, "abuild-out"))
	return p.build(p.files + (p.files+generate.PackageSize-1)/generate.PackageSize + 1)
}

func (b *bench) cold() {
	files := b.files / 10
	p, ninja, bazel := b.project("abuild", files, generate.Commands), b.project("ninja", files, generate.Commands), b.project("bazel", files, generate.Commands)
	c := harness.Medians(b.longRuns, p.fromNothing, func() harness.Cost {
		remove(filepath.Join(ninja.root, "out"), filepath.Join(ninja.root, ".ninja_log"))
		return ninja.runNinja()
	}, func() harness.Cost { return bazel.runBazel() })
	mustBeEqual(filepath.Join(p.root, allOutput), filepath.Join(ninja.root, "out/all.bin"))
	mustBeEqual(filepath.Join(p.root, allOutput), filepath.Join(bazel.root, "bazel-bin/all.bin"))
	work := fmt.Sprintf("from nothing, %d files", files)
	row(work, seconds, c[0].Wall.Seconds(), "Ninja", c[1].Wall.Seconds(), 2.5)
	row(work, seconds, c[0].Wall.Seconds(), "Bazel", c[2].Wall.Seconds(), 0.25)
}

func folderSize(root string) (total float64) {
	harness.Check(filepath.WalkDir(root, func(_ string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			total += float64(harness.Must(e.Info()).Size())
		}
		return err
	}))
	return total
}

func (b *bench) largePak() {
	const texture, textureSize = "texture100.png", generate.LargeSide * generate.LargeSide * 4 * 4 / 3
	p := b.project("pak", generate.LargeTextures, generate.LargePak).warm()
	pak, scratch := filepath.Join(p.root, "abuild-out/linux/all.pak"), filepath.Join(b.dir, "copy")
	copyPak := func() harness.Cost {
		defer remove(scratch)
		return p.run("cp", pak, scratch)
	}
	// In a virtual machine, memory that has just been freed is twice as quick to fill as
	// any other. An untimed copy before each trial gives both sides the same.
	var growth []float64
	c := harness.Medians(b.runs, func() harness.Cost {
		before := folderSize(p.cache())
		generate.File(p.root, texture, generate.RandomPNG(novel, generate.LargeSide, 4))
		copyPak()
		c := p.build(2)
		growth = append(growth, folderSize(p.cache())-before)
		return c
	}, func() harness.Cost {
		return p.run(abuild.Path, "cook", "texture", texture, "--format=rgba8", "-o", scratch+".ktx2")
	}, func() harness.Cost {
		copyPak()
		return copyPak()
	})
	p.run(abuild.Path, "pak", "verify", pak)
	row("one texture edited in a 2 GiB pak, less its cook", seconds, c[0].Wall.Seconds()-c[1].Wall.Seconds(), "`cp`", c[2].Wall.Seconds(), 1.5)
	row("the same, memory", size, c[0].Peak, "a limit of", 200<<20, 1)
	row("the same, growth of the cache", size, harness.Median(growth), "the texture's", textureSize, 1.05)
}

func (b *bench) scale() {
	small, large := b.project("abuild", b.files/10, generate.Commands), b.project("abuild", b.files, generate.Commands)
	for _, work := range []struct {
		name  string
		runs  int
		trial func(project) harness.Cost
	}{
		{"from nothing", 1, project.fromNothing},
		{"fresh checkout", b.longRuns, project.freshCheckout},
		{"nothing changed", b.runs, project.noChange},
		{"one source edited", b.runs, project.editSource},
	} {
		c := harness.Medians(work.runs, func() harness.Cost { return work.trial(large) }, func() harness.Cost { return work.trial(small) })
		row("ten times the files, "+work.name, seconds, c[0].Wall.Seconds(), "a tenth", c[1].Wall.Seconds(), 12)
		row("ten times the files, "+work.name+", memory", size, c[0].Peak, "a tenth", c[1].Peak, 12)
	}
}
