package store_test

import (
	"context"
	"log/slog"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/lua"
	"github.com/firstcome-go/firstcome/model"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

var lastUser atomic.Int64

// shop is one process that uses the campaign "a", the sequence "s" and some locks.
type shop struct {
	t       *testing.T
	store   *store.Store
	coupons *coupon.Issuer
	tickets *ticket.Issuer
	locks   *lock.Locker
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// slowTest is for one that mostly waits.
func slowTest(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
}

func openShop(t *testing.T, url string, config store.Config) *shop {
	t.Helper()
	config.Logger = slog.New(slog.DiscardHandler)
	st := redistest.OpenAsGiven(t, url, config)
	return &shop{
		t: t, store: st,
		coupons: must(coupon.New(st, coupon.Config{})),
		tickets: must(ticket.New(st, ticket.Config{})),
		locks:   must(lock.New(st, lock.Config{})),
	}
}

func (s *shop) setUp() *shop {
	s.t.Helper()
	_, _, err := s.coupons.CreateCampaign(s.t.Context(), "a", coupon.CampaignSpec{Stock: 1_000_000})
	require.NoError(s.t, err)
	_, _, err = s.tickets.CreateSequence(s.t.Context(), "s", ticket.SequenceSpec{})
	require.NoError(s.t, err)
	return s
}

func newRequest() coupon.Request {
	return coupon.Request{User: "u" + strconv.FormatInt(lastUser.Add(1), 10), Campaigns: []string{"a"}}
}

func (s *shop) issue() error {
	_, err := s.coupons.Issue(s.t.Context(), newRequest())
	return err
}

func (s *shop) create() error {
	_, err := s.tickets.Create(s.t.Context(), ticket.CreateRequest{Sequence: "s"})
	return err
}

func (s *shop) lock() error {
	return s.locks.Do(s.t.Context(), []string{"k"}, func(context.Context, *lock.Lease) error { return nil })
}

// sell gives out so many coupons and tickets.
func (s *shop) sell(count int) {
	s.t.Helper()
	for range count {
		require.NoError(s.t, s.issue())
		require.NoError(s.t, s.create())
	}
}

func (s *shop) requireRefused(want error) {
	s.t.Helper()
	require.ErrorIs(s.t, s.issue(), want)
	require.ErrorIs(s.t, s.create(), want)
}

func (s *shop) scopes() []engine.Scope {
	e := (*engine.Engine)(s.store)
	return []engine.Scope{e.Scope(engine.Compile(lua.Coupon), "default"), e.Scope(engine.Compile(lua.Ticket), "s")}
}

// losses returns that of the campaigns, and that of the sequence.
func (s *shop) losses() (losses []*model.Loss) {
	for _, scope := range s.scopes() {
		losses = append(losses, must(scope.Loss(s.t.Context())))
	}
	return losses
}

func (s *shop) acceptLosses() {
	for _, scope := range s.scopes() {
		must(scope.AcceptLoss(s.t.Context(), 0))
	}
}
