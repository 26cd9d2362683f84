//go:build unix

package program

import (
	"bytes"
	"debug/macho"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

// A disk is a folder of files as a Mac would have them, linked by zig.
type disk struct {
	*testing.T
	dir string
}

func newDisk(t *testing.T) disk {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	d := disk{t, dir}
	d.must(err)
	d.write("main.s", ".globl _main\n_main: ret\n")
	return d
}

func (d disk) must(err error) {
	if d.Helper(); err != nil {
		d.Fatal(err)
	}
}

func (d disk) path(name string) string {
	path := filepath.Join(d.dir, name)
	d.must(os.MkdirAll(filepath.Dir(path), 0o755))
	return path
}

func (d disk) write(name, content string) string {
	d.must(os.WriteFile(d.path(name), []byte(content), 0o755))
	return d.path(name)
}

func (d disk) link(cpu, name string, args ...string) string {
	d.Helper()
	verb := []string{"build-exe"}
	if strings.HasSuffix(name, ".dylib") || strings.HasSuffix(name, ".so") {
		verb = []string{"build-lib", "-dynamic"}
	}
	cmd := exec.Command(testenv.Program(d, "zig"), slices.Concat(verb, []string{
		"-fno-compiler-rt", "-fno-ubsan-rt", "-target", cpu + "-macos", "main.s", "-femit-bin=" + d.path(name),
	}, args)...)
	cmd.Dir, cmd.Env = d.dir, append(os.Environ(), "ZIG_GLOBAL_CACHE_DIR="+d.path("zig"), "ZIG_LOCAL_CACHE_DIR="+d.path("zig"))
	if output, err := cmd.CombinedOutput(); err != nil {
		d.Fatalf("%v\n%s", err, output)
	}
	return d.path(name)
}

// universal joins programs as lipo does, and has Go's own reader check the result.
func (d disk) universal(name string, programs ...string) string {
	const page = 1 << 14
	head, body := binary.BigEndian.AppendUint64(nil, uint64(macho.MagicFat)<<32|uint64(len(programs))), []byte(nil)
	for _, program := range programs {
		data, err := os.ReadFile(program)
		d.must(err)
		for _, word := range []uint32{binary.LittleEndian.Uint32(data[4:]), binary.LittleEndian.Uint32(data[8:]), uint32(page + len(body)), uint32(len(data)), 14} {
			head = binary.BigEndian.AppendUint32(head, word)
		}
		body = slices.Concat(body, data, make([]byte, page-len(data)%page))
	}
	all := slices.Concat(head, make([]byte, page-len(head)), body)
	_, err := macho.NewFatFile(bytes.NewReader(all))
	d.must(err)
	return d.write(name, string(all))
}

func (d disk) needs(program string, want ...string) {
	d.Helper()
	n, err := Inspect(program)
	d.must(err)
	for i, file := range n.Files {
		n.Files[i] = strings.TrimPrefix(file, d.dir+"/")
	}
	if !slices.Equal(n.Files[1:], want) {
		d.Errorf("%s needs %q, want %q", program, n.Files[1:], want)
	}
}

func (d disk) pretend(m mac) {
	was := thisMac
	thisMac = m
	d.Cleanup(func() { thisMac = was })
}

func TestMachOLibraries(t *testing.T) {
	d := newDisk(t)
	d.pretend(mac{})
	const arm, intel = "aarch64", "x86_64"
	deep := d.link(arm, "kit/lib/libdeep.dylib", "-install_name", "@rpath/libdeep.dylib")
	beside := d.link(arm, "kit/lib/own/libbeside.dylib", "-install_name", "@loader_path/own/libbeside.dylib")
	first := d.link(arm, "kit/lib/libfirst.dylib", "-install_name", "@rpath/libfirst.dylib", deep, beside)
	d.link(arm, "kit/weak/libweak.dylib", "-install_name", "@executable_path/../weak/libweak.dylib")
	brewed := d.link(arm, "opt/libbrewed.dylib", "-install_name", d.path("opt/libbrewed.dylib"))
	other := d.link(intel, "kit/intel/libfirst.dylib", "-install_name", "@rpath/libfirst.dylib")
	rpaths := []string{"-rpath", "@loader_path/../intel", "-rpath", "@executable_path/../lib"}
	tool := d.link(arm, "kit/bin/tool", append(rpaths, first, brewed, "-Lkit/weak", "-weak-lweak")...)

	// The file for Intel is passed over, and libdeep is found by the program's own paths.
	want := []string{"kit/lib/libfirst.dylib", "opt/libbrewed.dylib", "kit/weak/libweak.dylib", "kit/lib/libdeep.dylib", "kit/lib/own/libbeside.dylib"}
	d.needs(tool, want...)
	d.must(os.Symlink(tool, d.path("far/away/tool")))
	d.needs(d.path("far/away/tool"), want...)
	both := d.universal("kit/bin/both", d.link(intel, "kit/bin/old", append(rpaths, other)...), tool)
	d.needs(both, append([]string{"kit/intel/libfirst.dylib"}, want...)...)

	module := d.link(arm, "site/module.so", brewed)
	if got := pluginLibraries([]string{module}); !slices.Equal(got, []string{brewed}) {
		t.Errorf("a module links %q", got)
	}
	d.must(os.Remove(d.path("kit/weak/libweak.dylib")))
	d.pretend(mac{version: d.write("SystemVersion.plist", "")})
	d.needs(tool, append(slices.Delete(want, 2, 3), "SystemVersion.plist")...)
}

func TestApplesShims(t *testing.T) {
	d := newDisk(t)
	xcselect := d.link("aarch64", "libxcselect.dylib", "-install_name", "/usr/lib/libxcselect.dylib")
	shim := d.link("aarch64", "usr/bin/python3", xcselect)
	d.must(os.Link(shim, d.path("usr/bin/xcrun")))
	m := mac{shims: d.path("usr/bin"), developers: []string{"", d.path("Xcode.app"), d.path("Tools")}}
	d.pretend(m)
	t.Setenv("PATH", m.shims)
	if _, err := Find("python3"); err == nil || !strings.Contains(err.Error(), "xcode-select --install") {
		t.Errorf("with no developer tools: %v", err)
	}
	const framework = "Tools/Python3.framework/Versions/3.9/"
	d.must(os.Symlink(d.write(framework+"bin/python3.9", ""), d.path("Tools/usr/bin/python3")))
	d.write(framework+"Resources/Python.app/Contents/MacOS/Python", "")
	d.needs(d.write("script", "#!"+shim+"\n"), "usr/bin/python3", "Tools/usr/bin/python3", framework+"Resources/Python.app/Contents/MacOS/Python")
	finds := func(name, want string) {
		t.Helper()
		if got, err := Find(name); got != d.path(want) {
			t.Errorf("%s is %q, %v, want %s", name, got, err, want)
		}
	}
	finds("python3", "Tools/usr/bin/python3")
	finds("xcrun", "usr/bin/xcrun")
	d.write("Xcode.app/Contents/Developer/usr/bin/python3", "")
	finds(shim, "Xcode.app/Contents/Developer/usr/bin/python3")
}

func TestTheShellThatShStarts(t *testing.T) {
	d := newDisk(t)
	d.must(os.Symlink(d.write("bin/bash", ""), d.path("select/sh")))
	d.pretend(mac{shell: d.write("bin/sh", ""), shellChoice: d.path("select/sh")})
	d.needs(d.path("bin/sh"), "bin/bash")
}

func TestApplicationsAreFound(t *testing.T) {
	d := newDisk(t)
	d.pretend(mac{apps: []string{d.path("none"), d.path("Applications")}})
	t.Setenv("PATH", d.path("bin"))
	installed := d.write("Applications/Blender.app/Contents/MacOS/Blender", "")
	older := d.write("Applications/Blender 4.2.app/Contents/MacOS/Blender", "")
	for name, want := range map[string]string{"blender": installed, d.path("Applications/Blender 4.2.app"): older, "maya": "", "/no/blender": ""} {
		if got, err := Find(name); got != want || (err == nil) != (want != "") {
			t.Errorf("%s is %q, %v, want %q", name, got, err, want)
		}
	}
	if onPath := d.write("bin/blender", ""); !slices.Equal(Prefixes(installed), []string{d.path("Applications/Blender.app")}) {
		t.Errorf("its folders are %q", Prefixes(installed))
	} else if got, _ := Find("blender"); got != onPath {
		t.Errorf("%s came before the PATH", got)
	}
}

func FuzzImages(f *testing.F) {
	var thin []byte
	for _, word := range []uint32{macho.Magic64, uint32(macho.CpuArm64), 0, 2, 1, 20, 0, 0, uint32(macho.LoadCmdRpath), 20, 12} {
		thin = binary.LittleEndian.AppendUint32(thin, word)
	}
	thin = append(thin, "/a/path\x00"...)
	wide := []byte("\xca\xfe\xba\xbf\x00\x00\x00\x01" + strings.Repeat("\x00", 15) + "\x28" + strings.Repeat("\x00", 16))
	for _, seed := range [][]byte{thin, append(wide, thin...)} {
		if images := readImages(bytes.NewReader(seed)); len(images) != 1 || !slices.Equal(images[0].rpaths, []string{"/a/path"}) {
			f.Fatalf("%q was misread", seed)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		for _, im := range readImages(bytes.NewReader(file)) {
			for _, name := range append(im.needed, im.rpaths...) {
				if !bytes.Contains(file, []byte(name)) {
					t.Errorf("got %q", name)
				}
			}
		}
	})
}
