package actions

import (
	"bytes"

	"github.com/abuild/abuild/actions/internal/cache"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
	"github.com/abuild/abuild/sandbox"
)

// Fingerprint is an action's key, followed by a name and a short hash for each
// thing that went into it.
type Fingerprint []byte

// The kinds of thing in a fingerprint.
const (
	inputPart byte = iota
	toolPart
	commandPart
	optionsPart
	codePart
	sandboxPart
	outputsPart
)

var partChanges = [...]string{
	commandPart: "the command changed", optionsPart: "the attributes changed", codePart: "abuild changed",
	sandboxPart: "the sandbox setting changed", outputsPart: "the outputs changed",
}

const shortHash = 6

// commandScheme changes when the same command could give other bytes, as with a
// new fixed environment. Commands' results otherwise outlive abuild's version.
const commandScheme = "command 1"

// printer feeds one walk over an action to both the key and the parts, so that
// the two cannot drift.
type printer struct{ all, parts, content wire.Writer }

// add takes what has been written to content.
func (p *printer) add(kind byte, name string) {
	p.all.Byte(kind)
	p.all.Bytes(p.content)
	sum := digest.Of(p.content)
	p.parts.Byte(kind)
	p.parts.Text(name)
	p.parts = append(p.parts, sum[:shortHash]...)
	p.content = p.content[:0]
}

// Fingerprint covers all that can change an action's outputs. It leaves out where
// the workspace and the tools are, and for a cook the paths of its files.
func (r *Runner) Fingerprint(a *work.Action) Fingerprint {
	p := r.walk(a, r.Sandbox)
	key := digest.Of(p.all)
	copy(p.parts, key[:])
	return Fingerprint(p.parts)
}

func (r *Runner) walk(a *work.Action, mode sandbox.Mode) *printer {
	p := &printer{parts: make([]byte, len(cache.Key{}), 128), all: make([]byte, 0, 512), content: make([]byte, 0, 256)}
	w := &p.content
	for i := range a.Inputs {
		in := &a.Inputs[i]
		w.Digest(in.Digest)
		if a.Cook == nil || a.Command != nil {
			w.Text(in.Path)
		}
		if a.Command != nil {
			w.Bool(in.Executable)
			w.Bool(in.EmptyDir)
		}
		p.add(inputPart, in.Path)
	}
	if a.Command != nil {
		for _, tool := range a.Command.Tools {
			w.Text(tool.Found.Name)
			w.Digest(tool.Digest)
			p.add(toolPart, tool.Found.Name)
		}
		w.Text(commandScheme)
		w.Text(a.Command.Script)
		w.Texts(a.Command.Args)
		w.Texts(a.Command.Env)
		w.Bool(a.Command.Network)
		w.Bool(a.Command.Batch)
		w.Text(a.Command.Log)
		w.Texts(a.Command.Tolerated)
		p.add(commandPart, "")
		// What ran with a weaker sandbox may have read what a stronger one hides.
		w.Int(int(mode))
		p.add(sandboxPart, "")
	}
	if a.Cook != nil {
		w.Text(a.Cook.Cooker)
		w.Bytes(a.Cook.Options)
		p.add(optionsPart, "")
	}
	if a.Inline != nil {
		w.Bytes(a.Inline.Recipe)
		p.add(commandPart, "inline")
	}
	if a.Command == nil || a.Cook != nil {
		w.Digest(r.Identity())
		p.add(codePart, "")
	}
	for _, out := range a.Outputs {
		if w.Bool(out.Dir); a.Command != nil {
			w.Text(out.Path)
		}
	}
	p.add(outputsPart, "")
	return p
}

func (f Fingerprint) key() cache.Key { return cache.Key(f) }

// SameKey reports whether two fingerprints, of which old may be empty, have one key.
func (f Fingerprint) SameKey(old Fingerprint) bool { return len(old) > 0 && f.key() == old.key() }

type part struct {
	kind byte
	name string
}

func (f Fingerprint) parts(yield func(part, []byte) bool) {
	for rest := f[len(cache.Key{}):]; len(rest) > 0; {
		r := wire.NewReader(rest)
		p := part{r.Byte(), r.Text()}
		if !yield(p, r.Rest()[:shortHash]) {
			return
		}
		rest = r.Rest()[shortHash:]
	}
}

func (p part) describe(how string) work.Change {
	switch {
	case p.kind == inputPart:
		return work.Change{Text: p.name + " " + how, Input: p.name}
	case p.kind == toolPart:
		return work.Change{Text: "tool " + p.name + " " + how}
	case p.kind == optionsPart || p.name == "inline":
		return work.Change{Text: partChanges[optionsPart], Options: true}
	}
	return work.Change{Text: partChanges[p.kind]}
}

// Changes returns at least one thing that differs from a fingerprint with another key.
func (f Fingerprint) Changes(old Fingerprint) work.Changes {
	before := map[part][]byte{}
	for p, sum := range old.parts {
		before[p] = sum
	}
	var changes, later work.Changes
	seen := map[part]bool{}
	for p, sum := range f.parts {
		was, existed := before[p]
		switch {
		case seen[p]:
		case !existed:
			changes = append(changes, p.describe("was added"))
		case bytes.Equal(was, sum):
		case p.kind <= toolPart:
			changes = append(changes, p.describe("changed"))
		default:
			later = append(later, p.describe(""))
		}
		seen[p] = true
	}
	for p := range old.parts {
		if !seen[p] {
			changes, seen[p] = append(changes, p.describe("was removed")), true
		}
	}
	// A new input changes the command that names it, which is no news.
	if len(changes) == 0 {
		changes = later
	}
	if len(changes) == 0 {
		return work.Changes{{Text: "the order of the inputs changed"}}
	}
	return changes
}
