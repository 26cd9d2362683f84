package adopt

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/textfile"
)

func (p *Plan) host(name string) string { return filepath.Join(p.root, filepath.FromSlash(name)) }

// read returns the lines of a file of version control's, if there is one.
func (p *Plan) read(name string) []string {
	if info, err := os.Stat(p.host(name)); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := os.ReadFile(p.host(name))
	return strings.Split(string(textfile.Decode(data)), "\n")
}

// add plans lines for the end of a file, with the line ends that it has.
func (p *Plan) add(name, comment string, lines []string) {
	if len(lines) == 0 {
		return
	}
	text := "# " + comment + "\n" + strings.Join(lines, "\n") + "\n"
	info, err := os.Lstat(p.host(name))
	if errors.Is(err, fs.ErrNotExist) {
		p.Changes = append(p.Changes, Change{Path: name, Action: "create", Text: text})
		return
	}
	var old []byte
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is a link or a folder")
	case info.Mode()&0o200 == 0: // as Perforce leaves it
		err = errors.New("it is read-only")
	default:
		if old, err = os.ReadFile(p.host(name)); bytes.IndexByte(old, 0) >= 0 {
			err = errors.New("it is in UTF-16, which Git does not read")
		}
	}
	if err != nil {
		m := diag.Errorf(name, "left as it is: %v", diag.Cause(err)).WithFix("mend that and run `abuild init` again, or add these lines:")
		m.Notes, p.Warnings = lines, append(p.Warnings, m)
		return
	}
	if len(old) > 0 {
		if text = "\n" + text; !bytes.HasSuffix(old, []byte("\n")) {
			text = "\n" + text
		}
	}
	if bytes.Contains(old, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	p.Changes = append(p.Changes, Change{Path: name, Action: "append", Text: text, old: old})
}

func (p *Plan) planIgnores() {
	for _, name := range append([]string{".gitignore"}, p.perforceIgnores()...) {
		old := p.read(name)
		var missing []string
		for _, entry := range []string{layout.OutputFolder + "/", layout.LocalSettings} {
			if !slices.ContainsFunc(old, func(line string) bool {
				return strings.Trim(strings.TrimRight(line, " \t"), "/*") == strings.TrimSuffix(entry, "/")
			}) {
				missing = append(missing, entry)
			}
		}
		p.add(name, "abuild's outputs, and one person's settings", missing)
	}
}

// perforceIgnores names Perforce's ignore file, if there is a sign of Perforce.
func (p *Plan) perforceIgnores() []string {
	known := []string{".p4ignore", "p4ignore.txt", ".p4ignore.txt"}
	if name := os.Getenv("P4IGNORE"); name != ".gitignore" && filepath.IsLocal(name) && !strings.ContainsAny(name, `;:/\`) {
		known = slices.Insert(known, 0, name)
	}
	signs := slices.Concat(known, []string{".p4config", "p4config.txt", os.Getenv("P4CONFIG")})
	for dir := p.root; ; dir = filepath.Dir(dir) {
		for _, name := range signs {
			if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.IsDir() {
				continue
			}
			if !slices.Contains(known, name) {
				name = known[0]
			}
			return []string{name}
		}
		if dir == filepath.Dir(dir) {
			return nil
		}
	}
}
