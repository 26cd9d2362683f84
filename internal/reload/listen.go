package reload

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/atomicfile"
)

// FileName is that of the file in which games find the address and the token.
const FileName = "reload.txt"

const (
	loopback  = "127.0.0.1"
	tokenSize = 16
)

// Address is where to listen.
type Address struct {
	host string
	port int // zero for the one of last time, or else any
}

// ParseAddress reads HOST, HOST:PORT, :PORT or PORT. With no host it is loopback's.
func ParseAddress(text string) (a Address, err error) {
	host, port, err := net.SplitHostPort(text)
	if _, notNumber := strconv.Atoi(text); notNumber == nil {
		host, port = "", text
	} else if err != nil {
		host, port = strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"), "0"
	}
	if host == "" || host == "localhost" {
		host = loopback
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || net.ParseIP(host) == nil {
		return a, fmt.Errorf("%q is not an address such as 0.0.0.0, 192.168.1.5:7000 or :7000", text)
	}
	return Address{host, int(number)}, nil
}

// Endpoint is a listener, and what a game needs to use it.
type Endpoint struct {
	net.Listener
	Token string
	file  string
}

// Listen takes the token, and the port unless one is asked for, from the file that an
// earlier Save left in the folder.
func Listen(a Address, folder string) (*Endpoint, error) {
	e := &Endpoint{file: filepath.Join(folder, FileName)}
	var port int
	if port, e.Token = readSaved(e.file); e.Token == "" {
		random := make([]byte, tokenSize)
		_, _ = rand.Read(random) // It cannot fail.
		e.Token = hex.EncodeToString(random)
	}
	network := "tcp"
	if net.ParseIP(a.host).To4() != nil {
		network = "tcp4"
	}
	listen := func(port int) (err error) {
		e.Listener, err = net.Listen(network, net.JoinHostPort(a.host, strconv.Itoa(port)))
		return err
	}
	err := listen(cmp.Or(a.port, port))
	if err != nil && a.port == 0 {
		err = listen(0)
	}
	if cause, ok := errors.AsType[*os.SyscallError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return nil, err
	}
	return e, nil
}

// readSaved distrusts a file that others could have read or written.
func readSaved(file string) (port int, token string) {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 256 || !isPrivate(file, info) {
		return 0, ""
	}
	data, _ := os.ReadFile(file)
	lines := strings.Fields(string(data))
	if len(lines) != 2 {
		return 0, ""
	}
	a, err := ParseAddress(lines[0])
	if raw, notHex := hex.DecodeString(lines[1]); err != nil || notHex != nil || len(raw) != tokenSize {
		return 0, ""
	}
	return a.port, lines[1]
}

// Save leaves the address and token where games on this machine look for them.
func (e *Endpoint) Save() error {
	address := *e.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.ParseIP(loopback)
	}
	if err := os.MkdirAll(filepath.Dir(e.file), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(e.file, 0o600, func(f *os.File) error {
		if err := makePrivate(f); err != nil {
			return err
		}
		_, err := fmt.Fprintf(f, "%s\n%s\n", &address, e.Token)
		return err
	})
}

// Restore saves again if the file has gone, as `abuild clean` makes it.
func (e *Endpoint) Restore() error {
	if _, err := os.Lstat(e.file); err == nil {
		return nil
	}
	return e.Save()
}
