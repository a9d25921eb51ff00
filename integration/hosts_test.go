package integration

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

// hostCertificates has a file with a key and a certificate for each of some hosts, and a file that trusts them all.
type hostCertificates struct {
	byHost    map[string]string
	authority string
}

func certificatesFor(t *testing.T, hosts ...string) hostCertificates {
	c, all := hostCertificates{byHost: map[string]string{}}, ""
	for _, host := range hosts {
		key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
		template := &x509.Certificate{
			Subject: pkix.Name{CommonName: host}, IsCA: true, BasicConstraintsValid: true,
			NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		}
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = []net.IP{ip}
		} else {
			template.DNSNames = []string{host}
		}
		der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
		public := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
		private := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})
		c.byHost[host] = saved(t, "host.pem", public+string(private))
		all += public
	}
	c.authority = saved(t, "authority.pem", all)
	return c
}

// options are those of a server that shows one host's certificate.
func (c hostCertificates) options(host string) redistest.Options {
	const config = "tls-cert-file %s\ntls-key-file %[1]s\ntls-ca-cert-file %s\n" +
		"tls-auth-clients no\ntls-replication yes\ntls-cluster yes\n"
	return redistest.Options{
		TLS:    &tls.Config{InsecureSkipVerify: true}, // for the test's own commands
		Config: fmt.Sprintf(config, c.byHost[host], c.authority),
	}
}

func (c hostCertificates) show(node *redistest.Server, host string) {
	node.Do("config", "set", "tls-cert-file", c.byHost[host], "tls-key-file", c.byHost[host])
}

// connect opens a store, and writes to every primary.
func (c hostCertificates) connect(t *testing.T, url string) error {
	st, err := store.Open(t.Context(), url, store.Config{CAFile: c.authority})
	if err != nil {
		return err
	}
	defer func() { _ = st.Close() }()
	return st.Ready(t.Context())
}

func TestEachHostIsVerifiedAgainstItsOwnCertificate(t *testing.T) {
	t.Parallel()
	const number, name, stranger = "127.0.0.1", "localhost", "stranger.test"
	c := certificatesFor(t, number, name, stranger)

	t.Run("Sentinel", func(t *testing.T) {
		primary := redistest.StartWith(t, c.options(number))
		o := c.options(name)
		o.Config += fmt.Sprintf("sentinel monitor main 127.0.0.1 %d 1\n", primary.Port)
		o.Args = []string{"--sentinel"}
		url := fmt.Sprintf("rediss+sentinel://localhost:%d?master_name=main", redistest.StartWith(t, o).Port)
		require.NoError(t, c.connect(t, url))

		c.show(primary, name)
		require.NoError(t, c.connect(t, url), "a node that is known by number may show the URL's name")
		c.show(primary, stranger)
		require.ErrorContains(t, c.connect(t, url), "certificate")
		require.NoError(t, c.connect(t, url+"&skip_verify=true"))
		certificatesFor(t, number).show(primary, number)
		require.ErrorContains(t, c.connect(t, url), "unknown authority")
	})
	t.Run("Cluster", func(t *testing.T) {
		redistest.SkipIfShort(t)
		d := newCluster(t, c.options(number), 0).expectNoFaults()
		c.show(d.nodes[0], name)
		url := strings.Replace(d.url, number, name, 1)
		require.NoError(t, c.connect(t, url))
		c.show(d.nodes[2], stranger)
		require.ErrorContains(t, c.connect(t, url), "certificate")
	})
}
