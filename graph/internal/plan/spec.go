package plan

import (
	"cmp"
	"strings"
	"time"

	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/terms"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

// The kinds of work.
const (
	CommandWork byte = iota
	CookWork
	WriteWork
	PackWork
)

// Spec is an action as a rule declares it, and the key of its node. An input names
// its maker by the ID of that key, so an action depends on no analysis: it can run
// while its own rule waits for it, and platforms that declare the same one share it.
type Spec struct {
	Work    byte
	Kind    string
	Label   label.Label
	Source  string // the file that its rule cooks, if there is one
	About   string // the asset that it makes, if it makes one
	Inputs  []File // of a pack, its bases
	Outputs []work.Output

	// Program is a cook's cooker, or a command's script.
	Program string
	// Batch is the script that Windows runs in its place.
	Batch string
	// Data is the options of a cook or pack, or the content to write.
	Data []byte

	Args, Env                    []string
	Tools                        []Tool
	Network, NoCache, Executable bool
	Placement
	// Follows says that a cook stays off whatever servers the maker of its input does.
	Follows bool
	Timeout time.Duration
	// Cooker is the one that a command's outputs pass through, with Data as its options.
	Cooker string
	// Install says how to get a command's tools, and Quiet that what it prints is
	// of interest only if it fails.
	Install string
	Quiet   bool
	// Log and Tolerated are as in work.Command.
	Log       string
	Tolerated []string
	Staged    Staging

	Variant Variant
	Roots   []Link
	// Compress is the options of the cooker, named by Program, for a pack's entries.
	Compress []byte
	Terms    terms.Terms
}

// Put appends the spec.
func (s *Spec) Put(w *wire.Writer) {
	w.Byte(s.Work)
	w.Text(s.Kind)
	putLabel(w, s.Label)
	w.Text(s.Source)
	if w.Bool(s.About == s.Source); s.About != s.Source {
		w.Text(s.About)
	}
	wire.Put(w, s.Inputs, (*File).Put)
	wire.Put(w, s.Outputs, (*work.Output).Put)
	w.Text(s.Program)
	w.Bytes(s.Data)
	putPlacement(w, s.Placement)
	switch s.Work {
	case CommandWork:
		w.Texts(s.Args)
		w.Texts(s.Env)
		wire.Put(w, s.Tools, (*Tool).Put)
		w.Bool(s.Network)
		w.Bool(s.NoCache)
		w.Int64(int64(s.Timeout))
		w.Text(s.Cooker)
		w.Text(s.Install)
		w.Bool(s.Quiet)
		w.Text(s.Batch)
		w.Text(s.Log)
		w.Texts(s.Tolerated)
		s.Staged.put(w)
	case CookWork:
		w.Bool(s.Follows)
	case WriteWork:
		w.Bool(s.Executable)
	case PackWork:
		s.Variant.Put(w)
		wire.Put(w, s.Roots, (*Link).Put)
		w.Bytes(s.Compress)
		s.Terms.Put(w)
	}
}

// Subject is the asset or file that the action is about.
func (s *Spec) Subject() string {
	return cmp.Or(s.About, strings.TrimPrefix(s.Outputs[0].Path, GeneratedPrefix))
}

// GetSpecHead reads what an action is called and its inputs, and no more.
func GetSpecHead(r *wire.Reader) *Spec {
	s := &Spec{Work: r.Byte(), Kind: r.Text(), Label: getLabel(r), Source: r.Text()}
	if s.About = s.Source; !r.Bool() {
		s.About = r.Text()
	}
	s.Inputs = wire.Get(r, (*File).Get)
	return s
}

// GetSpec reads what Put wrote.
func GetSpec(r *wire.Reader) *Spec {
	s := GetSpecHead(r)
	s.Outputs = wire.Get(r, (*work.Output).Get)
	s.Program, s.Data, s.Placement = r.Text(), r.Bytes(), getPlacement(r)
	switch s.Work {
	case CommandWork:
		s.Args, s.Env, s.Tools = r.Texts(), r.Texts(), wire.Get(r, (*Tool).Get)
		s.Network, s.NoCache, s.Timeout = r.Bool(), r.Bool(), time.Duration(r.Int64())
		s.Cooker, s.Install, s.Quiet = r.Text(), r.Text(), r.Bool()
		s.Batch, s.Log, s.Tolerated, s.Staged = r.Text(), r.Text(), r.Texts(), getStaging(r)
	case CookWork:
		s.Follows = r.Bool()
	case WriteWork:
		s.Executable = r.Bool()
	case PackWork:
		s.Variant, s.Roots, s.Compress = GetVariant(r), wire.Get(r, (*Link).Get), r.Bytes()
		s.Terms = terms.Get(r)
	}
	return s
}

// Placement is what a team's servers may do with an action. It is in no action's key.
type Placement struct {
	NoRemoteCache, NoRemoteExec bool
	Properties                  []string // NAME=VALUE, sorted
}

// Restrict takes a requirement or a tag, which may be about something else.
func (p *Placement) Restrict(name string) {
	p.NoRemoteCache = p.NoRemoteCache || name == "no-remote" || name == "no-remote-cache"
	p.NoRemoteExec = p.NoRemoteExec || name == "no-remote" || name == "no-remote-exec"
}

func putPlacement(w *wire.Writer, p Placement) {
	w.Bool(p.NoRemoteCache)
	w.Bool(p.NoRemoteExec)
	w.Texts(p.Properties)
}

func getPlacement(r *wire.Reader) Placement { return Placement{r.Bool(), r.Bool(), r.Texts()} }
