package farm

import (
	"errors"
	"io/fs"
	"os"
	"runtime"

	"github.com/abuild/abuild/actions/internal/cookerid"
	"github.com/abuild/abuild/actions/internal/courier"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/remote"
)

// program is the abuild that workers run.
type program struct {
	name       string
	blob       remote.Blob
	searchPath string // a farm need not give any
}

// maxProgram is many times the size of any abuild.
const maxProgram = 512 << 20

// Refusal is a binary that must not do this build's work. It fails the build, since
// waiting will not mend it.
type Refusal struct{ *diag.Message }

func (r Refusal) Unwrap() error { return r.Message }

// Refuse takes words that follow the binary's name.
func Refuse(binary, why string) Refusal {
	if binary == "" {
		return Refusal{diag.Errorf("", "the abuild that was sent to the farm %s", why).WithFix("it was replaced while it ran: start it again")}
	}
	return Refusal{diag.Errorf("", "the remote binary %s %s", binary, why).
		WithFix("give --remote-binary the same release as this abuild, for the farm's system and CPU")}
}

// ownPath leads to the running program, on Linux even if its file has been replaced.
func ownPath() (string, error) {
	path, err := os.Executable()
	if err != nil || runtime.GOOS != "linux" {
		return path, err
	}
	return "/proc/self/exe", nil
}

func loadProgram(binary string, c *courier.Courier) (*program, error) {
	path, err := ownPath()
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	system := runtime.GOOS
	if binary != "" {
		own, err := cookerid.Read(data)
		if err != nil {
			return nil, err
		}
		if data, system, err = readMatching(binary, own); err != nil {
			return nil, Refuse(binary, err.Error())
		}
		path = binary
	}
	p := &program{name: "abuild", searchPath: "/usr/local/bin:/usr/bin:/bin"}
	if system == "windows" {
		p = &program{name: "abuild.exe"}
	}
	p.blob, err = c.Offer(courier.Local{Digest: digest.Of(data), Size: int64(len(data))}, path)
	return p, err
}

func readMatching(path string, own cookerid.Program) (data []byte, system string, err error) {
	info, err := os.Stat(path)
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxProgram) {
		return nil, "", errors.New("is not an abuild program")
	} else if err == nil {
		data, err = os.ReadFile(path)
	}
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, "", errors.New("cannot be read: " + onPath.Err.Error())
	}
	p, err := cookerid.Read(data)
	if err == nil {
		err = p.Match(own)
	}
	return data, p.OS, err
}
