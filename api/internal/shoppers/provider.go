package shoppers

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rsa"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/golang-jwt/jwt/v5"
)

const (
	fetchTimeout   = 5 * time.Second
	maxRedirects   = 5
	maxKeySetBytes = 1 << 20
	minRSABits     = 2048
	// refreshEvery is how long a key that the provider has withdrawn stays in use.
	refreshEvery = 5 * time.Minute
	// refetchPause keeps tokens with made-up key ids from becoming requests to the provider.
	refetchPause = 10 * time.Second
)

// keySet is what the provider published at one time. It never changes.
type keySet struct {
	text []byte
	keys []publicKey
}

type publicKey struct {
	id, algorithm string
	key           jwt.VerificationKey
}

// matching returns the keys that may have signed a token. One with no key id may be signed by any.
func (s *keySet) matching(id, algorithm string) []jwt.VerificationKey {
	var keys []jwt.VerificationKey
	for _, k := range s.keys {
		if k.algorithm == algorithm && (id == "" || k.id == id) {
			keys = append(keys, k.key)
		}
	}
	return keys
}

// provider follows the keys that an identity provider publishes. While it cannot be reached, the last keys stay.
type provider struct {
	url    string
	client *http.Client
	log    *slog.Logger
	latest atomic.Pointer[keySet]

	mu       sync.Mutex
	tried    time.Time     // when the last fetch began
	fetching chan struct{} // closed when that fetch has ended
	overdue  bool          // whether it began after a quiet spell
}

func newProvider(address string, log *slog.Logger) (*provider, error) {
	parsed, err := url.Parse(address)
	if err != nil || !isSafe(parsed) {
		return nil, errors.New("it must be an https URL; http is only for loopback")
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	p := &provider{
		url:      address,
		client:   &http.Client{Transport: transport, Timeout: fetchTimeout, CheckRedirect: checkRedirect},
		log:      log,
		tried:    time.Now(),
		fetching: make(chan struct{}),
	}
	close(p.fetching)
	return p, p.fetch()
}

// isSafe reports whether nobody on the way to a URL could substitute keys of their own.
func isSafe(u *url.URL) bool {
	address, err := netip.ParseAddr(u.Hostname())
	isLoopback := u.Hostname() == "localhost" || err == nil && address.IsLoopback()
	return u.Scheme == "https" || u.Scheme == "http" && isLoopback
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if next.URL.Scheme != earlier[0].URL.Scheme || !isSafe(next.URL) {
		return errors.New("it redirects to a URL that is less safe")
	}
	if len(earlier) > maxRedirects {
		return errors.New("it redirects too often")
	}
	return nil
}

// current returns the keys. Under steady use they are refreshed in the background, and nobody waits.
// After a quiet spell they may be any age, so callers wait for the refresh.
func (p *provider) current(ctx context.Context) *keySet {
	if fetched, overdue := p.refresh(refreshEvery); overdue {
		await(ctx, fetched)
	}
	return p.latest.Load()
}

// renewed is for a token whose key is unknown, and may have been published since the last fetch.
func (p *provider) renewed(ctx context.Context) *keySet {
	fetched, _ := p.refresh(refetchPause)
	await(ctx, fetched)
	return p.latest.Load()
}

func await(ctx context.Context, fetched <-chan struct{}) {
	select {
	case <-fetched:
	case <-ctx.Done():
	}
}

// refresh starts a fetch unless one began within that time. Fetches cannot overlap, as each ends within fetchTimeout.
func (p *provider) refresh(within time.Duration) (fetched <-chan struct{}, overdue bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if age := time.Since(p.tried); age >= within {
		done := make(chan struct{})
		p.tried = time.Now()
		p.fetching = done
		p.overdue = age > 2*refreshEvery
		go func() {
			defer close(done)
			if err := p.fetch(); err != nil {
				p.log.Error("the identity provider gave no usable keys", "cause", err.Error())
			}
		}()
	}
	return p.fetching, p.overdue
}

func (p *provider) fetch() error {
	response, err := p.client.Get(p.url)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err // without the URL, whose query could hold a secret
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("it answers with status %d", response.StatusCode)
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, maxKeySetBytes+1))
	if err != nil {
		return err
	}
	if len(text) > maxKeySetBytes {
		return fmt.Errorf("its answer is over the limit of %d bytes", maxKeySetBytes)
	}
	if last := p.latest.Load(); last != nil && bytes.Equal(text, last.text) {
		return nil // a new keySet would have every token verified again
	}
	keys, err := parseKeys(text)
	if err != nil {
		return err
	}
	// A set with no usable key counts too, or the last key could never be withdrawn.
	p.latest.Store(&keySet{text: text, keys: keys})
	if len(keys) == 0 {
		return fmt.Errorf("it has no signing key for RS256 (of %d bits or more) or ES256", minRSABits)
	}
	return nil
}

// parseKeys skips the keys that it cannot use: providers publish others beside them, such as for encryption.
func parseKeys(text []byte) ([]publicKey, error) {
	var published struct {
		Keys []jsontext.Value `json:"keys"`
	}
	if json.Unmarshal(text, &published) != nil || published.Keys == nil {
		return nil, errors.New("its answer is not a JSON key set; give the jwks_uri of the provider's discovery page")
	}
	var keys []publicKey
	for _, value := range published.Keys {
		if key, usable := parseKey(value); usable {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

func parseKey(value jsontext.Value) (_ publicKey, usable bool) {
	var given jwkset.JWKMarshal
	if json.Unmarshal(value, &given) != nil || given.USE != "" && given.USE != jwkset.UseSig {
		return publicKey{}, false
	}
	// Only the numbers matter. Some providers' certificates and thumbprints would fail the library's checks.
	bare := jwkset.JWKMarshal{KTY: given.KTY, N: given.N, E: given.E, CRV: given.CRV, X: given.X, Y: given.Y}
	parsed, err := jwkset.NewJWKFromMarshal(bare, jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{SkipAll: true})
	if err != nil {
		return publicKey{}, false
	}
	found := publicKey{id: given.KID, key: parsed.Key()}
	switch key := found.key.(type) {
	case *rsa.PublicKey:
		found.algorithm = rs256
		usable = key.N.BitLen() >= minRSABits
	case *ecdsa.PublicKey:
		found.algorithm = es256
		usable = key.Curve == elliptic.P256()
	}
	return found, usable && slices.Contains([]string{"", found.algorithm}, string(given.ALG))
}
