// Package answer is what the engine says to a question about a workspace, as plain data.
package answer

import "github.com/abuild/abuild/internal/diag"

// Match is a target, a file, or a part of an asset that a query found.
type Match struct {
	Label string `json:"label"`
	// Kind is the rule of a target or an imported file, the type of a part, or else
	// "source file" or "generated file".
	Kind string `json:"kind"`
	// Deps are the other matches that it depends on directly.
	Deps []Dependency `json:"deps"`
}

// Dependency is an edge to a match.
type Dependency struct {
	Label string `json:"label"`
	Mode  string `json:"mode"` // input, eager, lazy or external
}

// Provenance is how a pak comes to need an asset.
type Provenance struct {
	Pak  string `json:"pak"`
	Name string `json:"name"`
	// RenamedFrom is the asset's name in the workspace, if the pak has it under another.
	RenamedFrom string `json:"renamed_from,omitempty"`
	// Packed is false for an asset that is left to Base or, if that is empty, to
	// whichever pak the game loads for an external reference.
	Packed bool   `json:"packed"`
	Base   string `json:"base,omitempty"`
	// Chain leads from a root of the pak to the asset. It is empty for an asset of a
	// base that the pak does not need.
	Chain []Hop `json:"chain"`
}

// Hop is an asset, and the reference to it from the one before.
type Hop struct {
	Name  string `json:"name"`
	Mode  string `json:"mode"`            // root, eager, lazy or external
	Where string `json:"where,omitempty"` // the place in the referring file
}

// Probed is what came of importing one file. Files are named by their paths.
type Probed struct {
	Errors diag.List
	Inputs []string // the other sources that its rule reads
	// Hints has each source that it refers to, with the hints that it gives, "" among them.
	Hints map[string][]string
	Parts []string
}
