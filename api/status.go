package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/store"
)

const (
	statusPath = "/v1/campaigns/:id/status"
	// statusLife is for how long one read of Redis answers everyone who asks.
	statusLife = 500 * time.Millisecond
	// maxStatuses bounds the campaigns that are remembered. The one forgotten is the one unasked for longest.
	maxStatuses = 10_000
)

// errNotPublic is the same for a private campaign as for none, so that a stranger cannot probe for ids.
var errNotPublic = fault.New(fault.NotFound, "no public campaign has this id")

type statusKey struct{ namespace, campaign string }

// statusRead is one read of a campaign. Its other fields are set before done is closed, and never after.
type statusRead struct {
	done        chan struct{}
	status      wire.CampaignStatus
	err         error
	at, staleAt time.Time
}

func (r *statusRead) isStale() bool {
	select {
	case <-r.done:
		return !time.Now().Before(r.staleAt)
	default:
		return false
	}
}

func (r *statusRead) run(ctx context.Context, issuer *coupon.Issuer, id string) {
	defer close(r.done)
	// Others share the read, so it does not end with its first caller. The engine bounds it.
	c, err := issuer.CampaignSummary(context.WithoutCancel(ctx), id)
	r.at = time.Now()
	r.staleAt = r.at.Add(statusLife)
	r.err = err
	if errors.Is(err, store.ErrNotFound) || err == nil && !c.Public {
		r.err = errNotPublic
	}
	r.status = wire.CampaignStatus{
		Name: c.Name, State: string(c.State), Remaining: c.OnOffer(), NextOpensAt: c.NextOpensAt, ServerTime: c.AsOf,
	}
	// A page that has counted down to the opening must not be told that it is still to come.
	if untilOpening := c.NextOpensAt.Sub(c.AsOf); untilOpening > 0 && untilOpening < statusLife {
		r.staleAt = r.at.Add(untilOpening)
	}
}

// statusCache keeps what Redis is asked in proportion to campaigns, and not to callers.
type statusCache struct {
	mu    sync.Mutex // so that of those who find a read stale, only one starts the next
	reads *lru.Cache[statusKey, *statusRead]
}

func newStatusCache() *statusCache {
	reads, _ := lru.New[statusKey, *statusRead](maxStatuses) // fails only for a size below one
	return &statusCache{reads: reads}
}

// join returns the read that answers a caller, and whether that caller must run it.
func (c *statusCache) join(key statusKey) (read *statusRead, isFirst bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	read, known := c.reads.Get(key)
	if known && !read.isStale() {
		return read, false
	}
	read = &statusRead{done: make(chan struct{})}
	c.reads.Add(key, read)
	return read, true
}

func getStatus(x *exchange) error {
	issuer, id, err := x.named()
	if err := cmp.Or(err, check.Name("id", id)); err != nil {
		return err
	}
	read, isFirst := x.server.statuses.join(statusKey{cmp.Or(x.query("namespace"), check.DefaultNamespace), id})
	if isFirst {
		read.run(x.Context, issuer, id)
	}
	select {
	case <-read.done:
	case <-x.Done():
		return fault.Ended(x)
	}
	if read.err != nil {
		return read.err
	}
	status := read.status
	status.ServerTime = status.ServerTime.Add(time.Since(read.at)).Truncate(time.Millisecond)
	x.gin.Header("Cache-Control", "private, max-age=1")
	if x.server.config.PublicStatus {
		x.gin.Header("Cache-Control", "public, max-age=1")
	}
	return reply(x, http.StatusOK, status, nil)
}
