package graph

import (
	"fmt"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/starvalue"
)

// follow keeps a cook that only compresses a file from sending out what its maker may not.
func (r *run) follow(input *content) {
	if r.Runner.Remote.Cache == nil || input.isSource() {
		return
	}
	maker := specOf(input.node.Key())
	r.action.NoRemoteCache = r.action.NoRemoteCache || maker.NoRemoteCache
	r.action.NoRemoteExec = r.action.NoRemoteExec || maker.NoRemoteExec
}

// placeAction adds what the target says of all its actions, in tags and exec_properties.
func (c *ruleContext) placeAction(p *plan.Placement) error {
	if tags, ok := (*c.values.of(c.rule.Attr("tags"))).(*sl.List); ok {
		for i := range tags.Len() {
			tag, _ := sl.AsString(tags.Index(i))
			p.Restrict(tag)
		}
	}
	properties, _ := (*c.values.of(c.rule.Attr("exec_properties"))).(*sl.Dict)
	if properties == nil || properties.Len() == 0 {
		return nil
	}
	err := starvalue.StringPairs(properties, func(name, value string) error {
		if name == "" || strings.Contains(name, "=") {
			return fmt.Errorf("%q cannot name a property", name)
		}
		p.Properties = append(p.Properties, name+"="+value)
		return nil
	})
	if slices.Sort(p.Properties); err != nil {
		return inAttr("exec_properties", err)
	}
	return nil
}
