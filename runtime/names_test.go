package runtime_test

import (
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
)

// judgeSymbols holds a library to names that no game has, and to having no variables.
func judgeSymbols(t *testing.T, library string) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads the symbols of ELF")
	}
	defined := 0
	for line := range strings.Lines(ctest.Run(t, testenv.Program(t, "nm"), "--format=sysv", "--defined-only", library)) {
		columns := strings.Split(strings.ReplaceAll(strings.TrimSpace(line), " ", ""), "|")
		if len(columns) != 7 {
			continue
		}
		defined++
		name, class, section := columns[0], columns[2], columns[6]
		if class == strings.ToUpper(class) && !strings.HasPrefix(name, "ab_") && !strings.HasPrefix(name, "abi_") {
			t.Errorf("%s could be a game's name: make it static, or start it with abi_", name)
		}
		if !strings.HasPrefix(section, ".text") && !strings.HasPrefix(section, ".rodata") && !strings.HasPrefix(section, ".data.rel.ro") {
			t.Errorf("%s is global state, in %s", name, section)
		}
	}
	if defined < 100 {
		t.Errorf("nm lists only %d symbols", defined)
	}
}

func TestTheHeaderDefinesNoMacroThatAGameMightHave(t *testing.T) {
	t.Parallel()
	macros := func(args ...string) string {
		return ctest.Run(t, testenv.Program(t, "cc"), append(args, "-E", "-dM", "-Iinclude", "-xc", os.DevNull)...)
	}
	standard, ours := macros("-include", "stddef.h", "-include", "stdint.h"), macros("-include", "abuild.h")
	for line := range strings.Lines(ours) {
		if !strings.Contains(standard, line) && !strings.HasPrefix(line, "#define AB_") && !strings.HasPrefix(line, "#define ABUILD_") {
			t.Errorf("abuild.h brings %s", line)
		}
	}
}

func TestEachPartHasAbuildsVersion(t *testing.T) {
	t.Parallel()
	versionIn := func(path, pattern string) string {
		text, err := os.ReadFile(testenv.Repo(path))
		check(t, err)
		found := regexp.MustCompile(pattern).FindStringSubmatch(string(text))
		if found == nil {
			t.Fatalf("%s gives no version", path)
		}
		return strings.Join(found[1:], ".")
	}
	const numbers = `(\d+)\.(\d+)\.(\d+)`
	want := versionIn("cmd/abuild/version.go", `const sourceVersion = "`+numbers)
	for path, pattern := range map[string]string{
		"runtime/include/abuild.h":           `AB_VERSION_MAJOR (\d+)\s+#define AB_VERSION_MINOR (\d+)\s+#define AB_VERSION_PATCH (\d+)`,
		"runtime/bindings/rust/Cargo.toml":   `\nversion = "` + numbers,
		"runtime/bindings/zig/build.zig.zon": `\.version = "` + numbers,
	} {
		if got := versionIn(path, pattern); got != want {
			t.Errorf("%s says %s, and abuild is %s", path, got, want)
		}
	}
}
