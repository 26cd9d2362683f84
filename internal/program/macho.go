package program

import (
	"debug/macho"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An image is what macOS's loader reads of a Mach-O file, for one CPU.
type image struct {
	cpu            macho.Cpu
	needed, rpaths []string
}

// debug/macho knows only the first way to name a library, and reads the whole symbol
// table, which in Blender is far dearer than the rest of a build that has nothing to do.
const (
	loadWeakDylib   macho.LoadCmd = 0x80000018
	loadReexport    macho.LoadCmd = 0x8000001f
	loadLazyDylib   macho.LoadCmd = 0x20
	loadUpwardDylib macho.LoadCmd = 0x80000023

	magicFat64 = 0xcafebabf
	// maxSlices also tells a universal file from a Java class, which has the same magic.
	maxSlices   = 32
	maxCommands = 1 << 20
)

// readImages returns an image for each 64-bit CPU in a file, and none for another kind of file.
func readImages(r io.ReaderAt) (images []*image) {
	head := make([]byte, 8+32*maxSlices)
	_, _ = r.ReadAt(head, 0) // What is missing reads as zeros.
	offsets := []uint64{0}
	magic, count := binary.BigEndian.Uint32(head), binary.BigEndian.Uint32(head[4:])
	if (magic == macho.MagicFat || magic == magicFat64) && count <= maxSlices {
		offsets = make([]uint64, count)
		for i := range offsets {
			if offsets[i] = uint64(binary.BigEndian.Uint32(head[8+20*i+8:])); magic == magicFat64 {
				offsets[i] = binary.BigEndian.Uint64(head[8+32*i+8:])
			}
		}
	}
	for _, offset := range offsets {
		if im := readImage(r, int64(offset&(1<<62-1))); im != nil {
			images = append(images, im)
		}
	}
	return images
}

// readImage reads a 32-byte header, with the size of the load commands at 20, and then
// those. Each starts with its kind and size, and those wanted here with a string's offset.
func readImage(r io.ReaderAt, offset int64) *image {
	word := binary.LittleEndian.Uint32
	header := make([]byte, 32)
	if n, _ := r.ReadAt(header, offset); n < len(header) || word(header) != macho.Magic64 {
		return nil
	}
	im := &image{cpu: macho.Cpu(word(header[4:]))}
	commands := make([]byte, min(word(header[20:]), maxCommands))
	n, _ := r.ReadAt(commands, offset+32) // What was read is used.
	for commands = commands[:n]; len(commands) >= 12; {
		size := word(commands[4:])
		if size < 8 || size > uint32(len(commands)) {
			break
		}
		text := commands[min(word(commands[8:]), size):size]
		switch macho.LoadCmd(word(commands)) {
		case macho.LoadCmdDylib, loadWeakDylib, loadReexport, loadLazyDylib, loadUpwardDylib:
			im.needed = append(im.needed, cString(text))
		case macho.LoadCmdRpath:
			im.rpaths = append(im.rpaths, cString(text))
		}
		commands = commands[size:]
	}
	return im
}

func openImages(path string) []*image {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	return readImages(f)
}

// machoLibraries lists the libraries that are files, which those of the system are not.
// It takes every CPU of a universal program, since Rosetta may run either.
func machoLibraries(path string) (files []string) {
	for _, main := range openImages(path) {
		for _, file := range imageLibraries(path, main) {
			if !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// imageLibraries follows dyld's search, less the DYLD_ variables, which commands do not
// inherit. @rpath is tried with the paths of the file that names it, and then with those
// of each file up the chain that loaded that one.
func imageLibraries(path string, main *image) (files []string) {
	type loaded struct {
		*image
		origin    string
		inherited []string
	}
	programDir := realDir(path)
	for queue := []loaded{{main, programDir, nil}}; len(queue) > 0; queue = queue[1:] {
		o := queue[0]
		expand := func(name string) string {
			for prefix, dir := range map[string]string{"@executable_path": programDir, "@loader_path": o.origin} {
				if rest, ok := strings.CutPrefix(name, prefix); ok && (rest == "" || rest[0] == '/') {
					return dir + rest
				}
			}
			return name
		}
		var rpaths []string
		for _, dir := range o.rpaths {
			rpaths = append(rpaths, expand(dir))
		}
		rpaths = append(rpaths, o.inherited...)
		for _, name := range o.needed {
			candidates := []string{expand(name)}
			if rest, ok := strings.CutPrefix(name, "@rpath/"); ok {
				candidates = nil
				for _, dir := range rpaths {
					candidates = append(candidates, dir+"/"+rest)
				}
			}
			if file, lib := firstImage(candidates, main.cpu); lib != nil && !slices.Contains(files, file) {
				files, queue = append(files, file), append(queue, loaded{lib, realDir(file), rpaths})
			}
		}
	}
	return files
}

// firstImage passes over files for other CPUs, as the loader does.
func firstImage(candidates []string, cpu macho.Cpu) (string, *image) {
	for _, candidate := range candidates {
		if !filepath.IsAbs(candidate) {
			continue
		}
		dir, name := filepath.Split(candidate)
		file := inDirs([]string{dir}, name)[0]
		for _, im := range openImages(file) {
			if im.cpu == cpu {
				return file, im
			}
		}
	}
	return "", nil
}
