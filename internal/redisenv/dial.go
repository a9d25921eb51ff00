package redisenv

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"time"

	"github.com/redis/go-redis/v9"
)

type dialer = func(ctx context.Context, network, address string) (net.Conn, error)

// dialerOfHosts verifies each host's certificate against the host dialled. go-redis would verify all
// against the URL's first host, which is config's ServerName. It returns nil, for the default, without TLS.
func dialerOfHosts(config *tls.Config, timeout time.Duration) dialer {
	if config == nil {
		return nil
	}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		host, _, err := net.SplitHostPort(address)
		if err != nil {
			return nil, err
		}
		dial := redis.NewDialer(&redis.Options{DialTimeout: timeout, TLSConfig: configFor(host, config)})
		return dial(ctx, network, address)
	}
}

func configFor(host string, ofURL *tls.Config) *tls.Config {
	config := ofURL.Clone()
	urlHasName := ofURL.ServerName != "" && net.ParseIP(ofURL.ServerName) == nil
	switch {
	case net.ParseIP(host) == nil || !urlHasName:
		config.ServerName = host
	case !ofURL.InsecureSkipVerify:
		// Managed Clusters announce their nodes by number, and give them all a certificate for the name in the URL.
		// So either will do here. crypto/tls can check only one, so the whole of its check is replaced.
		config.InsecureSkipVerify = true
		config.VerifyConnection = func(state tls.ConnectionState) error {
			return verifyEither(state.PeerCertificates, ofURL.RootCAs, host, ofURL.ServerName)
		}
	}
	return config
}

// verifyEither accepts a chain that leads to the roots and is for one of two hosts.
// crypto/tls has already refused an empty one.
func verifyEither(chain []*x509.Certificate, roots *x509.CertPool, host, otherHost string) error {
	options := x509.VerifyOptions{DNSName: host, Roots: roots, Intermediates: x509.NewCertPool()}
	if chain[0].VerifyHostname(otherHost) == nil {
		options.DNSName = otherHost
	}
	for _, intermediate := range chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	if _, err := chain[0].Verify(options); err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: chain, Err: err}
	}
	return nil
}
