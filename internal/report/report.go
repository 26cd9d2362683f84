// Package report works out what paks hold and what that costs. A Report is what
// `abuild report --json` prints, and what package page draws.
package report

import "github.com/abuild/abuild/internal/cook/probe"

// Report is about the paks of one build. No list in it is nil unless it is left out
// of the JSON when empty. Sizes are in bytes.
type Report struct {
	Version   string `json:"version"`   // of abuild
	Workspace string `json:"workspace"` // its folder's name
	Config    string `json:"config,omitempty"`
	Paks      []Pak  `json:"paks"` // by platform, and then as they were asked for
	// Duplicates come in order of the bytes that they waste, the most first.
	Duplicates []Duplicate `json:"duplicates"`
	// Shared are the assets that several paks of one platform carry, in the same order.
	Shared []Shared `json:"shared"`
	// Unused are the sources that no pak of the workspace rests on, the largest first.
	Unused []Source `json:"unused"`
	// Cooks are the slowest actions that the paks rest on, the slowest first.
	Cooks []Cook `json:"cooks"`
	// CookKinds adds up all those actions, and not only the slowest.
	CookKinds []CookKind `json:"cook_kinds"`
	// Thumbnails are what Texture.Thumbnail counts into.
	Thumbnails []Thumbnail `json:"-"`
}

// Pak is one pak for one platform.
type Pak struct {
	Label    string `json:"label"`
	Platform string `json:"platform"`
	Path     string `json:"path"` // from the workspace's root
	Size     int64  `json:"size"` // of the file, with its index and padding
	GPUSize  int64  `json:"gpu_size"`
	// Bases are the file names of the paks whose assets it leaves out.
	Bases   []string `json:"bases"`
	Budgets []Budget `json:"budgets"`
	Assets  []Asset  `json:"assets"` // by name
	// Change is nil unless an earlier pak was given for this one.
	Change *Change `json:"change,omitempty"`
}

// Budget is a limit on a pak, which is over it if Used exceeds Limit.
type Budget struct {
	Of    string `json:"of"` // "total", "gpu", or a type of asset
	Limit int64  `json:"limit"`
	Used  int64  `json:"used"`
}

// Asset is an entry of a pak.
type Asset struct {
	Name   string `json:"name"`   // even if the pak's names are stripped
	Folder string `json:"folder"` // of the name before any "#"; empty at the root
	Type   string `json:"type"`
	Source string `json:"source,omitempty"` // the file that it was cooked from, if one
	// Size is what the game gets, StoredSize what the pak holds of it, and GPUSize what
	// it takes once uploaded.
	Size        int64  `json:"size"`
	StoredSize  int64  `json:"stored_size"`
	GPUSize     int64  `json:"gpu_size"`
	Compression string `json:"compression"` // none, lz4 or zstd
	// SameAs names the first asset of the pak with these bytes. The pak stores them
	// once, so this one adds nothing to the file.
	SameAs string `json:"same_as,omitempty"`

	// Parent names the asset before it on a shortest chain from a root of the pak, Mode
	// is that reference's (root, eager or lazy), and Where its place in the parent. A
	// renamed parent may have been left to a base.
	Parent string `json:"parent,omitempty"`
	Mode   string `json:"mode"`
	Where  string `json:"where,omitempty"`
	// Users is how many of the pak's assets refer to it.
	Users int `json:"users"`
	// Uses names the assets that it refers to, each once.
	Uses []string `json:"uses,omitempty"`

	CookSeconds float64 `json:"cook_seconds,omitempty"` // of the action that made it

	Texture *Texture `json:"texture,omitempty"`
	Mesh    *Mesh    `json:"mesh,omitempty"`
	Audio   *Audio   `json:"audio,omitempty"`
	// Duration is that of a sound or a clip, in seconds.
	Duration float64 `json:"duration,omitempty"`
}

// Texture describes a cooked texture.
type Texture = probe.Texture

// Mesh describes a cooked mesh.
type Mesh = probe.Mesh

// Audio describes a cooked sound.
type Audio = probe.Audio

// Thumbnail is a small picture of a texture, as a GPU decodes it. Its longer side is
// at most 128 pixels, and less in a report of thousands. A cube map is unfolded into
// a cross.
type Thumbnail struct {
	MediaType string // image/jpeg or image/png
	Data      []byte
}

// Duplicate is the same bytes under several names in one pak. The pak stores them once,
// but a game that loads them all holds Wasted more bytes than it needs to.
type Duplicate struct {
	Pak    int      `json:"pak"` // an index into Report.Paks
	Type   string   `json:"type"`
	Names  []string `json:"names"`
	Size   int64    `json:"size"` // of one
	Wasted int64    `json:"wasted"`
}

// Shared is an asset that several paks carry. A base would save Wasted bytes of disk.
type Shared struct {
	Name       string `json:"name"`
	Type       string `json:"type"`
	Paks       []int  `json:"paks"` // indexes into Report.Paks
	StoredSize int64  `json:"stored_size"`
	Wasted     int64  `json:"wasted"`
}

// Source is a file of the workspace.
type Source struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
}

// Cook is an action, with the time that it took when it last ran.
type Cook struct {
	Subject string  `json:"subject"` // the asset or file that it was about
	Label   string  `json:"label"`
	Kind    string  `json:"kind"` // such as Texture
	Seconds float64 `json:"seconds"`
	Paks    []int   `json:"paks"` // that rest on it
}

// CookKind is all the actions of one kind.
type CookKind struct {
	Kind    string  `json:"kind"`
	Count   int     `json:"count"`
	Seconds float64 `json:"seconds"`
}

// Change is how a pak differs from an earlier one.
type Change struct {
	Against string `json:"against"`  // the earlier pak's file, as it was given
	OldSize int64  `json:"old_size"` // of that file
	// Assets come in order of how far their stored size moved, the farthest first.
	Assets []Changed `json:"assets"`
}

// Changed is an asset that two paks do not have alike.
type Changed struct {
	Name   string `json:"name"` // or an ID, for one that only a stripped pak had
	Type   string `json:"type"`
	Status string `json:"status"` // added, removed or changed
	// The stored sizes are 0 on the side that lacks the asset.
	OldStoredSize int64 `json:"old_stored_size"`
	StoredSize    int64 `json:"stored_size"`
}
