package pakfile

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/privatekey"
	"github.com/abuild/abuild/internal/textfile"
)

const (
	privateKeyType = "PRIVATE KEY"
	publicKeyType  = "PUBLIC KEY"
	keygenFix      = "`abuild pak keygen KEY.pem` makes one"
	keyAsTextFix   = "--key takes a file's path; in a shell that has it, --key <(printenv NAME) reads a key from the environment"
)

type pakKey struct {
	public  ed25519.PublicKey
	private ed25519.PrivateKey // nil if the file has only the public key
}

// CheckNoKeyIn comes before the arguments are parsed, since errors repeat them and
// a build saves some.
func CheckNoKeyIn(args []string) error {
	if i := slices.IndexFunc(args, func(arg string) bool { return privatekey.In([]byte(arg)) }); i >= 0 {
		return diag.Errorf("", "argument %d holds a private key", i+1).WithFix(keyAsTextFix)
	}
	return nil
}

// readKeys reads each key of a PEM file, which may be a pipe. No error shows what
// the file holds.
func readKeys(path string) ([]pakKey, error) {
	switch {
	case path == "":
		return nil, diag.WrongCall(diag.Errorf("", "no key was given").WithFix("give --key a PEM file; " + keygenFix))
	case strings.Contains(path, "-----"):
		return nil, diag.WrongCall(diag.Errorf("", "--key was given a key itself").WithFix(keyAsTextFix))
	}
	text, err := readKeyFile(path)
	if err != nil {
		if p, ok := errors.AsType[*fs.PathError](err); ok {
			err = p.Err
		}
		return nil, diag.Errorf(path, "cannot read the key: %v", err)
	}
	var keys []pakKey
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		k, problem := parseKey(block)
		if problem != nil {
			problem.File = path
			return nil, problem
		}
		keys = append(keys, k)
	}
	if len(keys) == 0 || len(keys) != bytes.Count(text, []byte("-----BEGIN")) {
		return nil, diag.Errorf(path, "not a key in PEM, or a damaged one").WithFix(keygenFix)
	}
	return keys, nil
}

func readKeyFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, privatekey.MaxFile+1))
	if err == nil && len(text) > privatekey.MaxFile {
		err = errors.New("a key file has at most 64 KiB")
	}
	return textfile.Decode(text), err
}

func parseKey(block *pem.Block) (pakKey, *diag.Message) {
	var key any
	switch block.Type {
	case privateKeyType:
		key, _ = x509.ParsePKCS8PrivateKey(block.Bytes)
	case publicKeyType:
		key, _ = x509.ParsePKIXPublicKey(block.Bytes)
	case "ENCRYPTED PRIVATE KEY":
		return pakKey{}, diag.Errorf("", "the key has a passphrase").
			WithFix("let openssl take it off: --key <(openssl pkey -in KEY.pem)")
	case "OPENSSH PRIVATE KEY":
		return pakKey{}, diag.Errorf("", "this is an SSH key, and paks take PKCS #8").WithFix(keygenFix)
	}
	switch key := key.(type) {
	case ed25519.PrivateKey:
		return pakKey{key.Public().(ed25519.PublicKey), key}, nil
	case ed25519.PublicKey:
		return pakKey{public: key}, nil
	}
	return pakKey{}, diag.Errorf("", "not an Ed25519 key").WithFix(keygenFix)
}

// ReadPrivateKey returns the only one in a PEM file, which may be a pipe.
func ReadPrivateKey(path string) (ed25519.PrivateKey, error) {
	keys, err := readKeys(path)
	if err != nil {
		return nil, err
	}
	var private ed25519.PrivateKey
	for _, k := range keys {
		if private != nil && k.private != nil {
			return nil, diag.Errorf(path, "this holds several private keys, and a pak is signed with one").WithFix("give each its own file")
		} else if k.private != nil {
			private = k.private
		}
	}
	if private == nil {
		return nil, diag.Errorf(path, "this is a public key, and signing needs the private one")
	}
	return private, nil
}

func holdsPrivateKey(path string) bool {
	text, _ := readKeyFile(path)
	return !bytes.HasPrefix(text, []byte("ABPAK")) && bytes.Contains(text, []byte(privateKeyType+"-----"))
}

// PublicPEM gives a key as OpenSSL writes it.
func PublicPEM(key ed25519.PublicKey) []byte {
	der, _ := x509.MarshalPKIXPublicKey(key) // It fails only for another kind of key.
	return pem.EncodeToMemory(&pem.Block{Type: publicKeyType, Bytes: der})
}

func privatePEM(key ed25519.PrivateKey) []byte {
	der, _ := x509.MarshalPKCS8PrivateKey(key) // It fails only for another kind of key.
	return pem.EncodeToMemory(&pem.Block{Type: privateKeyType, Bytes: der})
}

// createKeyFile writes a file that is not there yet, not even as a link.
func createKeyFile(path string, mode os.FileMode, text []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return diag.Errorf(path, "this file exists, and a key is never overwritten").WithFix("choose another name")
	} else if err != nil {
		return diag.CannotWrite(path, err)
	}
	if _, err = f.Write(text); err == nil {
		err = f.Sync()
	}
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		_ = os.Remove(path)
		return diag.CannotWrite(path, err)
	}
	return nil
}

// NewKey writes a new private key to path, and its public key beside it.
func NewKey(path string) (public ed25519.PublicKey, publicPath string, err error) {
	publicPath = path + ".pub"
	if stem, ok := strings.CutSuffix(path, ".pem"); ok {
		publicPath = stem + ".pub.pem"
	}
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, "", diag.CannotWrite(path, err)
	}
	if err := createKeyFile(path, 0o600, privatePEM(private)); err != nil {
		return nil, "", err
	}
	if err = createKeyFile(publicPath, 0o666, PublicPEM(public)); err != nil {
		_ = os.Remove(path)
	}
	return public, publicPath, err
}

// ReadPublicKeys returns the public half of each key in the files.
func ReadPublicKeys(paths ...string) (public []ed25519.PublicKey, err error) {
	for _, path := range paths {
		keys, err := readKeys(path)
		if err != nil {
			return nil, err
		}
		for _, k := range keys {
			public = append(public, k.public)
		}
	}
	return public, nil
}
