package remote

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
)

// advice has for each kind what happened, and the usual fix.
var advice = map[Kind]struct{ what, fix string }{
	Refused:     {"cannot be used", "Check that the address is a cache's, and see the server's log"},
	Unavailable: {"is unavailable", "Check its address, the network, and that the server is running"},
	Denied:      {"denied access", "Check the credentials and certificates that are set for it"},
	Full:        {"is out of space", "Free some space on it, or trim it by age"},
	TooLarge:    {"refused a file as too large", "Raise the server's limit on the size of a request"},
	Corrupt:     {"sent wrong bytes", "A build that may write to it replaces them; if it recurs, check the server's disk and any proxy"},
	Stalled:     {"is too slow", "Check the network and the server's load"},
}

func (g *Guarded) warnOf(op operation, err error) {
	fault := faultIn(err)
	what, fix := advice[fault.Kind].what, advice[fault.Kind].fix
	outcome := "That work is done here instead, and the server is left alone if this goes on"
	switch {
	case op == upload && fault.Kind == Denied:
		if g.hasWarned(what) { // it may not read either
			return
		}
		what, outcome = "does not let this machine write", "Uploads stop, and it is still read"
		fix = "Set the cache to be read-only here, or get the right to write to it"
	case op == upload && fault.Kind == Full:
		outcome = "Uploads stop, and it is still read"
	case op == upload:
		outcome = "What could not be sent is not shared"
	case op == execute && fault.Kind == Refused:
		what = "did not run an action"
		fix = "Check the platform properties, and that --remote-binary is for the workers' system and CPU"
	case fault.Kind == Corrupt:
		outcome = "They were thrown away, and that work is done here instead"
	}
	g.warn(what, fmt.Sprintf("%s: %s. %s. %s", what, strings.TrimRight(err.Error(), ". \n"), outcome, cmp.Or(fault.Fix, fix)))
}

func (g *Guarded) hasWarned(key string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.warned[key]
}

func (g *Guarded) warn(key, text string) {
	g.mu.Lock()
	first := !g.warned[key]
	g.warned[key] = true
	g.mu.Unlock()
	if first && g.options.Warn != nil {
		g.options.Warn(g.options.Name + " " + oneLine(text) + ".")
	}
}

// oneLine keeps a server's words from driving the terminal or flooding it.
func oneLine(text string) string {
	const kept = 400 // at each end, where the cause and the fix are
	runes := []rune(text)
	if len(runes) > 2*kept {
		text = string(runes[:kept]) + " ... " + string(runes[len(runes)-kept:])
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
