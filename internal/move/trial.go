package move

// cost evaluates a script again, and weighs what is amiss in the packages that it bears on.
func (p *planner) cost(s *script) (sum int64) {
	packages := p.before.folders
	if s.isPackage {
		packages = []string{s.pkg}
		p.after.forget(p.packageAfter(s.pkg))
	} else {
		p.after.forgetAll()
	}
	for _, pkg := range packages {
		if _, err := p.after.evaluate(p.packageAfter(pkg)); err != nil {
			sum += brokenCost
			continue
		}
		for _, d := range p.compare(pkg) {
			sum += d.cost()
		}
	}
	return sum
}

// A group that fails as a whole is tried an edit at a time if it has no more than this.
const maxSingleTrials = 64

// try turns on those of a script's doubtful edits that bring its packages nearer to what they were.
func (p *planner) try(s *script) {
	var order []string
	groups := map[string][]*edit{}
	for _, e := range s.edits {
		if e.off && e.trial != "" {
			if groups[e.trial] == nil {
				order = append(order, e.trial)
			}
			groups[e.trial] = append(groups[e.trial], e)
		}
	}
	if order == nil {
		return
	}
	least := p.cost(s)
	// keep flips edits, and flips them back unless that costs less than limit.
	keep := func(edits []*edit, limit int64) bool {
		flip := func() {
			for _, e := range edits {
				e.off = !e.off
			}
		}
		if p.ctx.Err() != nil {
			return false
		}
		flip()
		cost := p.cost(s)
		if cost >= limit {
			flip()
			return false
		}
		least = cost
		return true
	}
	for _, name := range order {
		group := groups[name]
		kept := least > 0 && keep(group, least)
		for i := 0; i < len(group) && len(group) > 1 && len(group) <= maxSingleTrials; i++ {
			if kept {
				keep(group[i:i+1], least+1) // An edit that changes nothing is not made.
			} else if least > 0 {
				keep(group[i:i+1], least)
			}
		}
	}
	p.cost(s)
}
