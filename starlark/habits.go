package starlark

import (
	"strings"

	"github.com/abuild/abuild/internal/diag"
)

// bazelAttrs are those of every Bazel rule that could change nothing here. A target
// may set them.
var bazelAttrs = []string{"deprecation", "features", "licenses", "testonly"}

// habits says what to write here in place of what Bazel or Python would take. Each
// is found by a piece of the error that it causes, and the first counts.
var habits = []struct{ symptom, fix string }{
	{"undefined: config_setting", `select needs none: it takes a platform's name, a tag, or "config:NAME"`},
	{"undefined: constraint_", "give a platform tags, and select on those"},
	{"undefined: package_group", `list the packages in visibility, as in "//levels:__subpackages__"`},
	{"undefined: sh_binary", `name the script itself in tools, as in ":convert.sh"`},
	{"undefined: py_binary", `put the script in srcs, and "python3" in tools`},
	{"undefined: OutputGroupInfo", "return a provider of your own"},
	{"undefined: aspect", "hand the data up in a provider"},
	{"undefined: macro", "a macro is a plain function that calls rules"},
	{"ctx has no .runfiles", "what a tool needs beside it goes in DefaultInfo's files"},
	{`DefaultInfo has no field "runfiles"`, "what a tool needs beside it goes in files"},
	{"ctx has no .var", "a build's own values are in ctx.platform.settings"},
	{"ctx has no .toolchains", "declare a tool target, and name it in an attribute"},
	{"ctx has no .expand_", "build the text from each File's path, and shell.quote"},
	{"actions has no .symlink", "outputs are never links: return the file itself, or copy it with ctx.actions.write and ctx.read"},
	{"Args has no .", "Args has add, add_all and add_joined; make a file of parameters with ctx.actions.write"},
	{`"ctx.file" struct has no`, "ctx.file has each attr.label that sets allow_single_file; ctx.files has the others"},
	{`"ctx.executable" struct has no`, "ctx.executable has each attr.label that sets executable = True"},
	{`"ctx.outputs" struct has no`, "ctx.outputs has each attr.output and attr.output_list; make any other with ctx.actions.declare_file"},
	{`rule: unexpected keyword argument "outputs"`, "make each with ctx.actions.declare_file, or take its name in an attr.output"},
	{"module has no .existing_rule", "a macro cannot see other targets: pass it their names"},
	{"called recursively", "use a loop over a list of what is left to do"},
}

func advise(m *diag.Message) {
	for _, h := range habits {
		if strings.Contains(m.Text, h.symptom) {
			m.Fix = h.fix
			return
		}
	}
}
