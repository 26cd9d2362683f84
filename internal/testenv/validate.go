package testenv

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// validatorScript reads files, each after its length, and answers each with a line
// of JSON that lists its errors. It ends with its input, and so with the test.
const validatorScript = `
const fs = require("fs"), validator = require(process.argv[1]);
function read(size) {
  const data = new Uint8Array(size);
  for (let at = 0, n; at < size; at += n)
    if (!(n = fs.readSync(0, data, at, size - at))) process.exit(0);
  return data;
}
(async () => {
  for (;;) {
    const file = read(Buffer.from(read(4)).readUInt32LE());
    const errors = await validator.validateBytes(file, {maxIssues: 0, writeTimestamp: false}).then(
      r => r.issues.messages.filter(m => m.severity == 0).map(m => m.code + " at " + (m.pointer ?? m.offset) + ": " + m.message),
      e => [String(e)]);
    fs.writeSync(1, JSON.stringify(errors.slice(0, 10)) + "\n");
  }
})();
`

// validator is one process for all of a test binary's files, since it takes
// longer to start than to judge most.
var validator struct {
	sync.Mutex
	in  io.Writer
	out *bufio.Reader
}

// NodeModule returns the folder of a package from npm.
func NodeModule(t testing.TB, name string) string {
	t.Helper()
	modules := os.Getenv("ABUILD_NODE_MODULES")
	module := filepath.Join(modules, name)
	if _, err := os.Stat(module); !filepath.IsAbs(modules) || err != nil {
		Missing(t, "ABUILD_NODE_MODULES is not the full path of a folder with npm's %s", name)
	}
	return module
}

// ValidateGLB fails the test if Khronos's validator finds an error in a GLB.
func ValidateGLB(t testing.TB, glb []byte) {
	t.Helper()
	if found := GLBErrors(t, glb); len(found) > 0 {
		t.Errorf("the glTF validator says:\n%s", strings.Join(found, "\n"))
	}
}

// GLBErrors returns the first errors that Khronos's validator finds in a GLB.
func GLBErrors(t testing.TB, glb []byte) []string {
	t.Helper()
	found, err := validate(Program(t, "node"), NodeModule(t, "gltf-validator"), glb)
	if err != nil {
		t.Fatalf("the glTF validator failed: %v", err)
	}
	return found
}

func validate(node, module string, glb []byte) (found []string, err error) {
	validator.Lock()
	defer validator.Unlock()
	if validator.out == nil {
		if err := startValidator(node, module); err != nil {
			return nil, err
		}
	}
	if _, err := fmt.Fprintf(validator.in, "%s%s", binary.LittleEndian.AppendUint32(nil, uint32(len(glb))), glb); err != nil {
		return nil, err
	}
	line, err := validator.out.ReadBytes('\n')
	if err != nil {
		return nil, err
	}
	return found, json.Unmarshal(line, &found)
}

func startValidator(node, module string) (err error) {
	cmd := exec.Command(node, "-e", validatorScript, module)
	if validator.in, err = cmd.StdinPipe(); err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	validator.out = bufio.NewReader(out)
	return nil
}
