package starlark

import (
	"io/fs"
	"regexp"
	"strings"
	"testing"
	"time"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/declared"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/rules"
)

// noHost is a workspace with nothing in it.
type noHost struct{}

func (noHost) Load(string) (*declared.Module, error) { return nil, fs.ErrNotExist }
func (noHost) List(string) ([]layout.Entry, error)   { return nil, nil }
func (noHost) Folder(string) (string, error)         { return "", nil }

func evaluate(limits Limits, source string) error {
	in := &Interpreter{Limits: limits, Builtins: rules.Files}
	_, err := in.Package(&Turn{}, "levels/ASSETS", []byte(source), noHost{})
	return err
}

func TestLimitsNameThePlace(t *testing.T) {
	for _, c := range []struct {
		limits       Limits
		source, want string
	}{
		{
			Limits{Steps: 10_000}, "def spin():\n    for i in range(1 << 40):\n        pass\n\nspin()",
			`^levels/ASSETS:2:\d+: stopped after 10000 steps.*\n  by way of levels/ASSETS:5:5$`,
		},
		{Limits{Steps: 10_000}, "while True:\n    pass", `^levels/ASSETS:\d+:\d+: stopped after 10000 steps`},
		{Limits{Steps: 1 << 62, Time: time.Millisecond}, "while True:\n    pass", `^levels/ASSETS:\d+:\d+: stopped after running for 1ms`},
		{
			Limits{Memory: 8 << 20}, "all = []\nwhile True:\n    all.append('x' * 1000)",
			`^levels/ASSETS:\d+:\d+: stopped for taking over 8 MiB`,
		},
		{Limits{}, "max(range(1 << 40))", `^levels/ASSETS:1:4: max: 1099511627776 items are over the limit`},
		{Limits{}, "list(range(1 << 40))", `^levels/ASSETS:1:5: list: 1099511627776 items`},
		{Limits{}, "sorted(iterable = range(1 << 40))", `^levels/ASSETS:1:7: sorted: 1099511627776 items`},
		{Limits{}, "'x' * (1 << 40)", `^levels/ASSETS:1:5: .*repeat`},
		{Limits{}, "def f():\n    f()\nf()", `called recursively`},
	} {
		if err := evaluate(c.limits, c.source); err == nil || !regexp.MustCompile(c.want).MatchString(err.Error()) {
			t.Errorf("%q: got %v, want %s", c.source, err, c.want)
		}
	}
}

func TestLimitsSpareOrdinaryCode(t *testing.T) {
	if err := evaluate(Limits{}, "pairs = zip(range(1 << 40), ['a'])\nmax(range(1000))"); err != nil {
		t.Error(err)
	}
}

func TestCodeThatCannotBeStoppedAborts(t *testing.T) {
	var got *diag.Message
	w := &watchdog{Limits: Limits{Time: time.Hour, Memory: 1 << 20, Abort: func(m *diag.Message) { got = m }}}
	thread, s := &sl.Thread{Name: "//levels:forest"}, &stretch{start: time.Now()}
	if w.check(thread, s, usage{heap: 2 << 20}); got != nil {
		t.Fatalf("aborted with no grace: %v", got)
	}
	s.stopped = s.stopped.Add(-2 * grace)
	if w.check(thread, s, usage{}); got == nil || !strings.HasPrefix(got.Error(), "//levels:forest: stopped for taking over 1 MiB") {
		t.Errorf("got %v", got)
	}
	if w.check(thread, &stretch{start: time.Now()}, usage{stacks: 2 * maxStack}); !strings.Contains(got.Error(), "holds itself") {
		t.Errorf("got %v", got)
	}
}
