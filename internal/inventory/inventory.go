// Package inventory is what the engine knows of a request's paks and needs, as plain
// data for a report. To the engine, types of asset and the bytes of a pak's head mean nothing.
package inventory

import (
	"time"

	"github.com/abuild/abuild/internal/digest"
)

// Inventory describes paks that need not have been written, or be within budget.
type Inventory struct {
	Paks    []Pak
	Actions []Action // that those rest on
	// Unused are the files that a rule could cook, and that no pak or genrule of the
	// workspace uses on the request's platforms.
	Unused []File
	// Used holds the paths of those that one does.
	Used map[string]bool
}

// Pak is one pak for one platform.
type Pak struct {
	Label, Platform string
	Path            string // that a build writes it to, from the workspace's root
	Size            int64
	Head            []byte   // all before its first entry
	Bases           []string // their files' paths, without the folder of outputs
	Budget          []Limit
	Assets          []Asset // by name
}

// Limit is the most bytes that a pak may have in "total", "gpu" or a type of asset.
type Limit struct {
	Of    string
	Bytes int64
}

// Asset is an entry of a pak.
type Asset struct {
	Name   string
	Part   string // what follows the # that Name ends with, if it is a part
	Type   string
	Source string
	Digest digest.Digest // before compression
	// Parent is the asset before it on a shortest chain from a root, and refers to it
	// with Mode at Where.
	Parent, Mode, Where string
	Slots               []string // the names that it refers to

	Took  time.Duration // by the action that made it
	Maker Maker

	// Probe is the caller's to set, and Answer is then its output, or nil if it failed.
	Probe  *Probe
	Answer []byte
}

// Maker is the cook that made an asset. It is zero if anything else did.
type Maker struct {
	Cooker  string `json:"cooker"`
	Options []byte `json:"options"`
	Output  int    `json:"output"` // which of its Outputs the asset is
	Outputs int    `json:"outputs"`
}

// Probe is a cook with one output. Its first input is an asset.
type Probe struct {
	Cooker  string
	Options []byte
	// WithInputs has the inputs of the asset's maker follow that.
	WithInputs bool
}

// Action is one that has run, in this build or any before.
type Action struct {
	Label, Kind, Subject string
	Took                 time.Duration
	Paks                 []int // indexes of those that rest on it
}

// File is a source.
type File struct {
	Path string // in the workspace
	Host string // on this machine
	Rule string // that would cook it
}
