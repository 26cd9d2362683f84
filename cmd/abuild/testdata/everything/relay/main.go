// Relay stands in, under Wine, for the Linux program whose name it bears. The test
// runs that one, and has left its address beside this file.
package main

import (
	"encoding/json"
	"log"
	"net"
	"os"
	"path/filepath"
	"strings"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	self := must(os.Executable())
	address, secret, _ := strings.Cut(string(must(os.ReadFile(filepath.Join(filepath.Dir(self), "address")))), " ")
	conn := must(net.Dial("tcp", address))
	must(0, json.NewEncoder(conn).Encode(map[string]any{
		"Secret": secret, "Program": strings.TrimSuffix(filepath.Base(self), ".exe"), "Args": os.Args[1:], "Dir": must(os.Getwd()),
	}))
	var reply struct {
		Output []byte
		Status int
	}
	must(0, json.NewDecoder(conn).Decode(&reply))
	must(os.Stdout.Write(reply.Output))
	os.Exit(reply.Status)
}
