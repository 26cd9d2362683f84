package move

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/label"
)

// site is where a string stands in a script.
type site struct {
	call    *build.CallExpr // the innermost but select, or nil
	keyword string          // of that call's argument, or else the variable that is assigned
	index   int             // of that argument
	// direct says that the string reaches the argument as it is, in lists, dicts and selects.
	direct             bool
	isKey, isCondition bool
	isLoad             bool
}

func siteOf(e build.Expr, stack []build.Expr) (s site) {
	s.direct = true
	for i, parent := range slices.Backward(stack) {
		switch parent := parent.(type) {
		case *build.LoadStmt:
			s.isLoad = true
		case *build.CallExpr:
			if callee(parent) != "select" && e != parent.X {
				s.call, s.keyword, s.index = parent, keywordOf(e), slices.Index(parent.List, e)
				return s
			}
		case *build.AssignExpr:
			s.keyword = keywordOf(parent)
		case *build.KeyValueExpr:
			if parent.Key == e {
				call, ok := stack[max(i-2, 0)].(*build.CallExpr)
				s.isCondition = ok && callee(call) == "select"
				s.isKey = !s.isCondition
			}
		case *build.BinaryExpr:
			_, isString := e.(*build.StringExpr)
			s.direct = s.direct && !isString && (parent.Op == "+" || parent.Op == "|")
		case *build.ListExpr, *build.TupleExpr, *build.DictExpr, *build.ParenExpr:
		default:
			s.direct = false
		}
		e = parent
	}
	return s
}

// respeller respells the strings of a script for the package that they will be in.
type respeller struct {
	*planner
	*script
	to    string
	rules map[*build.CallExpr]*declared.Rule
	// isReference says that a label is wanted for its asset, and not for its bytes.
	isReference bool
}

// literalEdits returns the edits that the strings below some nodes need.
func (p *planner) literalEdits(s *script, to string, tops ...build.Expr) (edits []*edit) {
	r := respeller{planner: p, script: s, to: to, rules: p.rulesIn(s)}
	for _, top := range tops {
		build.Walk(top, func(e build.Expr, stack []build.Expr) {
			literal, ok := e.(*build.StringExpr)
			if !ok || isDocString(stack) {
				return
			}
			at := siteOf(e, stack)
			text, sure := r.respelt(s.Text(literal), at)
			if start, end, ok := s.literal(literal); ok && text != s.Text(literal) {
				e := &edit{start: start, end: end, text: requote(s.text[start:end], text)}
				if !sure {
					e.off, e.trial = true, at.group()
				}
				edits = append(edits, e)
			}
		})
	}
	return edits
}

func isDocString(stack []build.Expr) bool {
	if len(stack) == 0 {
		return true
	}
	_, inFunction := stack[len(stack)-1].(*build.DefStmt)
	return inFunction
}

func (s site) group() string {
	switch {
	case s.call == nil:
		return s.keyword + "="
	case s.keyword == "":
		return fmt.Sprint(callee(s.call), "(", s.index)
	}
	return callee(s.call) + "(" + s.keyword
}

// rulesIn returns the rule of each statement that declares a target or defaults, where that is sure.
func (p *planner) rulesIn(s *script) map[*build.CallExpr]*declared.Rule {
	rules := map[*build.CallExpr]*declared.Rule{}
	if !s.isPackage {
		return rules
	}
	targets := p.before.pkg(s.pkg).Targets
	for i := range targets {
		if call := s.declaration(&targets[i]); call != nil {
			rules[call] = p.before.rule(targets[i].Rule)
		}
	}
	for i, d := range p.before.pkg(s.pkg).Defaults {
		if call := p.defaultsCall(s, i); call != nil {
			rules[call] = p.before.rule(d.Rule)
		}
	}
	return rules
}

// respelt returns what a string must become, and whether its place leaves no doubt of that.
func (r respeller) respelt(text string, at site) (string, bool) {
	name, rule := "", r.rules[at.call]
	if at.call != nil {
		name = callee(at.call)
	}
	switch {
	case at.isLoad:
		return r.module(text), true
	case at.isCondition:
		return r.explicitLabel(text), true
	case strings.Contains(text, "$(location") || strings.Contains(text, "$(execpath"):
		return r.command(text), true
	case at.keyword == "doc" || at.keyword == "asset_name" || at.keyword == "tags" || name == "print" || name == "fail":
		return text, true
	case name == "Label" || strings.HasPrefix(name, "attr.") && strings.Contains(name, "label") && at.keyword == "default":
		return r.label(text, label.Label{}), true
	case !at.direct:
	case name == "glob" || name == "defaults" && (at.keyword == "match" || at.keyword == "" && at.index == 1):
		return r.pattern(text, name == "glob"), r.isPackage
	case at.keyword == "visibility" || at.keyword == "default_visibility":
		return r.explicitLabel(text), true
	case rule == nil || isBuiltin(rule.ID):
		if respell := r.special(at.keyword); respell != nil && (r.isPackage || at.keyword == "rename" || strings.HasPrefix(text, "//")) {
			return respell(text), true
		}
	}
	if rule != nil && at.direct {
		return r.attribute(text, rule, at), true
	}
	// A variable, or an argument of a macro.
	if other := r.label(text, label.Label{}); other != text {
		return other, at.direct && strings.HasPrefix(text, "//")
	} else if rest, ok := strings.CutPrefix(text, "//"); ok && !r.isPackage && at.direct && r.before.isFile(rest) {
		return "//" + r.moves.apply(rest), true
	}
	return r.computed(text), false
}

// special returns how to respell the attributes of built-in rules that hold paths as
// plain strings, or nil.
func (r respeller) special(attr string) func(string) string {
	switch attr {
	case "forbid":
		return r.ban
	case "rename":
		return r.prefix
	case "include_dirs":
		return r.folder
	}
	return nil
}

func (r respeller) attribute(text string, rule *declared.Rule, at site) string {
	switch a := rule.Attr(at.keyword); {
	case a == nil:
		return text
	case a.Item == declared.Tool || isKind(rule, "platform"): // Its base and its settings may be labels.
		return r.explicitLabel(text)
	case a.Item < declared.Dependency || at.isKey != (a.Type == "label_keyed_string_dict"):
		return text
	case a.Item == declared.Reference:
		r.isReference = true
	}
	return r.label(text, label.Label{Package: r.pkg, Name: r.stringArgument(at.call, "name")})
}
