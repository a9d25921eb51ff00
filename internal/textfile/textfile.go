// Package textfile reads the small files that hold settings: passwords, keys and certificates.
package textfile

import (
	"crypto/tls"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxBytes is several times a bundle of every public authority, or 5,000 named keys.
const maxBytes = 1 << 20

// Read returns a file's text as UTF-8. A byte order mark selects UTF-16, and is dropped.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d bytes", path, maxBytes)
	}
	return text, nil
}

// KeyPair reads a PEM certificate chain and its private key.
func KeyPair(certPath, keyPath string) (*tls.Certificate, error) {
	chain, err := Read(certPath)
	if err != nil {
		return nil, err
	}
	key, err := Read(keyPath)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, fmt.Errorf("%s and %s are not a PEM certificate and its key: %w", certPath, keyPath, err)
	}
	return &pair, nil
}
