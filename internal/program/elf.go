package program

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An object is what the loader reads of an ELF file.
type object struct {
	class          elf.Class
	machine        elf.Machine
	loader         string
	needed         []string
	rpath, runpath []string
}

const (
	maxDynamic = 1 << 20
	maxString  = 4096
)

// readObject goes by the segments, as the loader does: sections can be
// stripped. It returns nil for anything but an ELF file.
func readObject(r io.ReaderAt) *object {
	f, err := elf.NewFile(r)
	if err != nil {
		return nil
	}
	o := &object{class: f.Class, machine: f.Machine}
	text := func(offset uint64) string {
		buf := make([]byte, maxString)
		n, _ := r.ReadAt(buf, int64(offset&(1<<63-1))) // The end of the file ends it too.
		return cString(buf[:n])
	}
	var entries [][2]uint64
	for _, p := range f.Progs {
		switch p.Type {
		case elf.PT_INTERP:
			o.loader = text(p.Off)
		case elf.PT_DYNAMIC:
			entries = dynamicEntries(f, p)
		}
	}
	var table uint64
	for _, e := range entries {
		for _, p := range f.Progs {
			if elf.DynTag(e[0]) == elf.DT_STRTAB && p.Type == elf.PT_LOAD && e[1]-p.Vaddr < p.Filesz {
				table = e[1] - p.Vaddr + p.Off
			}
		}
	}
	for _, e := range entries {
		switch elf.DynTag(e[0]) {
		case elf.DT_NEEDED:
			o.needed = append(o.needed, text(table+e[1]))
		case elf.DT_RPATH:
			o.rpath = strings.Split(text(table+e[1]), ":")
		case elf.DT_RUNPATH:
			o.runpath = strings.Split(text(table+e[1]), ":")
		}
	}
	return o
}

func dynamicEntries(f *elf.File, p *elf.Prog) [][2]uint64 {
	data, _ := io.ReadAll(io.LimitReader(p.Open(), maxDynamic)) // What was read is used.
	size, word := 8, f.ByteOrder.Uint64
	if f.Class == elf.ELFCLASS32 {
		size, word = 4, func(b []byte) uint64 { return uint64(f.ByteOrder.Uint32(b)) }
	}
	var entries [][2]uint64
	for ; len(data) >= 2*size && word(data) != uint64(elf.DT_NULL); data = data[2*size:] {
		entries = append(entries, [2]uint64{word(data), word(data[size:])})
	}
	return entries
}

func openObject(path string) *object {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	return readObject(f)
}

// elfLibraries follows ld.so's search, less LD_LIBRARY_PATH, which commands do
// not inherit: RPATH up the chain of importers, RUNPATH, the cache, the defaults.
func elfLibraries(path string) []string {
	main := openObject(path)
	if main == nil {
		return nil
	}
	type loaded struct {
		*object
		origin    string
		inherited []string
	}
	var files []string
	seen := map[string]bool{}
	defaults := []string{"/lib64", "/usr/lib64", "/lib", "/usr/lib"}
	if isFile(main.loader) {
		files = append(files, main.loader)
		seen[filepath.Base(main.loader)] = true
		defaults = slices.Insert(defaults, 0, realDir(main.loader))
	}
	cache, _ := os.ReadFile(LoaderCache) // musl has none.
	for queue := []loaded{{main, realDir(path), nil}}; len(queue) > 0; queue = queue[1:] {
		o := queue[0]
		dirs, inherited := expandOrigin(o.runpath, o.origin), o.inherited
		if o.runpath == nil {
			inherited = append(expandOrigin(o.rpath, o.origin), inherited...)
			dirs = inherited
		}
		for _, name := range o.needed {
			if seen[name] {
				continue
			}
			seen[name] = true
			candidates := slices.Concat(inDirs(dirs, name), cachedPaths(cache, name), inDirs(defaults, name))
			if strings.Contains(name, "/") {
				candidates = expandOrigin([]string{name}, o.origin)
			}
			for _, file := range candidates {
				if lib := openObject(file); lib != nil && lib.class == main.class && lib.machine == main.machine {
					files = append(files, file)
					queue = append(queue, loaded{lib, filepath.Dir(file), inherited})
					break
				}
			}
		}
	}
	return files
}

// inDirs follows links only where ".." makes that matter.
func inDirs(dirs []string, name string) []string {
	var paths []string
	for _, dir := range dirs {
		if strings.Contains(dir, "..") {
			if resolved, err := filepath.EvalSymlinks(dir); err == nil {
				dir = resolved
			}
		}
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

func expandOrigin(dirs []string, origin string) []string {
	var expanded []string
	for _, dir := range dirs {
		dir = strings.ReplaceAll(strings.ReplaceAll(dir, "${ORIGIN}", "$ORIGIN"), "$ORIGIN", origin)
		if filepath.IsAbs(dir) {
			expanded = append(expanded, dir)
		}
	}
	return expanded
}

// LoaderCache is glibc's index of shared libraries.
const LoaderCache = "/etc/ld.so.cache"

// cachedPaths looks a name up in the loader's cache, leaving out the variants
// for particular CPUs. The cache is a 48-byte header, with the count at 20, and
// entries of 24 bytes: flags, name, path, 4 unused, CPU features. Strings are
// offsets from the header, which may follow a table in an older format.
func cachedPaths(cache []byte, name string) []string {
	start := bytes.Index(cache, []byte("glibc-ld.so.cache1.1"))
	if start < 0 || len(cache)-start < 48 {
		return nil
	}
	cache = cache[start:]
	at := func(field []byte) []byte {
		return cache[min(uint64(binary.NativeEndian.Uint32(field)), uint64(len(cache))):]
	}
	key := []byte(name + "\x00")
	var paths []string
	entries := cache[48:]
	for n := binary.NativeEndian.Uint32(cache[20:]); n > 0 && len(entries) >= 24; n, entries = n-1, entries[24:] {
		if bytes.HasPrefix(at(entries[4:]), key) && binary.NativeEndian.Uint64(entries[16:]) == 0 {
			paths = append(paths, cString(at(entries[8:])))
		}
	}
	return paths
}

func cString(b []byte) string {
	b, _, _ = bytes.Cut(b, []byte{0})
	return string(b)
}
