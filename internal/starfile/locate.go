package starfile

import (
	"strings"

	"go.starlark.net/syntax"

	"github.com/abuild/abuild/internal/textfile"
)

// Locate returns the best place for an error about a call, given that of its
// opening bracket: the line of the string text in the argument attr, or else that
// argument, or else the start of the call.
func Locate(source []byte, line, column int, attr, text string) (int, int) {
	file, err := Parse("", textfile.Decode(source))
	if err != nil {
		return line, column
	}
	best := syntax.MakePosition(nil, int32(line), int32(column))
	syntax.Walk(file, func(n syntax.Node) bool {
		call, ok := n.(*syntax.CallExpr)
		if !ok || int(call.Lparen.Line) != line || int(call.Lparen.Col) != column {
			return true
		}
		best = syntax.Start(call)
		for _, arg := range call.Args {
			if pair, ok := arg.(*syntax.BinaryExpr); ok && pair.Op == syntax.EQ && pair.X.(*syntax.Ident).Name == attr {
				best = findString(pair, text)
			}
		}
		return false
	})
	return int(best.Line), int(best.Col)
}

func findString(arg *syntax.BinaryExpr, text string) syntax.Position {
	start := syntax.Start(arg)
	best, found := start, text == ""
	syntax.Walk(arg.Y, func(n syntax.Node) bool {
		if literal, ok := n.(*syntax.Literal); ok && !found {
			s, _ := literal.Value.(string)
			if found = s == text || textfile.Slashed(s) == text || strings.HasSuffix(s, ":"+text); found && literal.TokenPos.Line != start.Line {
				best = literal.TokenPos
			}
		}
		return !found
	})
	return best
}
