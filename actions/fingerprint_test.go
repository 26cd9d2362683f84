package actions

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/internal/work"
)

// keyed says, for each field that an Action or Options holds, in the keys of which
// kinds of action it is. Adding a field means deciding that here.
var keyed = map[string]string{
	"Action.Inputs.Path":            "command inline", // A cooker sees no path.
	"Action.Inputs.Blob.Digest":     "command cook inline",
	"Action.Inputs.Blob.Size":       "", // The digest decides it.
	"Action.Inputs.Blob.Executable": "command",
	"Action.Inputs.EmptyDir":        "command",
	"Action.Outputs.Path":           "command",
	"Action.Outputs.Dir":            "command cook inline",
	"Action.NoCache":                "", // Such an action has no use for its key.
	"Action.NoRemoteCache":          "",
	"Action.NoRemoteExec":           "", "Action.Properties": "", // They choose where the same tools run.
	"Action.Timeout": "", // It can only turn a result into a failure.

	"Action.Command.Script":           "command",
	"Action.Command.Batch":            "command",
	"Action.Command.Log":              "command",
	"Action.Command.Tolerated":        "command",
	"Action.Command.Args":             "command",
	"Action.Command.Env":              "command",
	"Action.Command.Network":          "command",
	"Action.Command.Tools.Digest":     "command",
	"Action.Command.Tools.Found.Name": "command",
	// Where a tool is differs between machines. What is there is in its digest.
	"Action.Command.Tools.Found.Program": "",
	"Action.Command.Tools.Found.Files":   "",
	"Action.Command.Tools.Found.Dirs":    "",
	"Action.Command.Tools.Files":         "",

	"Action.Cook.Cooker":   "cook",
	"Action.Cook.Options":  "cook",
	"Action.Inline.Recipe": "inline",
	"Action.Inline.Fits":   "",
	"Action.Inline.Make":   "", // The recipe and Identity stand for it.

	"Options.Sandbox":   "command",
	"Options.Identity":  "cook inline",
	"Options.Cookers":   "", // Identity stands for them.
	"Options.Workspace": "", "Options.CacheDir": "", "Options.CacheSize": "",
	"Options.Varied": "", // It has a cache of its own.
	"Options.Remote": "", "Options.Jobs": "", "Options.Memory": "", "Options.Timeout": "",
}

func sampleAction(kind string) *work.Action {
	a := &work.Action{Inputs: []work.Input{{Path: "a.png"}}, Outputs: []work.Output{{Path: "out/a"}}}
	switch kind {
	case "command":
		a.Command = &work.Command{Tools: []work.Tool{{Found: &program.Tool{Name: "cc"}}}}
	case "command cook":
		a.Command, a.Cook = sampleAction("command").Command, &work.Cook{}
	case "cook":
		a.Cook = &work.Cook{}
	default:
		a.Inline = &work.Inline{}
	}
	return a
}

func sampleRunner() *Runner {
	return &Runner{Options: Options{Identity: func() digest.Digest { return digest.Digest{} }}}
}

// eachField visits the fields below v that hold no others.
func eachField(t *testing.T, name string, v reflect.Value, visit func(name string, v reflect.Value)) {
	switch kind := v.Kind(); {
	case name == "Options.Remote":
		visit(name, v.FieldByName("CacheID"))
	case name == "Action.Command.Tools.Files":
		visit(name, v)
	case kind == reflect.Pointer && !v.IsNil():
		eachField(t, name, v.Elem(), visit)
	case kind == reflect.Pointer && strings.Contains("Action.Command Action.Cook Action.Inline", name):
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Struct && v.Len() > 0:
		eachField(t, name, v.Index(0), visit)
	case kind == reflect.Struct:
		for i := range v.NumField() {
			eachField(t, name+"."+v.Type().Field(i).Name, v.Field(i), visit)
		}
	case kind == reflect.Pointer, kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Struct:
		t.Errorf("%s is new: give it a value in sampleAction, and decide in keyed whether its fields are in the key", name)
	default:
		visit(name, v)
	}
}

func alter(v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(!v.Bool())
	case reflect.String:
		v.SetString(v.String() + "x")
	case reflect.Array:
		v.Index(v.Len() - 1).SetUint(1)
	case reflect.Slice:
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
	case reflect.Func:
		if identity, ok := v.Addr().Interface().(*func() digest.Digest); ok {
			*identity = func() digest.Digest { return digest.Digest{1} }
		}
	default:
		v.SetInt(v.Int() + 1)
	}
}

func TestEveryFieldIsInTheKeyOrLeftOutOnPurpose(t *testing.T) {
	seen := map[string]bool{}
	for _, kind := range []string{"command", "cook", "command cook", "inline"} {
		r, a := sampleRunner(), sampleAction(kind)
		check := func(name string, v reflect.Value) {
			kinds, decided := keyed[name]
			if seen[name] = true; !decided {
				t.Errorf("%s is new: decide whether Fingerprint covers it, and say so in keyed", name)
				return
			}
			before := r.Fingerprint(a)
			alter(v)
			// A command with a cooker has all that either has.
			want := slices.ContainsFunc(strings.Fields(kind), func(part string) bool { return strings.Contains(kinds, part) })
			if got := !r.Fingerprint(a).SameKey(before); got != want {
				t.Errorf("%s is in the key of a %s: %v, want %v", name, kind, got, want)
			}
		}
		eachField(t, "Action", reflect.ValueOf(a), check)
		eachField(t, "Options", reflect.ValueOf(&r.Options), check)
	}
	for name := range keyed {
		if !seen[name] {
			t.Errorf("there is no field %s", name)
		}
	}
}

func TestTextCannotMoveBetweenFieldsUnseen(t *testing.T) {
	r, keys := sampleRunner(), map[string]work.Command{}
	for _, c := range []work.Command{
		{Script: "ab"}, {Script: "a", Args: []string{"b"}}, {Args: []string{"ab"}}, {Args: []string{"a", "b"}},
		{Args: []string{"b", "a"}}, {Args: []string{"a"}, Env: []string{"b"}}, {Env: []string{"a", "b"}},
	} {
		key := r.Fingerprint(&work.Action{Command: &c}).key()
		if other, taken := keys[string(key[:])]; taken {
			t.Errorf("%+v and %+v have one key", other, c)
		}
		keys[string(key[:])] = c
	}
}

func TestReasons(t *testing.T) {
	r := sampleRunner()
	old := r.Fingerprint(sampleAction("command"))
	for want, change := range map[string]func(*work.Action){
		"a.png changed":                          func(a *work.Action) { a.Inputs[0].Digest[0]++ },
		"tool cc changed":                        func(a *work.Action) { a.Command.Tools[0].Digest[0]++ },
		"the command changed":                    func(a *work.Action) { a.Command.Script = "x" },
		"the outputs changed":                    func(a *work.Action) { a.Outputs = nil },
		"b.png was added, and a.png was removed": func(a *work.Action) { a.Inputs[0].Path, a.Command.Script = "b.png", "x" },
	} {
		a := sampleAction("command")
		if change(a); r.Fingerprint(a).Changes(old).String() != want {
			t.Errorf("got %q, want %q", r.Fingerprint(a).Changes(old), want)
		}
	}
}
