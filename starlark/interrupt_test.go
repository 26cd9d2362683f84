package starlark

import (
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/abuild/abuild/internal/label"
)

func TestAnInterruptSparesBuiltinFiles(t *testing.T) {
	slow := "for i in range(999, 1002):\n    print(i)\n"
	in := &Interpreter{Builtins: fstest.MapFS{"slow.star": {Data: []byte(slow)}, "ASSETS": {}}}
	in.Print = func(line string) {
		if strings.HasSuffix(line, "999") {
			time.Sleep(4 * patrolEvery)
		}
	}
	if in.Interrupt(); in.Builtin().Modules[label.BuiltinPackage+"/slow.star"] == nil {
		t.Error("it did not load")
	}
}
