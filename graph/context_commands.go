package graph

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/starvalue"
)

// command gathers what ctx.actions.run or run_shell was given.
type command struct {
	*ruleContext
	spec   plan.Spec
	inputs []*fileValue
}

func (c *ruleContext) runCommand(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var program, outputs, inputs, tools, arguments sl.Value
	var env, requirements, tolerate, staged *sl.Dict
	var log *fileValue
	var shellEnv bool // Bazel's way to ask for a PATH. A command always has one, of its tools.
	cmd := &command{ruleContext: c, spec: plan.Spec{Work: plan.CommandWork, Kind: "Run"}}
	programParam := "executable"
	params := []any{
		"outputs", &outputs, programParam, &program, "inputs?", &inputs,
		"tools?", &tools, "arguments?", &arguments, "mnemonic??", &cmd.spec.Kind, "progress_message??", &cmd.spec.About,
		"env??", &env, "execution_requirements??", &requirements, "use_default_shell_env?", &shellEnv,
		"cooker??", &cmd.spec.Cooker, "if_missing??", &cmd.spec.Install, "quiet?", &cmd.spec.Quiet,
		"log??", &log, "tolerate??", &tolerate, "staged_as??", &staged,
	}
	if b.Name() == "run_shell" {
		programParam, cmd.spec.Kind, program = "command", "Shell", sl.String("")
		params[2] = "command??"
		params = append(params, "command_bat??", &cmd.spec.Batch)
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
	slices.SortStableFunc(cmd.spec.Tools, func(x, y plan.Tool) int { return strings.Compare(x.Name(), y.Name()) })
	cmd.spec.Tools = slices.CompactFunc(cmd.spec.Tools, func(x, y plan.Tool) bool { return x.Name() == y.Name() && y.Target == "" })
	return c.add(b, cmd.spec, cmd.inputs, outputs)
}

func (cmd *command) prepareCook() error {
	if cmd.spec.Cooker == "" {
		return nil
	}
	cooker, err := cmd.cookerNamed(cmd.spec.Cooker)
	if err == nil {
		cmd.spec.Data, err = cmd.prepare(cooker, []byte("{}"), cmd.platform.cooking)
	}
	return err
}

func (cmd *command) setLog(log *fileValue, outputs sl.Value) error {
	if log == nil {
		return nil
	}
	if files, err := fileList(outputs); err == nil && (log.IsDir || !slices.Contains(files, log)) {
		return diag.Errorf("", "%s is not a file among the outputs", log.Path).WithFix("declare it with declare_file, and list it there")
	}
	if cmd.spec.Log = log.Path; cmd.spec.Cooker != "" {
		return fmt.Errorf("a log cannot pass through a cooker")
	}
	return nil
}

func (cmd *command) tolerate(failures *sl.Dict) error {
	if failures == nil || failures.Len() == 0 {
		return nil
	}
	if cmd.spec.Log == "" {
		return diag.Errorf("", "nothing would tell of the failure").WithFix("give the command a log")
	}
	for key, value := range failures.Entries() {
		status, err := sl.AsInt32(key)
		text, isText := sl.AsString(value)
		if err != nil || status < 1 || !isText {
			return fmt.Errorf("got %s: %s, want an exit status above 0 and a string", key, value)
		}
		cmd.spec.Tolerated = append(cmd.spec.Tolerated, fmt.Sprint(status, "=", text))
	}
	slices.Sort(cmd.spec.Tolerated)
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
		return cmd.addTool(&programValue{Tool: plan.Tool{Program: string(v)}})
	case label.Label:
		s, err := cmd.resolve(cmd.t, v, cmd.label.Package, cmd.label)
		if err != nil {
			return "", err
		}
		target := sourceTarget(s.File)
		if cmd.record.Inputs = append(cmd.record.Inputs, s); s.IsTarget() {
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
		if v.Target != "" {
			cmd.spec.Tools = slices.Insert(cmd.spec.Tools, 0, v.Tool)
		} else {
			cmd.spec.Tools = append(cmd.spec.Tools, v.Tool)
		}
		return v.Name(), nil
	case *fileValue:
		cmd.inputs = append(cmd.inputs, v)
		return v.Path, nil
	case *starvalue.Depset:
		return "", cmd.addTools(v)
	}
	return "", fmt.Errorf("got %s, want string, File or Target", tool.Type())
}

func (cmd *command) setProgram(program sl.Value, isScript bool) error {
	text, isText := program.(sl.String)
	if isScript {
		if cmd.spec.Program = string(text); !isText || text == "" && cmd.spec.Batch == "" {
			return fmt.Errorf("got %s %s, want a script", program.Type(), program)
		}
		return nil
	}
	name := string(text)
	known := slices.ContainsFunc(cmd.inputs, func(f *fileValue) bool { return f.Path == name }) ||
		slices.ContainsFunc(cmd.spec.Tools, func(t plan.Tool) bool { return slices.Contains(t.Names(), name) })
	if !isText || !known {
		var err error
		if name, err = cmd.addTool(program); err != nil {
			return err
		} else if name == "" {
			return fmt.Errorf("%s gives no one file to run", program)
		}
	}
	cmd.spec.Args = []string{name}
	return nil
}

func (cmd *command) addArguments(arguments sl.Value) error {
	items, err := starvalue.Items(arguments)
	for i, item := range items {
		switch v := item.(type) {
		case sl.String:
			cmd.spec.Args = append(cmd.spec.Args, string(v))
		case *fileValue:
			cmd.spec.Args = append(cmd.spec.Args, v.Path)
		case *programValue:
			cmd.spec.Args = append(cmd.spec.Args, v.Name())
		case *argsValue:
			cmd.spec.Args = append(cmd.spec.Args, v.words...)
		default:
			return diag.Errorf("", "item %d: got %s, want string, File or Args", i, item.Type()).WithFix("use str()")
		}
	}
	return err
}

func (cmd *command) setEnvironment(env *sl.Dict) error {
	defer func() { slices.Sort(cmd.spec.Env) }()
	return starvalue.StringPairs(env, func(name, value string) error {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return fmt.Errorf("%q cannot name a variable", name)
		}
		cmd.spec.Env = append(cmd.spec.Env, name+"="+value)
		return nil
	})
}

var requirementNames = []string{"requires-network", "no-cache", "no-remote", "no-remote-exec", "no-remote-cache", "timeout"}

func (cmd *command) require(requirements *sl.Dict) error {
	return starvalue.StringPairs(requirements, func(name, value string) error {
		switch name {
		case "requires-network":
			cmd.spec.Network = true
		case "no-cache":
			cmd.spec.NoCache = true
		case "no-remote", "no-remote-exec", "no-remote-cache":
			cmd.spec.Restrict(name)
		case "block-network": // It is blocked unless it is required.
		case "local", "no-sandbox":
			return diag.Errorf("", "no command can leave the sandbox with %q", name).WithFix("declare what it reads, in inputs or a tool's dirs")
		case "timeout":
			seconds, err := strconv.ParseUint(value, 10, 31)
			if cmd.spec.Timeout = time.Duration(seconds) * time.Second; err != nil {
				return fmt.Errorf("timeout is %q, want whole seconds", value)
			}
		default:
			return diag.Errorf("", "no requirement %q", name).WithFix("there are %s", strings.Join(requirementNames, ", ")).Suggest(name, requirementNames)
		}
		return nil
	})
}
