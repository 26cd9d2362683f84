package graph

import (
	"fmt"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/wire"
)

// placement is what a team's servers may do with an action. It is in no action's key.
type placement struct {
	noRemoteCache, noRemoteExec bool
	properties                  []string // NAME=VALUE, sorted
}

func putPlacement(w *wire.Writer, p placement) {
	w.Bool(p.noRemoteCache)
	w.Bool(p.noRemoteExec)
	w.Texts(p.properties)
}

func getPlacement(r *wire.Reader) placement { return placement{r.Bool(), r.Bool(), r.Texts()} }

// restrict takes a requirement or a tag, which may be about something else.
func (p *placement) restrict(name string) {
	p.noRemoteCache = p.noRemoteCache || name == "no-remote" || name == "no-remote-cache"
	p.noRemoteExec = p.noRemoteExec || name == "no-remote" || name == "no-remote-exec"
}

// follow keeps a cook that only compresses a file from sending out what its maker may not.
func (r *run) follow(input *content) {
	if r.Runner.Remote.Cache == nil || input.isSource() {
		return
	}
	maker := decodeSpec(input.node.Key())
	r.action.NoRemoteCache = r.action.NoRemoteCache || maker.noRemoteCache
	r.action.NoRemoteExec = r.action.NoRemoteExec || maker.noRemoteExec
}

// placeAction adds what the target says of all its actions, in tags and exec_properties.
func (c *ruleContext) placeAction(p *placement) error {
	if tags, ok := (*c.values.of(c.rule.Attr("tags"))).(*sl.List); ok {
		for i := range tags.Len() {
			tag, _ := sl.AsString(tags.Index(i))
			p.restrict(tag)
		}
	}
	properties, _ := (*c.values.of(c.rule.Attr("exec_properties"))).(*sl.Dict)
	if properties == nil || properties.Len() == 0 {
		return nil
	}
	err := stringPairs(properties, func(name, value string) error {
		if name == "" || strings.Contains(name, "=") {
			return fmt.Errorf("%q cannot name a property", name)
		}
		p.properties = append(p.properties, name+"="+value)
		return nil
	})
	if slices.Sort(p.properties); err != nil {
		return inAttr("exec_properties", err)
	}
	return nil
}
