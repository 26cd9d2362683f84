package glsl

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/lazy"
)

// The limits of one flattened text.
const (
	MaxText    = 16 << 20
	maxWork    = 256 << 20 // bytes looked at, in branches that are not taken too
	maxDepth   = 10000
	maxReentry = 32 // of a file that is still open
)

// Flatten returns the first file, after a #define for each of defines, with every
// include in its place. For each file, includes maps a name after its opening " or <
// to an index; one that it lacks is missing.
//
// It takes the branches that it can be sure of. The others, such as one on an
// extension's macro, stay for the compiler. It expands no macro in the code.
func Flatten(files []File, includes []map[string]int, defines map[string]string) (File, error) {
	f := &flattener{files: files, includes: includes, macros: macros{}, entered: make([]int, len(files))}
	for _, name := range slices.Sorted(maps.Keys(defines)) {
		if err := f.line(Line{Text: "#define " + name + " " + defines[name]}); err != nil {
			return nil, err
		}
	}
	err := f.file(0)
	return f.out, err
}

type flattener struct {
	files    []File
	includes []map[string]int
	macros   macros
	out      File

	groups  []*group
	floor   int      // how many groups were open when the current file began
	unsure  []*group // those that the compiler decides
	chain   []Line   // the open includes
	entered []int    // by file

	size, work int
}

// group is an #if, to its #endif.
type group struct {
	opening Line
	live    bool // the current branch is kept
	done    bool // no later one is
	hadElse bool
	// before has, if the compiler decides, what each macro that a branch changes was
	// at the #if. Inside a branch the change is certain, which ends guarded cycles.
	before macros
}

func (f *flattener) live() bool { return len(f.groups) == 0 || f.groups[len(f.groups)-1].live }

func (f *flattener) emit(at Line, text string) {
	at.Text = text
	f.out = append(f.out, at)
	f.size += len(text) + 1
}

func (f *flattener) set(name string, m macro) {
	if len(f.unsure) > 0 {
		before := f.unsure[len(f.unsure)-1].before
		if _, noted := before[name]; !noted {
			before[name] = f.macros.lookup(name)
		}
	}
	f.macros[name] = m
}

func (f *flattener) file(index int) error {
	outer := f.floor
	f.floor = len(f.groups)
	f.entered[index]++
	for _, line := range f.files[index] {
		if f.work += len(line.Text) + 16; f.work > maxWork || f.size > MaxText {
			return line.problem("give the files that are included many times `#pragma once`", "the shader and its includes pass %d MiB", MaxText>>20)
		}
		if err := f.line(line); err != nil {
			return err
		}
	}
	if len(f.groups) > f.floor {
		return f.groups[len(f.groups)-1].opening.problem("close it in the same file", "this #if has no #endif")
	}
	f.entered[index]--
	f.floor = outer
	return nil
}

// ours matches the directives that the compiler need not see.
var ours = lazy.Regexp(`^# ?(line\b|pragma shader_stage\b|extension GL_(GOOGLE_include_directive|GOOGLE_cpp_style_line_directive|ARB_shading_language_include)\b)`)

func onceMacro(file int) string { return fmt.Sprintf("ABUILD_ONCE_%d", file) }

func (f *flattener) line(line Line) error {
	name, rest := line.directive()
	switch name {
	case "if":
		f.open(line, rest)
		return nil
	case "ifdef":
		f.open(line, "defined "+rest)
		return nil
	case "ifndef":
		f.open(line, "!defined "+rest)
		return nil
	case "elif", "else", "endif":
		return f.proceed(line, name, rest)
	}
	switch word := leadingWord(rest); {
	case !f.live(), name != "" && ours().MatchString(line.Text):
		return nil
	case name == "include":
		return f.include(line, rest)
	case name == "pragma" && word == "once":
		line.Text = "#define " + onceMacro(line.File)
		return f.line(line)
	case name == "define":
		f.set(word, macro{defined: true, function: strings.HasPrefix(rest[len(word):], "("), body: rest[len(word):]})
	case name == "undef":
		f.set(word, macro{})
	}
	f.emit(line, line.Text)
	return nil
}

func (f *flattener) open(line Line, condition string) {
	g := &group{opening: line, done: !f.live()}
	f.groups = append(f.groups, g)
	f.branch(g, line, condition)
}

func (f *flattener) branch(g *group, line Line, condition string) {
	if g.live = false; g.done {
		return
	}
	f.work += 64 * len(condition)
	if value, sure := f.macros.evaluate(condition); sure {
		g.live, g.done = value, value
		return
	}
	g.live, g.before = true, macros{}
	f.unsure = append(f.unsure, g)
	f.emit(line, "#if "+condition)
}

// proceed handles #elif, #else and #endif.
func (f *flattener) proceed(line Line, name, rest string) error {
	if len(f.groups) == f.floor {
		return line.problem("", "this #%s has no #if", name)
	}
	g := f.groups[len(f.groups)-1]
	if g.hadElse && name != "endif" {
		return line.problem("", "this #%s comes after an #else", name)
	}
	if name != "elif" {
		rest = ""
	}
	g.hadElse = name == "else"
	if g.before != nil {
		f.emit(line, "#"+name+" "+rest)
		f.work += 16 * len(g.before)
		maps.Copy(f.macros, g.before)
	}
	switch {
	case name == "endif":
		f.groups = f.groups[:len(f.groups)-1]
		if g.before != nil {
			f.unsure = f.unsure[:len(f.unsure)-1]
		}
		for changed := range g.before {
			f.set(changed, macro{unsure: true})
		}
	case g.before != nil:
	case name == "else":
		g.live, g.done = !g.done, true
	default:
		f.branch(g, line, rest)
	}
	return nil
}

func (f *flattener) include(line Line, rest string) error {
	include, ok := parseInclude(rest)
	index, found := f.includes[line.File][include.key()]
	switch {
	case !ok:
		return f.refuse(line, `write the name itself, as in #include "file.glsl", and choose between files with #if`,
			"an include needs a file's name in quotes or angle brackets, and cannot be named by a macro: #include "+rest)
	case !found:
		return f.refuse(line, "put it beside this file, spelt in the same case, or name its folder in include_dirs",
			"includes "+include.Name+", which does not exist")
	case f.macros[onceMacro(index)].defined:
		return nil
	case f.entered[index] >= maxReentry:
		loop := []string{include.Name}
		for i := len(f.chain) - 1; line.File != index; i-- {
			line = f.chain[i]
			_, rest := line.directive()
			outer, _ := parseInclude(rest)
			loop = append(loop, outer.Name)
		}
		slices.Reverse(loop)
		return line.problem("give one of these files `#pragma once`, or a guard", "cycle of includes: %s -> %s", include.Name, strings.Join(loop, " -> "))
	case len(f.chain) >= maxDepth:
		return line.problem("", "includes are nested more than %d deep", maxDepth)
	}
	f.open(line, "!defined "+onceMacro(index))
	f.chain = append(f.chain, line)
	if err := f.file(index); err != nil {
		return err
	}
	f.chain = f.chain[:len(f.chain)-1]
	return f.proceed(line, "endif", "")
}

// refuse fails now, or has the compiler fail if it takes this branch.
func (f *flattener) refuse(line Line, fix, text string) error {
	if len(f.unsure) == 0 {
		return line.problem(fix, "%s", text)
	}
	f.emit(line, `#error "`+strings.NewReplacer(`"`, "", `\`, "/").Replace(text)+`"`)
	return nil
}
