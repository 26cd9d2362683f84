package move

import (
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/starfile"
)

// script is an ASSETS or .star file. buildtools finds what is to change, and the
// document changes that alone.
type script struct {
	*document
	*starfile.Tree
	pkg       string // that its relative labels are in
	isPackage bool
	loads     []*build.LoadStmt
	loaded    map[string]bool // the names of the loads that have been added
}

func (s *script) at(p build.Position) int { return s.offset(p.Line, p.LineRune) }

func (s *script) span(e build.Expr) (start, end int) {
	from, to := e.Span()
	return s.at(from), s.at(to)
}

// literal returns where a string is, or false if that is not sure: a tree has other
// columns in the rare line that buildtools reads in disguise.
func (s *script) literal(e *build.StringExpr) (start, end int, ok bool) {
	written := s.Written(e)
	start = s.at(e.Start)
	if !strings.HasPrefix(s.text[start:], written) {
		line, _, _ := strings.Cut(s.text[s.offset(e.Start.Line, 1):], "\n")
		if strings.Count(line, written) != 1 {
			return 0, 0, false
		}
		start = s.offset(e.Start.Line, 1) + strings.Index(line, written)
	}
	return start, start + len(written), true
}

func callee(c *build.CallExpr) string {
	switch x := c.X.(type) {
	case *build.Ident:
		return x.Name
	case *build.DotExpr:
		if module, ok := x.X.(*build.Ident); ok && module.Name != "native" {
			return module.Name + "." + x.Name
		}
		return x.Name
	}
	return ""
}

func keywordOf(e build.Expr) string {
	if a, ok := e.(*build.AssignExpr); ok {
		if name, ok := a.LHS.(*build.Ident); ok {
			return name.Name
		}
	}
	return ""
}

// argument returns the value of an argument that may be given at an index, or nil.
func argument(c *build.CallExpr, keyword string, index int) build.Expr {
	for i, arg := range c.List {
		if keywordOf(arg) == keyword {
			return arg.(*build.AssignExpr).RHS
		} else if i == index && keywordOf(arg) == "" {
			return arg
		}
	}
	return nil
}

func (s *script) stringArgument(c *build.CallExpr, keyword string) string {
	if e, ok := argument(c, keyword, -1).(*build.StringExpr); ok {
		return s.Text(e)
	}
	return ""
}

// calls returns the statements that call a function.
func (s *script) calls(name string) (all []*build.CallExpr) {
	for _, stmt := range s.Stmt {
		if c, ok := stmt.(*build.CallExpr); ok && callee(c) == name {
			all = append(all, c)
		}
	}
	return all
}

// declaration returns the statement that declares a target, unless a macro or a loop does.
func (s *script) declaration(t *declared.Target) *build.CallExpr {
	i, found := slices.BinarySearchFunc(s.Stmt, t.Line, func(stmt build.Expr, line int) int {
		start, _ := stmt.Span()
		return start.Line - line
	})
	if found {
		if c, ok := s.Stmt[i].(*build.CallExpr); ok && s.stringArgument(c, "name") == t.Name {
			if callee(c) == t.Kind {
				return c
			} else if _, original := s.loadOf(callee(c)); original == t.Kind {
				return c
			}
		}
	}
	return nil
}

// loadOf returns the load that binds a name, and the name in the file that it loads.
func (s *script) loadOf(name string) (*build.LoadStmt, string) {
	for _, load := range s.loads {
		if i := slices.IndexFunc(load.To, func(id *build.Ident) bool { return id.Name == name }); i >= 0 {
			return load, load.From[i].Name
		}
	}
	return nil, ""
}

// appendTo adds items to a list or a call, each on a line of its own if the last has one.
func (s *script) appendTo(items []build.Expr, closing build.Position, more ...string) *edit {
	start, end := s.span(items[len(items)-1])
	first, _ := items[len(items)-1].Span()
	indent, rest := s.text[s.offset(first.Line, 1):start], s.text[end:s.at(closing)]
	if strings.TrimSpace(indent) != "" || !strings.HasPrefix(rest, ",") || !strings.Contains(rest, "\n") {
		return s.replace(end, end, ", "+strings.Join(more, ", "))
	}
	end += strings.IndexByte(rest, '\n') // past any comment
	return s.replace(end, end, "\n"+indent+strings.Join(more, ",\n"+indent)+",")
}

// hasComment errs on the side of yes, for a # in a string.
func (s *script) hasComment(start, end int) bool { return strings.Contains(s.text[start:end], "#") }

// dropItems takes items out of a list. It leaves one item at least, and any that has a comment.
func (s *script) dropItems(items, unwanted []build.Expr) {
	kept := slices.IndexFunc(items, func(item build.Expr) bool { return !slices.Contains(unwanted, item) })
	for i, item := range items {
		if kept < 0 || !slices.Contains(unwanted, item) {
			continue
		}
		start, end := s.span(item)
		if i < kept {
			end, _ = s.span(items[i+1])
		} else {
			_, start = s.span(items[i-1])
		}
		rest, _, _ := strings.Cut(s.text[end:], "\n")
		if len(item.Comment().Before) == 0 && !s.hasComment(start, end+len(rest)) {
			s.edits = slices.DeleteFunc(s.edits, func(e *edit) bool { return e.start >= start && e.end <= end && e.start < e.end })
			s.replace(start, end, "")
		}
	}
}

// appendStatement adds one at the end, after an empty line.
func (s *script) appendStatement(text string) *edit {
	if s.text != "" || len(s.edits) > 0 {
		text = "\n" + text
	}
	if last := len(s.text); last > 0 && s.text[last-1] != '\n' {
		return s.replace(last, last, "\n"+text)
	}
	return s.replace(len(s.text), len(s.text), text+"\n")
}

// prependLoad adds a load before the first statement that is no comment or doc string.
func (s *script) prependLoad(text string) *edit {
	for _, stmt := range s.Stmt {
		switch stmt.(type) {
		case *build.CommentBlock, *build.StringExpr:
		case *build.LoadStmt:
			at, _ := s.withComments(stmt)
			return s.replace(at, at, text+"\n")
		default:
			at, _ := s.withComments(stmt)
			return s.replace(at, at, text+"\n\n")
		}
	}
	return s.appendStatement(text)
}

// withComments returns the lines of a statement and of the comments just above it,
// without the last line's end.
func (s *script) withComments(stmt build.Expr) (start, end int) {
	from, to := stmt.Span()
	if before := stmt.Comment().Before; len(before) > 0 {
		from = before[0].Start
	}
	end = s.at(to)
	if rest, _, _ := strings.Cut(s.text[end:], "\n"); strings.TrimSpace(rest) == "" || strings.TrimSpace(rest)[0] == '#' {
		end += len(rest)
	}
	return s.at(from), end
}

// script returns the ASSETS or .star file that is at a path before the move.
func (p *planner) script(name string) (*script, error) {
	if s := p.scripts[name]; s != nil {
		return s, nil
	}
	d, err := p.document(name, false)
	if err != nil {
		return nil, err
	}
	return p.parse(d)
}

func (p *planner) parse(d *document) (*script, error) {
	tree, err := starfile.Open(d.name, d.saved)
	if err != nil {
		return nil, err
	}
	s := &script{document: d, Tree: tree, pkg: p.before.owner(d.name), isPackage: layout.IsPackageFile(d.name), loaded: map[string]bool{}}
	for _, stmt := range s.Stmt {
		if load, ok := stmt.(*build.LoadStmt); ok {
			s.loads = append(s.loads, load)
		}
	}
	p.scripts[d.name] = s
	return s, nil
}

// scriptAfter returns the ASSETS file that a package will have. Only the root can be
// a package without one, and then it is made.
func (p *planner) scriptAfter(pkg string) (*script, error) {
	if file := p.after.packageFile(pkg); file != "" {
		return p.script(p.after.was.apply(file))
	}
	d := newDocument("ASSETS", nil, false)
	if slices.ContainsFunc(p.after.entries(""), func(e layout.Entry) bool { return strings.EqualFold(e.Name, d.name) }) {
		d.name += ".star"
	}
	p.documents[d.name] = d
	p.after.add(d.name, layout.File)
	p.after.forget("")
	return p.parse(d)
}
