package redisenv

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

// maxRemembered is how many of its latest connections to each address a [shunner] can close.
const maxRemembered = 32

var errShunned = errors.New("the Sentinel has stopped answering")

// shunner is the dialer of a Sentinel client. go-redis asks one Sentinel until that fails, and does not take
// the end of a dial's time for a failure. So it would never leave one that has gone silent.
type shunner struct {
	next dialer

	mu           sync.Mutex
	latest       map[string][]net.Conn
	shunnedUntil map[string]time.Time
}

// shunners has one for each Sentinel client that [Client] has made.
var shunners PerClient[redis.Client, shunner]

func newSentinelClient(o *redis.FailoverOptions) *redis.Client {
	s := &shunner{next: o.Dialer, latest: map[string][]net.Conn{}, shunnedUntil: map[string]time.Time{}}
	if s.next == nil {
		s.next = redis.NewDialer(&redis.Options{DialTimeout: o.DialTimeout})
	}
	o.Dialer = s.dial
	client := redis.NewFailoverClient(o)
	shunners.Attach(client, s)
	return client
}

func (s *shunner) dial(ctx context.Context, network, address string) (net.Conn, error) {
	s.mu.Lock()
	isShunned := time.Now().Before(s.shunnedUntil[address])
	s.mu.Unlock()
	if isShunned {
		return nil, errShunned
	}
	conn, err := s.next(ctx, network, address)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	earlier := s.latest[address]
	s.latest[address] = append(earlier[max(len(earlier)+1-maxRemembered, 0):], conn)
	return conn, nil
}

// Shun has a client's calls to a Sentinel fail at once for a while. It does nothing unless [Client] made that client.
func Shun(client *redis.Client, address string, d time.Duration) {
	s := shunners.Of(client)
	if s == nil {
		return
	}
	s.mu.Lock()
	s.shunnedUntil[address] = time.Now().Add(d)
	conns := s.latest[address]
	delete(s.latest, address)
	s.mu.Unlock()
	for _, conn := range conns {
		_ = conn.Close() // most are closed already
	}
}
