package main

import (
	"slices"
	"strings"
	"sync"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/remote/access"
	"github.com/abuild/abuild/internal/units"
)

// remoteNews is what the user has yet to be told of the servers. All their words pass
// through it, and lose any secret that they echo.
type remoteNews struct {
	mu          sync.Mutex
	credentials []*access.Credentials
	warnings    diag.List
	// say shows a warning at once, while a build is on show: who is about to cook for an
	// hour for want of a token would rather know.
	say      func(string)
	reported remoteCounts
}

func (n *remoteNews) hide(c *access.Credentials) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.credentials = append(n.credentials, c)
}

func (n *remoteNews) redacted(m *diag.Message) *diag.Message {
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

func (n *remoteNews) warn(text string) { n.add(n.redacted(&diag.Message{Text: text})) }

func (n *remoteNews) add(m *diag.Message) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.say != nil {
		n.say("warning: " + m.Error())
	} else {
		n.warnings = append(n.warnings, m)
	}
}

func (n *remoteNews) sayTo(say func(string)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.say = say
}

func (n *remoteNews) takeWarnings() (warnings diag.List) {
	n.mu.Lock()
	defer n.mu.Unlock()
	warnings, n.warnings = n.warnings, nil
	return warnings
}

// remoteCounts are of actions, but for the bytes.
type remoteCounts struct {
	Fetched         int64 `json:"fetched"`
	Uploaded        int64 `json:"uploaded"`
	Executed        int64 `json:"executed"`
	DownloadedBytes int64 `json:"downloaded_bytes"`
	UploadedBytes   int64 `json:"uploaded_bytes"`
}

// takeCounts returns those since the last call, or nil if no server is in use.
func (s *servers) takeCounts(fetched, farmed int) *remoteCounts {
	if s.team.Cache == nil {
		return nil
	}
	var now remoteCounts
	for _, guarded := range s.opened {
		stats := guarded.Stats()
		now.Uploaded += stats.Stored
		now.DownloadedBytes += stats.DownloadedBytes
		now.UploadedBytes += stats.UploadedBytes
	}
	old := s.news.reported
	s.news.reported = now
	return &remoteCounts{
		int64(fetched), now.Uploaded - old.Uploaded, int64(farmed),
		now.DownloadedBytes - old.DownloadedBytes, now.UploadedBytes - old.UploadedBytes,
	}
}

// summary is a line, or nothing if the servers did nothing.
func (c *remoteCounts) summary() string {
	if c == nil || *c == (remoteCounts{}) {
		return ""
	}
	var parts []string
	for i, n := range []int64{c.Fetched, c.Uploaded, c.Executed} {
		if n > 0 {
			parts = append(parts, units.Count(int(n), "action")+[]string{" fetched", " uploaded", " run on the farm"}[i])
		}
	}
	parts = append(parts, units.Size(c.DownloadedBytes)+" down", units.Size(c.UploadedBytes)+" up")
	return "Remote: " + strings.Join(parts, ", ") + "\n"
}
