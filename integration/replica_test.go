package integration

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

func TestAStalledReplicaFailsEverythingClosed(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	primary := redistest.StartDurable(t)
	replica := primary.AddReplicas(t, 1)[0]
	st := redistest.Open(t, primary.URL(), store.Config{Replicas: 1})
	unsafe := redistest.Open(t, primary.URL(), store.Config{MaxReplicas: store.NoReplicas})
	locker, issuer, ctx := must(lock.New(st, lock.Config{})), must(coupon.New(st, coupon.Config{})), t.Context()
	hold := must(locker.Lock(ctx, lock.HoldRequest{Keys: []string{"held"}, TTL: time.Hour}))
	_, _, err := issuer.CreateCampaign(ctx, "a", coupon.CampaignSpec{Stock: 1})
	require.NoError(t, err)

	bystander := must(coupon.New(redistest.OpenAsGiven(t, primary.URL(), store.Config{}), coupon.Config{}))
	replica.Signal(syscall.SIGSTOP)
	req := coupon.Request{User: "u", Campaigns: []string{"a"}, IdempotencyKey: "k"}
	must(must(coupon.New(unsafe, coupon.Config{})).Issue(ctx, req))
	// A renewal, a replay and a refusal. They go together, as a process sends nothing once it has missed an ack.
	calls := []func() error{
		func() error { return errorOf(locker.Renew(ctx, hold.ID)) },
		func() error { return errorOf(issuer.Issue(ctx, req)) },
		func() error {
			return errorOf(bystander.Issue(ctx, coupon.Request{User: "v", Campaigns: req.Campaigns}))
		},
	}
	inParallel(len(calls), len(calls), func(i int) {
		err := calls[i]()
		isUnreported := errors.Is(err, store.ErrOutcomeUnknown) || errors.Is(err, store.ErrUnavailable)
		assert.True(t, isUnreported, "%d: %v", i, err)
	})
	_, err = issuer.Events(ctx, coupon.EventQuery{})
	require.ErrorIs(t, err, store.ErrUnavailable)
	for range 5 {
		_, err := locker.Acquire(ctx, "k")
		require.Error(t, err)
	}
	replica.Signal(syscall.SIGCONT)
	redistest.Eventually(t, "acks", func() bool {
		_, err = issuer.Issue(ctx, req)
		return !errors.Is(err, store.ErrOutcomeUnknown) && !errors.Is(err, store.ErrUnavailable)
	})
	require.NoError(t, err)
	require.NoError(t, must(locker.TryAcquire(ctx, "k")).Release(ctx), "nothing is held afterwards")
}

func TestBracesInNamesSurviveClusterMigration(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	d := newCluster(t, redistest.Options{}, 0).expectNoFaults()
	st := redistest.Open(t, d.url, store.Config{})
	names, shards := []string{"a{b", "{}", "}x", "a", "%7B%7D"}, map[int]bool{}
	for _, name := range names {
		locker := must(lock.New(st, lock.Config{Namespace: name}))
		lease := must(locker.TryAcquire(t.Context(), names...))
		key := "firstcome:{lock:" + url.PathEscape(name) + "}:main"
		shards[d.primary(key).Port] = true
		moved := make(chan struct{})
		go func() {
			defer close(moved)
			d.migrate(key)
		}()
		for moving := true; moving; {
			select {
			case <-moved:
				moving = false
			default:
			}
			_, err := locker.TryAcquire(t.Context(), name)
			require.ErrorIs(t, err, lock.ErrBusy)
		}
		defer func() { assert.NoError(t, lease.Release(t.Context())) }()
	}
	assert.Greater(t, len(shards), 1, "namespaces spread over the shards")
}

// certificate makes one for 127.0.0.1. A Cluster's nodes also show it to each other as clients.
func certificate(t *testing.T) (certFile, keyFile string, config *tls.Config) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	der, roots := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)), x509.NewCertPool()
	roots.AddCert(must(x509.ParseCertificate(der)))
	certFile, keyFile = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	check(os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))
	block := &pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}
	check(os.WriteFile(keyFile, pem.EncodeToMemory(block), 0o600))
	return certFile, keyFile, &tls.Config{RootCAs: roots}
}

func TestEverythingWorksOverTLSWithAnACLUser(t *testing.T) {
	redistest.SkipIfShort(t)
	if runtime.GOOS == "darwin" {
		t.Skip("macOS ignores SSL_CERT_FILE")
	}
	t.Parallel()
	cert, key, trust := certificate(t)
	o := redistest.Options{TLS: trust, Config: fmt.Sprintf(
		"tls-cert-file %s\ntls-key-file %s\ntls-ca-cert-file %[1]s\n"+
			"tls-auth-clients no\ntls-replication yes\ntls-cluster yes\n", cert, key)}
	for _, d := range []*deployment{newSentinel(t, o).expectNoFaults(), newCluster(t, o, 1).expectNoFaults()} {
		env := []string{"SSL_CERT_FILE=" + cert, "FIRSTCOME_REDIS=" + d.url, "FIRSTCOME_REPLICAS=1"}
		server := apitest.Serve(t, env, "--tls-cert", cert, "--tls-key", key)
		assert.NotContains(t, server.Output(), "secret")
		c := must(client.New(client.Config{
			Servers:    []string{"https" + server.URL[len("http"):]},
			HTTPClient: &http.Client{Transport: &http.Transport{TLSClientConfig: trust}},
		}))
		createCampaign(t, c, "a", 1)
		must(c.Issue(t.Context(), ask("u", "a")))
		must(c.AcquireLease(t.Context(), wire.LeaseRequest{Keys: []string{"k"}}))
		must(c.CreateSequence(t.Context(), "s", wire.SequenceSpec{}))
		assert.Equal(t, "T1", must(c.CreateTicket(t.Context(), "s", wire.TicketRequest{})).Value.ID)
		output, status := apitest.Run(t, env, "doctor")
		assert.Zero(t, status, output)
	}
}

func TestDoctorSaysWhatCouldBeLost(t *testing.T) {
	server := redistest.Start(t, "--maxmemory", "100mb", "--maxmemory-policy", "volatile-lru")
	server.Do("acl", "setuser", "narrow", "on", ">hunter2", "~*", "+@all", "-xadd")
	output, status := apitest.Run(t, nil, "doctor",
		"--redis", "redis://narrow:hunter2@"+server.Addr(), "--replicas", "1")
	assert.Equal(t, 1, status)
	assert.Regexp(t, `(?s)ok +version.*UNSAFE +eviction.*noeviction.*no append-only file.*0 of the 1 replicas.*`+
		`denied PUBLISH, SUBSCRIBE, XADD`, output)
	assert.NotContains(t, output, "hunter2")
}

func TestDoctorDoesNotCountAReplicaThatHasStoppedAcknowledging(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	d := &deployment{t: t}
	durable := redistest.Options{Config: baseConfig + "appendfsync always\n"}
	primary := d.start(durable, 1, "")[0]
	replica := d.start(durable, 1, fmt.Sprintf("replicaof 127.0.0.1 %d\n", primary.Port))[0]
	d.awaitReplicas(primary, 1)
	diagnosis := func(want int, finding string) (output string) {
		redistest.Eventually(t, fmt.Sprint("exit status ", want), func() bool {
			time.Sleep(200 * time.Millisecond) // each look is a process
			var status int
			output, status = apitest.Run(t, nil, "doctor", "--redis", primary.URL(), "--replicas", "1")
			return status == want && strings.Contains(output, finding)
		})
		return output
	}
	diagnosis(0, "")
	replica.Signal(syscall.SIGSTOP)
	output := diagnosis(1, "only 0 of the 1 replicas that writes wait for")
	assert.Contains(t, output, "a trial write reached 0 of the 1 replicas")
}
