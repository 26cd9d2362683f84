package declared

import sl "go.starlark.net/starlark"

// Module is an evaluated .star file. It is frozen, and safe to share.
type Module struct {
	Globals sl.StringDict
	Rules   []*Rule
	// Importers gives the rule for each extension, in lower case with its dot.
	Importers map[string]RuleID
}

// ByDefaults follows the extension of an importer that takes only the files that the
// defaults of its rule pick out. No file's name has it.
const ByDefaults = "/"
