package primary

import (
	"context"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/redisenv"
)

const (
	// helloChannel is where each Sentinel announces itself on the nodes that it watches, every 2 s.
	helloChannel = "__sentinel__:hello"
	listenTime   = 2500 * time.Millisecond
	// discoveryInterval is the time between searches while no Sentinel is known.
	discoveryInterval = time.Minute
	// lostInterval is the same while none of those that were discovered answers.
	lostInterval = 2 * listenTime
	// maxSentinels bounds those that are asked.
	maxSentinels = 32
)

// sentinels is how to reach those that watch the primary. A go-redis client does not tell its own,
// and a plain URL can lead to a primary that has some. So unless a URL names them, they are discovered.
type sentinels struct {
	mu sync.Mutex
	// options is nil while none is known.
	options    *redis.FailoverOptions
	searchedAt time.Time
	// areLost says that none answered when they were last asked. Others may have taken their place.
	areLost bool
}

// noteAnswers has no effect on those that a URL names, as no search is made for them.
func (s *sentinels) noteAnswers(count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.areLost = count == 0
}

func (s *sentinels) known() *redis.FailoverOptions {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.options
}

// discoverSoon is called while the primary has replicas, and so before the fault that may hide the Sentinels.
func (s *sentinels) discoverSoon(config Config) {
	node, isNode := config.Client.(*redis.Client)
	s.mu.Lock()
	since := time.Since(s.searchedAt)
	isWanted := s.options == nil && since > discoveryInterval || s.areLost && since > lostInterval
	isDue := isNode && config.Sentinels == nil && isWanted
	if isDue {
		s.searchedAt = time.Now()
	}
	s.mu.Unlock()
	if isDue {
		config.Go(func() { s.discover(config.Closing, node.WithTimeout(lookTimeout)) })
	}
}

// discover keeps the Sentinels that it hears if one of them answers. They are sent no credentials.
func (s *sentinels) discover(ctx context.Context, node *redis.Client) {
	found := listen(ctx, node)
	if views, _ := askEach(ctx, found, found.SentinelAddrs); len(views) > 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.options = found
		s.areLost = false
	}
}

func listen(ctx context.Context, node *redis.Client) *redis.FailoverOptions {
	ctx, cancel := context.WithTimeout(ctx, listenTime)
	defer cancel()
	found := &redis.FailoverOptions{Dialer: redisenv.OptionsFor("", node).Dialer}
	subscription := node.Subscribe(ctx, helloChannel)
	defer func() { _ = subscription.Close() }()
	stopWatching := context.AfterFunc(ctx, func() { _ = subscription.Close() })
	defer stopWatching()
	for len(found.SentinelAddrs) < maxSentinels {
		hello, err := subscription.ReceiveMessage(ctx)
		if err != nil {
			break // the time is up, or the user may not listen there
		}
		// The Sentinel's host, port, id and epoch; then the primary's name, host, port and epoch.
		fields := strings.Split(hello.Payload, ",")
		if len(fields) != 8 {
			continue
		}
		found.MasterName = fields[4]
		if address := net.JoinHostPort(fields[0], fields[1]); !slices.Contains(found.SentinelAddrs, address) {
			found.SentinelAddrs = append(found.SentinelAddrs, address)
		}
	}
	return found
}
