package move

import (
	"strings"

	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/textfile"
)

// mendSettings respells the importers, the platforms, the labels in configs and the
// paths of tools. No other string there is written as a label, or is a file's path.
func (p *planner) mendSettings(name string) error {
	if !p.before.isFile(name) {
		return nil
	}
	d, err := p.document(name, false)
	if err != nil {
		return err
	}
	r := respeller{planner: p, script: &script{document: d}}
	for i := 0; i < len(d.text); i++ {
		switch d.text[i] {
		case '#':
			i += strings.IndexByte(d.text[i:]+"\n", '\n')
		case '"', '\'':
			end := quotedEnd(d.text, i, d.text[i] == '"')
			written := d.text[i:end]
			value := strings.Trim(written, written[:1])
			if isKey := strings.HasPrefix(strings.TrimLeft(d.text[end:], " \t"), "="); !isKey {
				if text := r.setting(value); text != value {
					d.replace(i, end, requote(written, text))
				}
			}
			i = end - 1
		}
	}
	return nil
}

func (r respeller) setting(written string) string {
	text := textfile.Slashed(strings.ReplaceAll(written, `\\`, `\`))
	var after string
	switch {
	case strings.HasSuffix(text, ".star"):
		after = r.module(text)
	case label.Is(text) || strings.Contains(text, ",//") || strings.Contains(text, ", //"):
		items := strings.Split(text, ",") // as platforms may be
		for i, item := range items {
			label := strings.TrimSpace(item)
			items[i] = strings.Replace(item, label, r.explicitLabel(label), 1)
		}
		after = strings.Join(items, ",")
	case strings.Contains(text, "/"):
		after = text
		if t, ok := r.before.paths(layout.SettingsFile)(text); ok && r.follow(t) != t {
			if after = r.follow(t).file; !strings.Contains(after, "/") {
				after = "./" + after // A bare name is looked for on the PATH.
			}
		}
	default:
		return written
	}
	if after == text {
		return written
	}
	return after
}
