package declared

import sl "go.starlark.net/starlark"

// Module is an evaluated .star file. It is frozen, and safe to share.
type Module struct {
	Globals   sl.StringDict
	Rules     []*Rule
	Importers Importers
}

// Builtins is what every workspace has with no load. It is shared, and must not be changed.
type Builtins struct {
	Modules   map[string]*Module // by the path in their rules' IDs
	Rules     map[string]*Rule   // by name
	Importers Importers
	Stock     *Package // the stock platforms
}
