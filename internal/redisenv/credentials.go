package redisenv

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"strings"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/textfile"
)

// Files names the files that hold what a URL cannot. Any may be empty.
type Files struct {
	Password  string
	CA        string
	Cert, Key string
}

// credentials returns a user name and a password for each new connection.
type credentials = func(context.Context) (string, string, error)

// credentialsFor returns nil if there is no password file. The user and the password given are the URL's.
func (f Files) credentialsFor(user, password string) (credentials, error) {
	if f.Password == "" {
		return nil, nil
	}
	if password != "" {
		return nil, fault.Field("redis-password-file", "is given, so the URL must not hold a password too")
	}
	if _, err := f.readPassword(); err != nil {
		return nil, fault.Field("redis-password-file", "is not usable: %v", err)
	}
	return func(context.Context) (string, string, error) {
		current, err := f.readPassword()
		return user, current, err
	}, nil
}

func (f Files) readPassword() (string, error) {
	text, err := textfile.Read(f.Password)
	if err != nil {
		return "", err
	}
	password := strings.TrimSpace(string(text))
	if password == "" {
		return "", fmt.Errorf("%s is empty", f.Password)
	}
	if strings.ContainsAny(password, "\r\n\x00") {
		return "", fmt.Errorf("%s must hold the password alone, on one line of text", f.Password)
	}
	return password, nil
}

// secure adds the authority and the client certificate to a URL's TLS settings, which are nil for a plain URL.
func (f Files) secure(config *tls.Config) error {
	if f.CA == "" && f.Cert == "" && f.Key == "" {
		return nil
	}
	if config == nil {
		return fault.Field("redis", "must start with rediss for an authority or a client certificate to be used")
	}
	if err := f.trustAuthority(config); err != nil {
		return err
	}
	return f.offerCertificate(config)
}

func (f Files) trustAuthority(config *tls.Config) error {
	if f.CA == "" {
		return nil
	}
	text, err := textfile.Read(f.CA)
	if err != nil {
		return fault.Field("redis-ca", "is not usable: %v", err)
	}
	config.RootCAs = x509.NewCertPool()
	if !config.RootCAs.AppendCertsFromPEM(text) {
		return fault.Field("redis-ca", "is not usable: %s holds no PEM certificate", f.CA)
	}
	return nil
}

func (f Files) offerCertificate(config *tls.Config) error {
	if f.Cert == "" && f.Key == "" {
		return nil
	}
	if f.Cert == "" || f.Key == "" {
		return fault.Field("redis-cert", "and redis-key must be given together")
	}
	if _, err := textfile.KeyPair(f.Cert, f.Key); err != nil {
		return fault.Field("redis-cert", "is not usable: %v", err)
	}
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		return textfile.KeyPair(f.Cert, f.Key)
	}
	return nil
}
