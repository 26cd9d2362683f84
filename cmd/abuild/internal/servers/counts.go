package servers

import (
	"strings"

	"github.com/abuild/abuild/internal/units"
)

// Counts are of actions, but for the bytes.
type Counts struct {
	Fetched         int64 `json:"fetched"`
	Uploaded        int64 `json:"uploaded"`
	Executed        int64 `json:"executed"`
	DownloadedBytes int64 `json:"downloaded_bytes"`
	UploadedBytes   int64 `json:"uploaded_bytes"`
}

// TakeCounts returns those since the last call, or nil if no server is in use.
func (s *Servers) TakeCounts(fetched, farmed int) *Counts {
	if s.Team.Cache == nil {
		return nil
	}
	var now Counts
	for _, guarded := range s.opened {
		stats := guarded.Stats()
		now.Uploaded += stats.Stored
		now.DownloadedBytes += stats.DownloadedBytes
		now.UploadedBytes += stats.UploadedBytes
	}
	old := s.reported
	s.reported = now
	return &Counts{
		int64(fetched), now.Uploaded - old.Uploaded, int64(farmed),
		now.DownloadedBytes - old.DownloadedBytes, now.UploadedBytes - old.UploadedBytes,
	}
}

// Summary is a line, or nothing if the servers did nothing.
func (c *Counts) Summary() string {
	if c == nil || *c == (Counts{}) {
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
