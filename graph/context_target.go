package graph

import sl "go.starlark.net/starlark"

// targetOf waits for the analysis of what a reference names. A part gives None, so
// that two files may still refer to each other's parts.
func (c *ruleContext) targetOf(b *sl.Builtin, args sl.Tuple, kwargs []sl.Tuple) (sl.Value, error) {
	var v *linkValue
	if err := sl.UnpackArgs(b.Name(), args, kwargs, "reference", &v); err != nil {
		return nil, err
	}
	if v.asset != 0 || v.part != "" {
		return sl.None, nil
	}
	s := v.subject
	if !s.isTarget() {
		if claim, err := c.claimOn(c.t, c.variant, s); err != nil {
			return nil, err
		} else if claim != nil {
			s = claim.target
		}
	}
	a, err := c.analyse(c.t, c.variant, s)
	if err != nil {
		return nil, err
	}
	return &targetValue{subject: s, analysis: a}, nil
}
