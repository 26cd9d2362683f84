package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"

	"github.com/abuild/abuild/bench/internal/generate"
)

// novel makes content that no cache has seen, even that of an earlier run.
var novel = rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))

const allOutput = "abuild-out/linux/all.bin"

func (p project) middle(extension string) string {
	index := p.files / 2
	return fmt.Sprintf("%s/asset%07d%s", generate.PackageOf(index), index, extension)
}

// edited changes one file, measures the build, and puts all back.
func (p project) edited(name string, content []byte, build func() cost, undo func()) cost {
	path := filepath.Join(p.root, name)
	old, err := os.ReadFile(path)
	generate.File(p.root, name, content)
	settleDisk()
	c := build()
	if err == nil {
		generate.File(p.root, name, old)
	} else {
		check(os.Remove(path))
	}
	undo()
	settleDisk()
	return c
}

func (p project) editedForAbuild(name string, content []byte, actions int) cost {
	return p.edited(name, content, func() cost { return p.build(actions) }, func() { p.build(anyNumber) })
}

func (p project) noChange() cost { return p.build(0) }

func (p project) editSource() cost {
	return p.editedForAbuild(p.middle(".txt"), generate.RandomText(novel), 3)
}

// ninjaTrials returns Ninja with nothing changed, and with one source edited.
func (b *bench) ninjaTrials() (project, func() cost, func() cost) {
	p := b.project("ninja", b.files, generate.Commands)
	p.runNinja()
	return p, p.runNinja, func() cost {
		return p.edited(p.middle(".txt"), generate.RandomText(novel), p.runNinja, func() { p.runNinja() })
	}
}

func (b *bench) edits() {
	p := b.project("abuild", b.files, generate.Commands).warm()
	peer, ninjaNothing, ninjaEdit := b.ninjaTrials()
	mustBeEqual(filepath.Join(p.root, allOutput), filepath.Join(peer.root, "out/all.bin"))
	assets := generate.PackageOf(b.files/2) + "/ASSETS"
	text := must(os.ReadFile(filepath.Join(p.root, assets)))
	c := medians(b.runs, p.noChange, ninjaNothing, p.editSource, ninjaEdit,
		func() cost { return p.editedForAbuild(p.middle("b.txt"), generate.RandomText(novel), 3) },
		func() cost {
			command := fmt.Sprintf(`> $$@; echo %d >> $$@"`, novel.Uint64())
			return p.editedForAbuild(assets, regexp.MustCompile(`> \$@"`).ReplaceAll(text, []byte(command)), 2)
		})
	row("nothing changed", seconds, c[0].seconds, "Ninja", c[1].seconds, 0.3)
	row("nothing changed, memory", size, c[0].memory, "Ninja", c[1].memory, 1)
	row("one source edited", seconds, c[2].seconds, "Ninja", c[3].seconds, 1)
	row("one file added", seconds, c[4].seconds, "Ninja's no-op", c[1].seconds, 2)
	row("one `ASSETS` edited", seconds, c[5].seconds, "Ninja's no-op", c[1].seconds, 2)
}

// assets repeats the edits on real assets, with twice the allowance.
func (b *bench) assets() {
	p, commands := b.project("assets", b.files, generate.Assets).warm(), b.project("abuild", b.files, generate.Commands).warm()
	_, ninjaNothing, ninjaEdit := b.ninjaTrials()
	c := medians(b.runs, p.noChange, ninjaNothing,
		func() cost { return p.editedForAbuild(p.middle(".png"), generate.RandomPNG(novel, 16, 16), 2) }, ninjaEdit,
		func() cost { return p.editedForAbuild(p.middle("b.png"), generate.RandomPNG(novel, 16, 16), 2) },
		func() cost {
			text := fmt.Sprintf("defaults(texture, match = [%q], max_size = 8, alpha_cutoff = %g)\n", filepath.Base(p.middle(".png")), 0.01+0.9*novel.Float64())
			return p.editedForAbuild(generate.PackageOf(b.files/2)+"/ASSETS", []byte(text+generate.AssetPackage), anyNumber)
		},
		commands.noChange, commands.editSource)
	row("real assets, nothing changed", seconds, c[0].seconds, "Ninja", c[1].seconds, 0.6)
	row("real assets, nothing changed", seconds, c[0].seconds, "abuild on commands", c[6].seconds, 2)
	row("real assets, nothing changed, memory", size, c[0].memory, "Ninja", c[1].memory, 2)
	row("real assets, one texture edited", seconds, c[2].seconds, "Ninja", c[3].seconds, 2)
	row("real assets, one texture edited", seconds, c[2].seconds, "abuild on commands", c[7].seconds, 2)
	row("real assets, one file added", seconds, c[4].seconds, "Ninja's no-op", c[1].seconds, 4)
	row("real assets, one `ASSETS` edited", seconds, c[5].seconds, "Ninja's no-op", c[1].seconds, 4)
}

// freshCheckout builds with all results in the cache, and no saved graph or output.
func (p project) freshCheckout() cost {
	remove(append(must(filepath.Glob(p.cache()+"/*/state/*")), filepath.Join(p.root, "abuild-out"))...)
	return p.build(0)
}

func (b *bench) checkout() {
	p, peer := b.project("abuild", b.files, generate.Commands).warm(), b.project("bazel", b.files, generate.Commands)
	c := medians(b.longRuns, p.freshCheckout, func() cost { return peer.runBazel("--nobuild") })
	row("fresh checkout, warm cache", seconds, c[0].seconds, "Bazel's analysis", c[1].seconds, 0.25)
	row("fresh checkout, warm cache, memory", size, c[0].memory, "a limit of", 1<<30, 1)
}

func (p project) fromNothing() cost {
	remove(p.cache(), filepath.Join(p.root, "abuild-out"))
	return p.build(p.files + (p.files+generate.PackageSize-1)/generate.PackageSize + 1)
}

func (b *bench) cold() {
	files := b.files / 10
	p, ninja, bazel := b.project("abuild", files, generate.Commands), b.project("ninja", files, generate.Commands), b.project("bazel", files, generate.Commands)
	c := medians(b.longRuns, p.fromNothing, func() cost {
		remove(filepath.Join(ninja.root, "out"), filepath.Join(ninja.root, ".ninja_log"))
		return ninja.runNinja()
	}, func() cost { return bazel.runBazel() })
	mustBeEqual(filepath.Join(p.root, allOutput), filepath.Join(ninja.root, "out/all.bin"))
	mustBeEqual(filepath.Join(p.root, allOutput), filepath.Join(bazel.root, "bazel-bin/all.bin"))
	work := fmt.Sprintf("from nothing, %d files", files)
	row(work, seconds, c[0].seconds, "Ninja", c[1].seconds, 2.5)
	row(work, seconds, c[0].seconds, "Bazel", c[2].seconds, 0.25)
}

func folderSize(root string) (total float64) {
	check(filepath.WalkDir(root, func(_ string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			total += float64(must(e.Info()).Size())
		}
		return err
	}))
	return total
}

func (b *bench) largePak() {
	const texture, textureSize = "texture100.png", generate.LargeSide * generate.LargeSide * 4 * 4 / 3
	p := b.project("pak", generate.LargeTextures, generate.LargePak).warm()
	pak, scratch := filepath.Join(p.root, "abuild-out/linux/all.pak"), filepath.Join(b.dir, "copy")
	copyPak := func() cost {
		defer remove(scratch)
		return run(p.command("cp", pak, scratch))
	}
	// In a virtual machine, memory that has just been freed is twice as quick to fill as
	// any other. An untimed copy before each trial gives both sides the same.
	var growth []float64
	c := medians(b.runs, func() cost {
		before := folderSize(p.cache())
		generate.File(p.root, texture, generate.RandomPNG(novel, generate.LargeSide, 4))
		copyPak()
		c := p.build(2)
		growth = append(growth, folderSize(p.cache())-before)
		return c
	}, func() cost {
		return run(p.command(p.abuild, "cook", "texture", texture, "--format=rgba8", "-o", scratch+".ktx2"))
	}, func() cost {
		copyPak()
		return copyPak()
	})
	run(p.command(p.abuild, "pak", "verify", pak))
	row("one texture edited in a 2 GiB pak, less its cook", seconds, c[0].seconds-c[1].seconds, "`cp`", c[2].seconds, 1.5)
	row("the same, memory", size, c[0].memory, "a limit of", 200<<20, 1)
	row("the same, growth of the cache", size, median(growth), "the texture's", textureSize, 1.05)
}

func (b *bench) scale() {
	small, large := b.project("abuild", b.files/10, generate.Commands), b.project("abuild", b.files, generate.Commands)
	for _, work := range []struct {
		name  string
		runs  int
		trial func(project) cost
	}{
		{"from nothing", 1, project.fromNothing},
		{"fresh checkout", b.longRuns, project.freshCheckout},
		{"nothing changed", b.runs, project.noChange},
		{"one source edited", b.runs, project.editSource},
	} {
		c := medians(work.runs, func() cost { return work.trial(large) }, func() cost { return work.trial(small) })
		row("ten times the files, "+work.name, seconds, c[0].seconds, "a tenth", c[1].seconds, 12)
		row("ten times the files, "+work.name+", memory", size, c[0].memory, "a tenth", c[1].memory, 12)
	}
}
