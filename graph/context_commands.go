package graph

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/starvalue"
)

// command gathers what ctx.actions.run or run_shell was given.
type command struct {
	*ruleContext
	spec   spec
	inputs []*fileValue
}

func (c *ruleContext) runCommand(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var program, outputs, inputs, tools, arguments sl.Value
	var env, requirements, tolerate, staged *sl.Dict
	var log *fileValue
	var shellEnv bool // Bazel's way to ask for a PATH. A command always has one, of its tools.
	cmd := &command{ruleContext: c, spec: spec{work: commandWork, kind: "Run"}}
	programParam := "executable"
	params := []any{
		"outputs", &outputs, programParam, &program, "inputs?", &inputs,
		"tools?", &tools, "arguments?", &arguments, "mnemonic??", &cmd.spec.kind, "progress_message??", &cmd.spec.about,
		"env??", &env, "execution_requirements??", &requirements, "use_default_shell_env?", &shellEnv,
		"cooker??", &cmd.spec.cooker, "if_missing??", &cmd.spec.install, "quiet?", &cmd.spec.quiet,
		"log??", &log, "tolerate??", &tolerate, "staged_as??", &staged,
	}
	if b.Name() == "run_shell" {
		programParam, cmd.spec.kind, program = "command", "Shell", sl.String("")
		params[2] = "command??"
		params = append(params, "command_bat??", &cmd.spec.batch)
	}
	if err := sl.UnpackArgs(b.Name(), args, kwargs, params...); err != nil {
		return nil, err
	}
	for _, step := range []struct {
		param string
		do    func() error
	}{
		{"inputs", func() (err error) {
			cmd.inputs, err = fileList(inputs)
			return err
		}},
		{"tools", func() error { return cmd.addTools(tools) }},
		{programParam, func() error { return cmd.setProgram(program, b.Name() == "run_shell") }},
		{"arguments", func() error { return cmd.addArguments(arguments) }},
		{"env", func() error { return cmd.setEnvironment(env) }},
		{"execution_requirements", func() error { return cmd.require(requirements) }},
		{"cooker", cmd.prepareCook},
		{"log", func() error { return cmd.setLog(log, outputs) }},
		{"tolerate", func() error { return cmd.tolerate(tolerate) }},
		{"staged_as", func() error { return cmd.stage(staged, outputs) }},
	} {
		if err := step.do(); err != nil {
			return nil, prefixedError(b.Name()+": "+step.param, err)
		}
	}
	slices.SortStableFunc(cmd.spec.tools, func(x, y toolSpec) int { return strings.Compare(x.name(), y.name()) })
	cmd.spec.tools = slices.CompactFunc(cmd.spec.tools, func(x, y toolSpec) bool { return x.name() == y.name() && y.target == "" })
	return c.add(b, cmd.spec, cmd.inputs, outputs)
}

// prefixedError names the subject of an error that is not in its final words.
func prefixedError(subject string, err error) error {
	if list, ok := placed(err, func(m *diag.Message) { m.Text = subject + ": " + m.Text }).(diag.List); ok && list[0].File == "" { //nolint:errorlint // placed does not wrap
		return list[0]
	}
	return err
}

func (cmd *command) prepareCook() error {
	if cmd.spec.cooker == "" {
		return nil
	}
	cooker, err := cmd.cookerNamed(cmd.spec.cooker)
	if err == nil {
		cmd.spec.data, err = cmd.prepare(cooker, []byte("{}"), cmd.platform.cooking)
	}
	return err
}

func (cmd *command) setLog(log *fileValue, outputs sl.Value) error {
	if log == nil {
		return nil
	}
	if files, err := fileList(outputs); err == nil && (log.isDir || !slices.Contains(files, log)) {
		return diag.Errorf("", "%s is not a file among the outputs", log.path).WithFix("declare it with declare_file, and list it there")
	}
	if cmd.spec.log = log.path; cmd.spec.cooker != "" {
		return fmt.Errorf("a log cannot pass through a cooker")
	}
	return nil
}

func (cmd *command) tolerate(failures *sl.Dict) error {
	if failures == nil || failures.Len() == 0 {
		return nil
	}
	if cmd.spec.log == "" {
		return diag.Errorf("", "nothing would tell of the failure").WithFix("give the command a log")
	}
	for key, value := range failures.Entries() {
		status, err := sl.AsInt32(key)
		text, isText := sl.AsString(value)
		if err != nil || status < 1 || !isText {
			return fmt.Errorf("got %s: %s, want an exit status above 0 and a string", key, value)
		}
		cmd.spec.tolerated = append(cmd.spec.tolerated, fmt.Sprint(status, "=", text))
	}
	slices.Sort(cmd.spec.tolerated)
	return nil
}

func (cmd *command) addTools(tools sl.Value) error {
	items, err := starvalue.Items(tools)
	for i := 0; i < len(items) && err == nil; i++ {
		_, err = cmd.addTool(items[i])
	}
	return err
}

// addTool declares a tool, and returns how the command runs it.
func (cmd *command) addTool(tool sl.Value) (string, error) {
	switch v := tool.(type) {
	case sl.String:
		if l, isLabel := cmd.asLabel(string(v)); isLabel || strings.HasPrefix(string(v), "//") {
			return cmd.addTool(l)
		}
		if v == "" {
			return "", fmt.Errorf("a program's name is empty")
		}
		return cmd.addTool(&programValue{toolSpec: toolSpec{program: string(v)}})
	case label.Label:
		s, err := cmd.resolve(cmd.t, v, cmd.label.Package, cmd.label)
		if err != nil {
			return "", err
		}
		target := sourceTarget(s.file)
		if cmd.record.inputs = append(cmd.record.inputs, s); s.isTarget() {
			target.subject = s
			if target.analysis, err = cmd.analyse(cmd.t, cmd.variant, s); err != nil {
				return "", err
			}
		}
		return cmd.addTool(target)
	case *targetValue:
		for _, f := range v.files() {
			cmd.inputs = append(cmd.inputs, f.(*fileValue))
		}
		if executable := v.executable(); executable != nil {
			return cmd.addTool(executable)
		}
		return "", nil
	case *programValue:
		// One that a tool target describes takes the place of its bare name.
		if v.target != "" {
			cmd.spec.tools = slices.Insert(cmd.spec.tools, 0, v.toolSpec)
		} else {
			cmd.spec.tools = append(cmd.spec.tools, v.toolSpec)
		}
		return v.name(), nil
	case *fileValue:
		cmd.inputs = append(cmd.inputs, v)
		return v.path, nil
	case *starvalue.Depset:
		return "", cmd.addTools(v)
	}
	return "", fmt.Errorf("got %s, want string, File or Target", tool.Type())
}

func (cmd *command) setProgram(program sl.Value, isScript bool) error {
	text, isText := program.(sl.String)
	if isScript {
		if cmd.spec.program = string(text); !isText || text == "" && cmd.spec.batch == "" {
			return fmt.Errorf("got %s %s, want a script", program.Type(), program)
		}
		return nil
	}
	name := string(text)
	known := slices.ContainsFunc(cmd.inputs, func(f *fileValue) bool { return f.path == name }) ||
		slices.ContainsFunc(cmd.spec.tools, func(t toolSpec) bool { return slices.Contains(t.names(), name) })
	if !isText || !known {
		var err error
		if name, err = cmd.addTool(program); err != nil {
			return err
		} else if name == "" {
			return fmt.Errorf("%s gives no one file to run", program)
		}
	}
	cmd.spec.args = []string{name}
	return nil
}

func (cmd *command) addArguments(arguments sl.Value) error {
	items, err := starvalue.Items(arguments)
	for i, item := range items {
		switch v := item.(type) {
		case sl.String:
			cmd.spec.args = append(cmd.spec.args, string(v))
		case *fileValue:
			cmd.spec.args = append(cmd.spec.args, v.path)
		case *programValue:
			cmd.spec.args = append(cmd.spec.args, v.name())
		case *argsValue:
			cmd.spec.args = append(cmd.spec.args, v.words...)
		default:
			return diag.Errorf("", "item %d: got %s, want string, File or Args", i, item.Type()).WithFix("use str()")
		}
	}
	return err
}

func stringPairs(d *sl.Dict, visit func(key, value string) error) error {
	if d == nil {
		return nil
	}
	for key, value := range d.Entries() {
		pair, err := starvalue.Strings(sl.Tuple{key, value})
		if err != nil {
			return fmt.Errorf("got %s: %s, want two strings", key, value)
		}
		if err := visit(pair[0], pair[1]); err != nil {
			return err
		}
	}
	return nil
}

func (cmd *command) setEnvironment(env *sl.Dict) error {
	defer func() { slices.Sort(cmd.spec.env) }()
	return stringPairs(env, func(name, value string) error {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return fmt.Errorf("%q cannot name a variable", name)
		}
		cmd.spec.env = append(cmd.spec.env, name+"="+value)
		return nil
	})
}

var requirementNames = []string{"requires-network", "no-cache", "no-remote", "no-remote-exec", "no-remote-cache", "timeout"}

func (cmd *command) require(requirements *sl.Dict) error {
	return stringPairs(requirements, func(name, value string) error {
		switch name {
		case "requires-network":
			cmd.spec.network = true
		case "no-cache":
			cmd.spec.noCache = true
		case "no-remote", "no-remote-exec", "no-remote-cache":
			cmd.spec.restrict(name)
		case "block-network": // It is blocked unless it is required.
		case "local", "no-sandbox":
			return diag.Errorf("", "no command can leave the sandbox with %q", name).WithFix("declare what it reads, in inputs or a tool's dirs")
		case "timeout":
			seconds, err := strconv.ParseUint(value, 10, 31)
			if cmd.spec.timeout = time.Duration(seconds) * time.Second; err != nil {
				return fmt.Errorf("timeout is %q, want whole seconds", value)
			}
		default:
			return diag.Errorf("", "no requirement %q", name).WithFix("there are %s", strings.Join(requirementNames, ", ")).Suggest(name, requirementNames)
		}
		return nil
	})
}
