package program

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/windows/registry"
)

// registeredPythons lists the interpreters that installers have recorded as PEP 514 says:
// the user's and then the machine's, each newest first.
func registeredPythons() (paths []string) {
	const company = `Software\Python\PythonCore`
	for _, root := range []registry.Key{registry.CURRENT_USER, registry.LOCAL_MACHINE} {
		key, err := registry.OpenKey(root, company, registry.READ)
		if err != nil {
			continue
		}
		tags, _ := key.ReadSubKeyNames(0) // Unreadable is none.
		key.Close()
		version := func(tag string) []int { return parseNumbers(strings.Split(tag, "-")[0]) }
		slices.Sort(tags)
		slices.SortStableFunc(tags, func(a, b string) int { return slices.Compare(version(b), version(a)) })
		for _, tag := range tags {
			install, err := registry.OpenKey(root, company+`\`+tag+`\InstallPath`, registry.READ)
			if err != nil {
				continue
			}
			path, _, err := install.GetStringValue("ExecutablePath")
			if err != nil {
				path, _, _ = install.GetStringValue("")
				path = filepath.Join(path, "python.exe")
			}
			if install.Close(); strings.HasPrefix(tag, "3") && filepath.IsAbs(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
