package graph

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/wire"
)

// The names of setting nodes.
const (
	importersSetting = "importers"
	sandboxSetting   = "sandbox"
	bootSetting      = "boot"
	configsSetting   = "configs" // their names
	configSetting    = "config:" // and a name
)

func (b *builder) computeSetting(name string) []byte {
	var w wire.Writer
	switch name {
	case importersSetting:
		w.Texts(b.Importers)
	case sandboxSetting:
		w.Int(int(b.Runner.Sandbox))
	case bootSetting:
		return bootID()
	case configsSetting:
		w.Texts(slices.Sorted(maps.Keys(b.Configs)))
	default:
		return b.Configs[strings.TrimPrefix(name, configSetting)]
	}
	return w
}

// bootID differs after the machine has started again, where the system tells.
func bootID() []byte {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return id
}

func (b *builder) setting(t *memo.Task, name string) ([]byte, error) {
	n, err := b.get(t, textKey(settingNode, name))
	return n.Value(), err
}
