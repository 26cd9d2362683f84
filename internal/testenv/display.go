package testenv

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Display starts an X server with no screen for the length of the test, and returns
// its name, for DISPLAY.
func Display(t testing.TB) string {
	t.Helper()
	server := exec.Command(Program(t, "Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "800x600x24")
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt)
		_ = server.Wait()
	})
	number, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatalf("Xvfb did not start: %v", err)
	}
	return ":" + strings.TrimSpace(number)
}
