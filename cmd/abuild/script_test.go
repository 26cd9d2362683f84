package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/testenv"
)

func TestMain(m *testing.M) {
	// The sandbox starts this program again under the second name.
	testscript.Main(m, map[string]func(){"abuild": main, "abuild-sandbox": main, "abuild-naming-cookers": mainNamingCookers})
}

// TestScripts runs testdata/*.txtar. In a script, $CASES is the repository's
// testdata folder.
func TestScripts(t *testing.T) {
	// Given the folder, testscript would take the fixtures that end in .txt for scripts.
	scripts, err := filepath.Glob("testdata/*.txtar")
	orFatal(t, err)
	testscript.Run(t, testscript.Params{
		Files: scripts,
		Setup: func(env *testscript.Env) error {
			env.Setenv("CASES", testenv.Repo("testdata"))
			env.Setenv("ABUILD_CACHE_DIR", filepath.Join(env.WorkDir, ".cache"))
			return nil
		},
	})
}

// printedBuild is the JSON of a build.
type printedBuild struct {
	OK bool
	buildResult
	Errors diag.List
}

func orFatal(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
