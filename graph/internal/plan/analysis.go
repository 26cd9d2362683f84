// Package plan is what rules come to, as plain data that the graph saves: the [Analysis]
// of a [Subject], with its assets and links, and the [Spec] of each action.
package plan

import (
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/wire"
)

// Analysis is the value of an analysis node. It is plain data, and holds no place
// in an ASSETS file, so that moving a target about in one changes nothing.
type Analysis struct {
	Kind       string // of the rule
	Files      []File // nil means those of the assets
	Executable []File // at most one
	Assets     []Asset
	// Gives is what naming the subject in a pak brings. If it is empty, that is what
	// the files give.
	Gives     []Link
	Named     []File // the outputs in its attributes that are not among the files
	Providers []byte
	Renamed   bool // it sets asset_name

	byPart map[string][]int // made by withPart, so only one goroutine may call that
}

// WithPart returns the indexes of the assets that a part's name can mean under a hint,
// in order.
func (a *Analysis) WithPart(part, hint string) []int {
	if a.byPart == nil {
		a.byPart = make(map[string][]int, len(a.Assets))
		for i := range a.Assets {
			a.byPart[a.Assets[i].Part] = append(a.byPart[a.Assets[i].Part], i)
		}
	}
	found := slices.Concat(a.byPart[part], a.byPart[part+"#"+hint])
	slices.Sort(found)
	return found
}

// NoPart is the error for a part that an analysis of whole lacks.
func (a *Analysis) NoPart(whole Subject, part string) error {
	parts := make([]string, len(a.Assets))
	var kin []string
	kind, _, _ := strings.Cut(part, "/")
	for i := range a.Assets {
		if parts[i] = a.Assets[i].Part; strings.HasPrefix(parts[i], kind+"/") {
			kin = append(kin, parts[i])
		}
	}
	m := diag.Errorf("", "%s has no part %s", whole, part)
	if shown := 12; len(kin) > shown {
		kin = append(kin[:shown], "and more")
	}
	if len(kin) > 0 {
		m.Text += "; it has " + strings.Join(kin, ", ")
	}
	return m.WithFix("`abuild pak ls` lists the parts of what is packed").Suggest(part, parts)
}

// Encode returns the node's value.
func (a *Analysis) Encode() []byte {
	w := make(wire.Writer, 0, 192)
	w.Text(a.Kind)
	for _, files := range [][]File{a.Files, a.Executable, a.Named} {
		wire.Put(&w, files, (*File).Put)
	}
	wire.Put(&w, a.Assets, (*Asset).put)
	wire.Put(&w, a.Gives, (*Link).Put)
	w.Bytes(a.Providers)
	w.Bool(a.Renamed)
	return w
}

// DefaultFiles are what building the subject puts in the workspace.
func (a *Analysis) DefaultFiles() []File {
	if a.Files != nil {
		return a.Files
	}
	var files []File
	for i := range a.Assets {
		files = append(files, a.Assets[i].File)
	}
	return files
}

// DecodeAnalysis reads what Encode gave.
func DecodeAnalysis(value []byte) *Analysis {
	r := wire.NewReader(value)
	return &Analysis{
		Kind: r.Text(), Files: wire.Get(r, (*File).Get), Executable: wire.Get(r, (*File).Get), Named: wire.Get(r, (*File).Get),
		Assets: wire.Get(r, (*Asset).get), Gives: wire.Get(r, (*Link).Get), Providers: r.Bytes(), Renamed: r.Bool(),
	}
}

// FilesOf returns by path the files that an encoded analysis can be asked for.
func FilesOf(value []byte) map[string]File {
	a, files := DecodeAnalysis(value), map[string]File{}
	for _, f := range slices.Backward(slices.Concat(a.Files, a.Named)) {
		files[f.Path] = f
	}
	return files
}

// SharesOf divides a target's analysis by source. Each share holds the one file's
// assets alone where it can, or a raw of many files would be copied for each of them.
func SharesOf(value []byte) map[string]*Analysis {
	a := DecodeAnalysis(value)
	divisible := !slices.ContainsFunc(a.Assets, func(x Asset) bool { return x.IsPart || len(x.References) > 0 })
	shares := map[string]*Analysis{}
	for _, l := range a.Gives {
		if l.Asset == 0 {
			continue
		}
		given := a.Assets[l.Asset-1]
		share := shares[given.Source]
		if share == nil {
			share = &Analysis{Kind: a.Kind, Renamed: a.Renamed}
			if shares[given.Source] = share; !divisible {
				share.Files, share.Assets = a.Files, a.Assets
			}
		}
		if divisible {
			share.Assets = append(share.Assets, given)
			l.Asset = len(share.Assets)
		}
		share.Gives = append(share.Gives, l)
	}
	return shares
}

// Record is the detail of an analysis node.
type Record struct {
	Actions []RecordedAction
	Inputs  []Subject // the targets and files that it was analysed from
}

// Encode returns the node's detail.
func (rec *Record) Encode() []byte {
	w := make(wire.Writer, 0, 96)
	wire.Put(&w, rec.Actions, func(a *RecordedAction, w *wire.Writer) {
		w.Text(a.Output)
		w.Digest(a.ID)
	})
	wire.Put(&w, rec.Inputs, (*Subject).Put)
	return w
}

// RecordedAction is one that the rule declared.
type RecordedAction struct {
	Output string // the first, without the package
	ID     memo.ID
}

// DecodeRecord reads what Encode gave.
func DecodeRecord(detail []byte) Record {
	r := wire.NewReader(detail)
	return Record{
		wire.Get(r, func(a *RecordedAction, r *wire.Reader) { *a = RecordedAction{r.Text(), r.Digest()} }),
		wire.Get(r, (*Subject).Get),
	}
}
