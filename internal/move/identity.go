package move

import (
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/changeset"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/meta"
	"github.com/abuild/abuild/pak"
)

// guidOf returns a file's GUID before the move, and the bytes of its .meta file or nil.
func (p *planner) guidOf(file string) (guid string, pinned bool, saved []byte, err error) {
	if name := file + meta.Suffix; p.before.isFile(name) {
		if saved, err = p.before.read(name, maxText); err == nil {
			guid, err = meta.Read(name, saved)
		}
	}
	if guid != "" || err != nil {
		return guid, true, saved, err
	}
	return pak.GUIDOf(file).String(), false, saved, nil
}

// namingOf returns how a file is named. Its GUID counts only if it leaves its package,
// which spares reading every .meta file.
func (p *planner) namingOf(file string) naming {
	if p.after.owner(p.moves.apply(file)) == p.packageAfter(p.before.owner(file)) {
		return p.named[file]
	}
	guid, _, _, _ := p.guidOf(file)
	return p.named[file] | p.named["guid:"+guid]
}

// pin keeps the GUID of each file that moves and can give an asset its name.
func (p *planner) pin() error {
	cooked := map[string]bool{}
	for _, c := range p.cookings {
		for _, source := range c.sources {
			cooked[source] = cooked[source] || c.rule != nil
		}
	}
	for _, file := range p.files {
		to := p.moves.apply(file)
		isNamed := func() bool { return p.named[file]|p.named["guid:"+pak.GUIDOf(file).String()] != 0 }
		if to == file || !cooked[file] && !isNamed() || strings.HasSuffix(file, ".star") {
			continue
		}
		guid, pinned, saved, err := p.guidOf(file)
		if err != nil {
			return err
		}
		if !pinned {
			p.set.Writes = append(p.set.Writes, changeset.Write{Path: p.spellingAfter(file) + meta.Suffix, Old: saved, New: meta.Pin(saved, guid, false)})
			p.Pinned = append(p.Pinned, Pin{to, guid})
		}
		if t := p.before.claimant(file); cooked[file] && (t == nil || !t.Renamed) {
			p.Renamed = append(p.Renamed, Asset{Name: to, ID: pak.IDOf(to).String(), OldName: file, OldID: pak.IDOf(file).String(), GUID: guid})
		}
	}
	return nil
}

// keepNames is for the assets that are named package/target. Those have no file to pin
// a GUID beside, so only their old name can keep it.
func (p *planner) keepNames() error {
	for _, c := range p.cookings {
		if c.target == nil || c.target.Renamed || isKind(c.rule, "pak", "filegroup", "alias", "genrule", "tool", "platform") {
			continue
		}
		l := label.Label{Package: c.pkg, Name: c.target.Name}
		isMade := func(source string) bool { return !p.before.isFile(source) }
		after := p.labelAfter(l)
		if after.Path() == l.Path() || len(c.sources) > 0 && !slices.ContainsFunc(c.sources, isMade) {
			continue
		}
		s, err := p.script(p.before.packageFile(c.pkg))
		if err != nil {
			return err
		}
		// A studio's rule may give several assets, which one name would not serve.
		if call := s.declaration(c.target); call != nil && isBuiltin(c.rule.ID) && len(c.sources) <= 1 && argument(call, "asset_name", -1) == nil {
			s.appendTo(call.List, call.Pos, "asset_name = "+quoted(l.Path()))
			continue
		}
		m := &diag.Message{File: p.moves.apply(s.name), Line: c.target.Line}
		m.Text = "an asset that " + after.String() + " names after itself gets a new ID and a new GUID"
		p.warn(m.WithFix("to keep both, set asset_name = %s", quoted(l.Path())))
	}
	return nil
}
