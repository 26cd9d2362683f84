package watching

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/cmd/abuild/internal/packer"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/packing"
	"github.com/abuild/abuild/internal/reload"
	"github.com/abuild/abuild/internal/settings"
	"github.com/abuild/abuild/pak"
)

// games joins the engine to the hot reload server.
type games struct {
	*reload.Server
	folder   string
	asked    *string // where it was last told to listen
	endpoint *reload.Endpoint
}

func newGames(root string, s *saves) *games {
	return &games{
		Server: reload.NewServer(reload.Options{Say: console.Say, Lost: s.lose, Pause: s.pause}),
		folder: filepath.Join(root, layout.OutputFolder),
	}
}

func (g *games) listening() bool { return g.endpoint != nil }

func (g *games) close() {
	g.Serve(nil, "")
	g.endpoint = nil
}

// listen follows the flag or the setting. Only a flag that cannot be met ends the
// watch: a setting can be mended while it runs, and outputs are worth having anyway.
func (g *games) listen(flag *string, w *workspace.Workspace, first bool) error {
	value := w.Settings.Listen
	if flag != nil {
		value = settings.Value{Text: *flag}
	}
	var err error
	if g.asked == nil || *g.asked != value.Text {
		g.asked = &value.Text
		err = g.open(value)
	} else if g.listening() {
		err = g.endpoint.Restore()
	}
	if err == nil || flag != nil && first {
		return err
	}
	console.Warnings(diag.All(err))
	return nil
}

func (g *games) open(value settings.Value) error {
	if g.close(); value.Text == "off" || value.Text == "false" {
		return nil
	}
	address, err := reload.ParseAddress(value.Text)
	if err != nil {
		return diag.WrongCall(value.Errorf("listen: %v", err))
	}
	endpoint, err := reload.Listen(address, g.folder)
	if err != nil {
		return value.Errorf("cannot take games at %q: %v", value.Text, err).
			WithFix("give --listen an address of this machine, and a free port or none")
	}
	file := path.Join(layout.OutputFolder, reload.FileName)
	if err := endpoint.Save(); err != nil {
		_ = endpoint.Close()
		return diag.Errorf(file, "cannot be written, so no game can connect: %v", errors.Unwrap(err))
	}
	g.endpoint = endpoint
	g.Serve(endpoint, endpoint.Token)
	g.Say(fmt.Sprintf("Games can connect to %s, with the token in %s", endpoint.Addr(), file))
	return nil
}

// publish returns the survey's errors, and any of its own.
func (g *games) publish(revision int, cooked []packing.Cooked, errs diag.List) diag.List {
	var paks []reload.Pak
	for _, c := range cooked {
		if p, err := pakToReload(c, g.Pause); err != nil {
			errs = append(errs, diag.Errorf(c.Pak, "%v", err))
		} else {
			paks = append(paks, p)
		}
	}
	g.Publish(revision, paks, errs)
	return errs
}

// update reports whether there is a game to take the assets.
func (g *games) update(revision int, c packing.Cooked) bool {
	p, err := pakToReload(c, func() {})
	if err == nil {
		g.Update(revision, p)
	}
	return err == nil && g.HasGames()
}

func pakToReload(c packing.Cooked, pause func()) (p reload.Pak, err error) {
	var o packer.Options
	if err := json.Unmarshal(c.Prepared, &o); err != nil {
		return p, err
	}
	p = reload.Pak{Path: c.Pak, Platform: o.Platform, BigEndian: o.BigEndian, Assets: make([]reload.Asset, len(c.Entries))}
	for i := range c.Entries {
		pause()
		e, err := packer.Entry(&c.Entries[i], pak.None)
		if err != nil {
			return p, err
		}
		a := reload.Asset{ID: pak.IDOf(e.Name), GUID: e.GUID, Name: e.Name, Type: e.Type, Size: e.Size, Checksum: e.Checksum, File: c.Files[i]}
		for _, r := range e.References {
			a.References = append(a.References, reload.Reference{ID: pak.IDOf(r.Name), Mode: r.Mode})
		}
		p.Assets[i] = a
	}
	for _, name := range c.Failed {
		p.Failed = append(p.Failed, pak.IDOf(name))
	}
	return p, nil
}
