package remote

import "time"

// Team is the servers that a build may use, and how it is to use them.
type Team struct {
	// Cache is nil if there is none. It may be the Executor.
	Cache *Guarded
	// CacheID tells that cache from others that this machine has used. Only its digest is kept.
	CacheID string
	// UploadOnly takes no result from the cache.
	UploadOnly bool
	// ShareWeak uploads the results of commands that could read more than is in their keys.
	ShareWeak bool

	// Executor is nil if there is none.
	Executor *Guarded
	// Binary is the abuild that the farm runs, or "" for this one.
	Binary string
	// Jobs is how many actions the farm is given at once.
	Jobs int
	// Properties are the platform that is asked of the farm.
	Properties map[string]string
	// Stall is how long the farm may finish nothing before this machine joins in: 20 seconds if zero.
	Stall time.Duration

	// Warn takes what the user is to be told beside the servers' own faults.
	Warn func(text string)
}
