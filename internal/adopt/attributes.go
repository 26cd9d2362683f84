package adopt

import (
	"bytes"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const attributesFile = ".gitattributes"

// attributeLine is a line of .gitattributes, as far as it bears on line ends.
type attributeLine struct {
	glob string
	text string // "set", "unset", "unspecified", or "" if the line does not say
	eol  string
}

func parseAttributes(lines []string) (parsed []attributeLine) {
	for _, line := range lines {
		fields := strings.Fields(line)
		if len(fields) < 2 || fields[0][0] == '#' || strings.HasPrefix(fields[0], "[attr]") {
			continue
		}
		l := attributeLine{glob: strings.NewReplacer("{", `\{`, "}", `\}`, "[[:space:]]", " ").Replace(fields[0])}
		if !strings.Contains(l.glob, "/") {
			l.glob = "**/" + l.glob
		}
		l.glob = strings.TrimPrefix(l.glob, "/")
		for _, field := range fields[1:] {
			switch field {
			case "-text", "binary":
				l.text = "unset"
			case "text", "text=auto":
				l.text = "set"
			case "!text":
				l.text = "unspecified"
			case "eol=lf", "eol=crlf", "-eol", "!eol":
				l.eol = field
			}
		}
		parsed = append(parsed, l)
	}
	return parsed
}

// planAttributes turns Git's conversion of line ends off for the kinds of raw file that
// are here, and for the commonest others. It adds "-text" alone, so a line that sends
// those files to Git LFS still holds.
func (p *Plan) planAttributes(t *tree) {
	files := slices.Clone(t.raw)
	for _, ending := range []string{".csv", ".json", ".lua", ".txt"} {
		files = append(files, &file{path: t.scope() + "new" + ending})
	}
	if len(t.packages) > 0 {
		for _, name := range t.Raw() {
			files = append(files, &file{path: name, host: p.host(name)})
		}
	}
	byFolder, missing := map[string][]attributeLine{}, map[string][]string{}
	for _, f := range files {
		var text, eol, decider string
		for _, dir := range foldersOf(f.path) {
			if _, known := byFolder[dir]; !known {
				byFolder[dir] = parseAttributes(p.read(dir + attributesFile))
			}
			for _, l := range byFolder[dir] {
				if matched, _ := doublestar.Match(l.glob, f.path[len(dir):]); !matched {
					continue
				}
				if l.text != "" { // A folder's own file outranks the root's.
					text, decider = l.text, dir
				}
				if l.eol != "" {
					eol = l.eol
				}
			}
		}
		if text == "unset" || f.hasLineEnds(eol) {
			continue
		}
		glob := "*" + gitEscape(path.Ext(f.path))
		if glob == "*" {
			glob = "/" + gitEscape(f.path[len(decider):])
		} else if decider == "" && t.scope() != "" && strings.HasPrefix(f.path, t.scope()) {
			glob = t.scope() + "**/" + glob
		}
		missing[decider] = append(missing[decider], glob+" -text")
	}
	for _, dir := range slices.Sorted(maps.Keys(missing)) {
		slices.Sort(missing[dir])
		p.add(dir+attributesFile, "abuild packs these as they are, so every checkout needs the same line ends", slices.Compact(missing[dir]))
	}
}

// gitEscape has "?" for each character that would end a pattern or mean more in one.
func gitEscape(name string) string {
	return strings.Map(func(r rune) rune {
		if r <= ' ' || strings.ContainsRune(`*[\"`, r) {
			return '?'
		}
		return r
	}, name)
}

// hasLineEnds reports whether eol already gives every checkout the file as it is here.
func (f *file) hasLineEnds(eol string) bool {
	if !strings.HasPrefix(eol, "eol=") {
		return false
	}
	info, err := os.Stat(f.host)
	if err != nil || !info.Mode().IsRegular() {
		return true
	} else if info.Size() > maxText {
		return false
	}
	data, _ := os.ReadFile(f.host)
	crlf := bytes.Count(data, []byte("\r\n"))
	return eol == "eol=lf" && crlf == 0 || eol == "eol=crlf" && crlf == bytes.Count(data, []byte("\n"))
}

// maxText is the size of the largest file whose line ends are counted.
const maxText = 64 << 20
