package starlark

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	sl "go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
)

func errorf(format string, args ...any) *diag.Message { return diag.Errorf("", format, args...) }

// prefixed returns err as a message whose text starts with its subject.
func prefixed(subject string, err error) *diag.Message {
	if list, ok := errors.AsType[diag.List](err); ok {
		err = list[0]
	}
	m := diag.From(err)
	if m.File == "" {
		m.Text = subject + ": " + m.Text
	}
	return m
}

func at(p syntax.Position, text string) *diag.Message {
	return &diag.Message{File: p.Filename(), Line: int(p.Line), Column: int(p.Col), Text: text}
}

// explain turns the interpreter's errors into messages.
func explain(err error, file string, names sl.StringDict) error {
	if list, ok := errors.AsType[diag.List](err); ok {
		return list
	}
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	if unresolved, ok := errors.AsType[resolve.ErrorList](err); ok {
		m := at(unresolved[0].Pos, unresolved[0].Msg)
		if name, ok := strings.CutPrefix(m.Text, "undefined: "); ok && !strings.Contains(name, " ") {
			m = m.WithFix("load it from a .star file, or define it above").Suggest(name, append(names.Keys(), sl.Universe.Keys()...))
		}
		advise(m)
		return diag.List{m}
	}
	m := diag.From(err)
	if e, ok := errors.AsType[*sl.EvalError](err); ok {
		m.Text = strings.TrimPrefix(m.Text, "Starlark computation cancelled: ")
		addStack(m, e.CallStack)
		advise(m)
	}
	if m.File == "" {
		m.File = file
	}
	if m.File == "" {
		return m
	}
	return diag.List{m}
}

// addStack places a message in the innermost of the user's own frames, and lists
// the others. One that has a place is at the outermost frame already, or at a file
// that is no code.
func addStack(m *diag.Message, stack sl.CallStack) {
	if m.File != "" {
		if m.Line == 0 || len(stack) == 0 {
			return
		}
		stack = stack[1:]
	}
	for _, frame := range slices.Backward(stack) {
		switch file := frame.Pos.Filename(); {
		case file == "<builtin>" || strings.HasPrefix(file, label.BuiltinPackage+"/"):
		case m.File == "":
			m.File, m.Line, m.Column = file, int(frame.Pos.Line), int(frame.Pos.Col)
		case frame.Name == "<toplevel>":
			m.Notes = append(m.Notes, fmt.Sprintf("by way of %s", frame.Pos))
		default:
			m.Notes = append(m.Notes, fmt.Sprintf("by way of %s, in %s", frame.Pos, frame.Name))
		}
	}
}
