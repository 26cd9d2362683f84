package runtime_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

func openedPak(t *testing.T, path string) *pak.Reader {
	r, err := pak.Open(path)
	check(t, err)
	t.Cleanup(func() { r.Close() })
	return r
}

func extracted(t *testing.T, path string) string {
	r, folder := openedPak(t, path), t.TempDir()
	entries, err := r.Entries()
	check(t, err)
	check(t, r.Extract(t.Context(), folder, entries))
	return folder
}

func saying(name, text string, eager ...string) item {
	return newItem(name, "raw", []byte(text), eager...)
}

func TestEveryKindOfMountReadsAlike(t *testing.T) {
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		p := m.Build(t, "testdata/mounts.c")
		eachCompression(t, m, func(t *testing.T, c pak.Compression) {
			items := world(t, m.Endian())
			items = append(items[:len(items)-1], saying("50% off/é.txt", strings.Repeat("large ", 50000), "far"), raw("../outside"))
			path := pakFor(t, m, "a.pak", pak.Options{PageSize: 4096}, c, items...)
			file, err := os.ReadFile(path)
			check(t, err)
			apk := filepath.Join(t.TempDir(), "game.apk")
			check(t, os.WriteFile(apk, slices.Concat(make([]byte, 70004), file, []byte("the directory")), 0o666))
			p.Run(t, "alike", path, apk, extracted(t, path))
		})
	})
}

// shelf is the paks that testdata/shelves.c calls by these names.
func shelf(t *testing.T, m *ctest.Machine) string {
	dir := t.TempDir()
	put := func(name string, o pak.Options, items ...item) *pak.Reader {
		check(t, os.Rename(pakFor(t, m, name, o, pak.None, items...), filepath.Join(dir, name)))
		return openedPak(t, filepath.Join(dir, name))
	}
	patch := func(name string, older, newer *pak.Reader) {
		var b bytes.Buffer
		check(t, pak.WritePatch(t.Context(), &b, older, newer))
		check(t, os.WriteFile(filepath.Join(dir, name), b.Bytes(), 0o666))
	}
	moved := func(name string) item {
		it := raw(name)
		it.GUID = pak.GUID{7}
		return it
	}
	common := []item{
		raw("levels/forest.gltf", "levels/forest.gltf#mesh/Birch.png"), newItem("levels/forest.gltf#mesh/Birch.png", "part", []byte("birch")),
		raw("C#/take#2.WAV"), raw("ui/icon.png"), raw("items/icon.png"), raw("tree.png"), raw("levels/tree.obj"), raw("data/a.tar.gz"), raw("LICENSE"),
	}
	with := func(items ...item) []item { return slices.Concat(common, items) }
	v1 := put("v1.pak", pak.Options{}, with(saying("levels/sky.png", "v1"), saying("wind.wav", "v1"), moved("before.txt"))...)
	v2 := put("v2.pak", pak.Options{}, with(saying("levels/sky.png", "v2"), moved("after.txt"))...)
	v3 := put("v3.pak", pak.Options{}, with(saying("levels/sky.png", "v2"), saying("wind.wav", "v3"), moved("after.txt"))...)
	patch("1-2.pak", v1, v2)
	patch("2-3.pak", v2, v3)
	put("mod.pak", pak.Options{}, saying("levels/sky.png", "mod"), saying("wind.wav", "mod"))
	patch("2-stripped.pak", v2, put("stripped.pak", pak.Options{StripNames: true}, raw("levels/moon.png")))
	check(t, os.CopyFS(filepath.Join(dir, "mod"), os.DirFS(extracted(t, filepath.Join(dir, "mod.pak")))))
	return dir
}

func TestMountsStackAndNamesResolve(t *testing.T) {
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		m.Build(t, "testdata/shelves.c").Run(t, shelf(t, m))
	})
}

// The pak is sparse, and larger than a 32-bit game's address space.
func TestEntriesFarIntoAPakLoad(t *testing.T) {
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		var entries []pak.Entry
		for i, size := range []int64{4, 5 << 29, 4, 9 << 29, 4} {
			name := fmt.Sprint(i)
			entries = append(entries, pak.Entry{Name: name, GUID: pak.GUIDOf(name), Type: "raw", Size: size, StoredSize: size, Checksum: [16]byte{byte(i)}})
		}
		layout, err := pak.Lay(pak.Options{BigEndian: m.BigEndian}, entries, nil)
		check(t, err)
		f, err := os.Create(filepath.Join(t.TempDir(), "huge.pak"))
		check(t, err)
		_, err = f.Write(layout.Head)
		check(t, err)
		for i, e := range entries {
			_, err = f.WriteAt([]byte("end"+e.Name), layout.Offsets[i]+e.Size-4)
			check(t, err)
		}
		check(t, f.Close())
		m.Build(t, "testdata/mounts.c").Run(t, "huge", f.Name())
	})
}

func TestLooseIndexesThatPeopleEdited(t *testing.T) {
	line := func(path, name string, more ...string) string {
		return strings.Join(append([]string{pak.IDOf("a").String(), pak.GUIDOf("a").String(), "raw", path, name}, more...), "\t")
	}
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		head, other := "abuild-index\t1\t"+m.Endian()+"\tlinux", map[bool]string{false: "big", true: "little"}[m.BigEndian]
		body := func(lines ...string) string { return head + "\n" + strings.Join(lines, "\n") }
		type outcome struct{ index, want string }
		cases := []outcome{
			{body(line("in/a", "a")), "AB_OK inside"},
			{"\ufeff" + head + "\r\n\r\n" + line("in/a", "a", pak.IDOf("b").String()+":lazy") + "\t\r\n \r\n", "AB_OK inside"},
			{head + "\r" + line("in/a", "a") + "\r", "AB_OK inside"},
			{body(strings.TrimSpace(line("in/a", ""))), "AB_OK inside"},
			{body(line("100%", "a")), "AB_OK inside"},
			{body(line("100%25", "a")), "AB_OK inside"},
			{body(), "AB_ERROR_NOT_FOUND"},
			{"", "abuild.index:1: expected abuild-index"},
			{"\xff\xfea\x00b\x00", "save it as UTF-8"},
			{"abuild-index\t2\tlittle", `AB_ERROR_VERSION abuild.index:1: the index is of version "2"`},
			{"abuild-index\t1\t" + other, "AB_ERROR_BYTE_ORDER the folder is " + other + "-endian"},
			{body("", strings.ReplaceAll(line("in/a", "a"), "\t", "  ")), "abuild.index:3: expected an ID"},
			{body(line("in/a", "b")), "the ID of b is " + pak.IDOf("b").String()},
			{body("x" + line("in/a", "")), "is not an ID"},
			{body(strings.Replace(line("in/a", "a"), "\t", "\t0", 1)), "is not a GUID"},
			{body(line("in/a", "a", pak.IDOf("b").String()+":soon")), "is not a reference"},
			{body(line("in/a", "a", pak.IDOf("b").String()+":eager")), "a needs " + pak.IDOf("b").String()},
			{body(line("in/a", "a"), line("100%", "a")), "abuild.index:3: 100% has the ID of in/a"},
			{body(line("gone", "a")), "AB_ERROR_IO gone: no such file; put it back"},
			{body(line("in", "a")), "it is not a regular file"},
		}
		outside := []string{"../secret", "in/../../secret", "/secret", "in//a", "in/", "./in/a", strings.Repeat("x", 1024)}
		if m == ctest.Windows {
			outside = append(outside, `..\secret`, "C:secret", "in/a:stream")
		} else {
			cases = append(cases, outcome{body(line("a%09b", "a")), "a\tb: no such file"}, outcome{body(line("link", "a")), "link is a link"}, outcome{body(line("up/secret", "a")), "up is a link"})
		}
		for _, path := range outside {
			cases = append(cases, outcome{body(line(path, "a")), "AB_ERROR_DAMAGED abuild.index:2: " + path[:2]})
		}

		root := t.TempDir()
		check(t, os.WriteFile(filepath.Join(root, "secret"), []byte("outside"), 0o666))
		args := []string{"load"}
		for i, c := range cases {
			dir := filepath.Join(root, fmt.Sprint(i))
			check(t, os.MkdirAll(filepath.Join(dir, "in"), 0o777))
			for name, text := range map[string]string{"abuild.index": c.index, "in/a": "inside", "100%": "inside"} {
				check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
			}
			if strings.HasSuffix(c.want, "is a link") {
				check(t, os.Symlink("../secret", filepath.Join(dir, "link")))
				check(t, os.Symlink("..", filepath.Join(dir, "up")))
			}
			args = append(args, dir)
		}
		cases, args = append(cases, outcome{"", "AB_ERROR_IO abuild.index: no such file; mount a pak, or a folder that"}), append(args, root)
		printed := strings.Split(m.Build(t, "testdata/mounts.c").Run(t, args...), "\n")
		for i, c := range cases {
			result, words, _ := strings.Cut(c.want, " ")
			if !strings.HasPrefix(result, "AB_") {
				result, words = "AB_ERROR_", c.want
			}
			if !strings.HasPrefix(printed[i], result) || !strings.Contains(printed[i], words) {
				t.Errorf("%q gave %q, want %q", c.index, printed[i], c.want)
			}
		}
	})
}
