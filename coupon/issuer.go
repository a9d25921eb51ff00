package coupon

import (
	"cmp"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/lua"
	"github.com/firstcome-go/firstcome/store"
)

// Refusals. The errors that any call can give are in the store package.
var (
	ErrNotOpen         error = fault.NotOpen
	ErrPaused          error = fault.Paused
	ErrClosed          error = fault.Closed
	ErrLimitReached    error = fault.LimitReached
	ErrSoldOut         error = fault.SoldOut
	ErrForbidden       error = fault.Forbidden
	ErrAlreadyRedeemed error = fault.AlreadyRedeemed
	ErrRevoked         error = fault.Revoked
	ErrExpired         error = fault.Expired
	ErrBusy            error = fault.Busy
	ErrLost            error = fault.LeaseLost
	ErrOrder           error = fault.LockOrder
	ErrCursorExpired   error = fault.CursorExpired
	ErrStale           error = fault.Stale
)

var program = engine.Compile(lua.Coupon)

// Config configures an [Issuer]. The zero value works.
type Config struct {
	// Namespace names an independent set of campaigns, with their codes, users
	// and events. The default is "default".
	Namespace string
	// TTL is how long a campaign stays locked after its holder dies in
	// [Issuer.IssueWith], and the default for [Issuer.Lock]. The default is 10 s.
	TTL time.Duration
}

// Issuer runs the campaigns of one namespace. It holds no state of its own, is
// cheap to make and is safe for concurrent use.
type Issuer struct {
	scope engine.Scope
	ttl   time.Duration
}

// New returns an Issuer. It gives [store.ErrNotDurable] for a Redis that would lose writes in a crash.
func New(st *store.Store, config Config) (*Issuer, error) {
	if err := (*engine.Engine)(st).CheckDurable(); err != nil {
		return nil, err
	}
	namespace, ttl := cmp.Or(config.Namespace, check.DefaultNamespace), cmp.Or(config.TTL, lease.DefaultTTL)
	if err := cmp.Or(check.Name("namespace", namespace), check.TTL(ttl)); err != nil {
		return nil, err
	}
	return &Issuer{(*engine.Engine)(st).Scope(program, namespace), ttl}, nil
}
