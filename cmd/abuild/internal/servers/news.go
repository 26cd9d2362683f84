package servers

import (
	"slices"
	"sync"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/remote/access"
)

// news is what the user has yet to be told of the servers. All their words pass
// through it, and lose any secret that they echo.
type news struct {
	mu          sync.Mutex
	credentials []*access.Credentials
	warnings    diag.List
	// say shows a warning at once, while a build is on show: who is about to cook for an
	// hour for want of a token would rather know.
	say func(string)
}

func (n *news) hide(c *access.Credentials) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.credentials = append(n.credentials, c)
}

func (n *news) redacted(m *diag.Message) *diag.Message {
	n.mu.Lock()
	defer n.mu.Unlock()
	clean := *m
	clean.Notes = slices.Clone(m.Notes)
	for _, c := range n.credentials {
		clean.Text, clean.Fix = c.Redact(clean.Text), c.Redact(clean.Fix)
		for i, note := range clean.Notes {
			clean.Notes[i] = c.Redact(note)
		}
	}
	return &clean
}

func (n *news) warn(text string) { n.add(n.redacted(&diag.Message{Text: text})) }

func (n *news) add(m *diag.Message) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.say != nil {
		n.say("warning: " + m.Error())
	} else {
		n.warnings = append(n.warnings, m)
	}
}

// SayTo has warnings shown as they come, or with nil has them kept.
func (s *Servers) SayTo(say func(string)) {
	n := &s.news
	n.mu.Lock()
	defer n.mu.Unlock()
	n.say = say
}

// TakeWarnings returns those that were kept since the last call.
func (s *Servers) TakeWarnings() (warnings diag.List) {
	n := &s.news
	n.mu.Lock()
	defer n.mu.Unlock()
	warnings, n.warnings = n.warnings, nil
	return warnings
}
