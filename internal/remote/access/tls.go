package access

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"

	"github.com/abuild/abuild/internal/diag"
)

// TLSFiles are the paths of PEM files, any of which may be "".
type TLSFiles struct {
	// CA has the authorities to trust, in place of the system's.
	CA string
	// Certificate is the client's. It holds the key too, unless Key is given.
	Certificate, Key string
}

// LoadTLS reads the files. An error is a [diag.Message] about the one that is wrong.
func LoadTLS(files TLSFiles) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if files.CA != "" {
		_, authorities, err := readCertificates(files.CA)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		for _, c := range authorities {
			config.RootCAs.AddCert(c)
		}
	}
	if files.Certificate == "" {
		if files.Key != "" {
			return nil, diag.Errorf(files.Key, "the key has no certificate").WithFix("set tls_client_certificate too")
		}
		return config, nil
	}
	chain, _, err := readCertificates(files.Certificate)
	if err != nil {
		return nil, err
	}
	keyFile, key := cmp.Or(files.Key, files.Certificate), chain
	if files.Key != "" {
		if key, err = readPEM(keyFile); err != nil {
			return nil, err
		}
	}
	switch {
	case bytes.Contains(key, []byte("ENCRYPTED PRIVATE KEY")) || bytes.Contains(key, []byte("Proc-Type: 4,ENCRYPTED")):
		return nil, diag.Errorf(keyFile, "the key needs a passphrase").WithFix("save it without one: openssl pkey -in OLD -out NEW")
	case !bytes.Contains(key, []byte("PRIVATE KEY-----")):
		return nil, diag.Errorf(keyFile, "there is no private key in PEM form").WithFix("set tls_client_key to a file with a line such as -----BEGIN PRIVATE KEY-----")
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, diag.Errorf(keyFile, "the key is damaged, or is not that of the first certificate in %s", files.Certificate)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}

// readPEM drops the indents that a paste from a web page or a YAML file leaves.
func readPEM(path string) ([]byte, error) {
	data, err := readSmall(path)
	if err != nil {
		return nil, diag.Errorf(path, "cannot be read: %v", err)
	}
	var text []byte
	for line := range strings.Lines(string(data)) {
		text = fmt.Appendln(text, strings.TrimSpace(line))
	}
	return text, nil
}

func readCertificates(path string) (text []byte, all []*x509.Certificate, err error) {
	if text, err = readPEM(path); err != nil {
		return nil, nil, err
	}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		// A system's bundle may hold an old one that Go refuses.
		if c, err := x509.ParseCertificate(block.Bytes); err == nil {
			all = append(all, c)
		}
	}
	if len(all) == 0 {
		return nil, nil, diag.Errorf(path, "there is no whole certificate in PEM form").
			WithFix("it starts with -----BEGIN CERTIFICATE-----; convert a .der or .cer with `openssl x509 -inform der`, and a .pfx with `openssl pkcs12 -nodes`")
	}
	return text, all, nil
}
