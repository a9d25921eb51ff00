package integration

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

const (
	saleCampaign = "sale"
	saleStock    = 100
	saleUsers    = 5000
	// saleTimeout only ends a run that is stuck.
	saleTimeout = 4 * time.Minute
)

// intent is what a user does with a unit.
type intent int

const (
	pays intent = iota
	lapses
	releases
)

func intentOf(user int) intent { return intent(user % 3) }

// sale is a crowd that reserves through several servers, and all that it was told.
type sale struct {
	t       *testing.T
	ctx     context.Context
	clients []*client.Client
	calls   atomic.Int64
	audits  atomic.Int64
	won     winners

	mu       sync.Mutex
	told     map[string][]client.Result[wire.Reservation]
	released map[string]bool
}

// insist repeats a call, on one server after another, until it has an answer. It reports whether that is success.
func (s *sale) insist(call func(*client.Client) error) bool {
	passing := []error{client.ErrOutcomeUnknown, client.ErrUnavailable, client.ErrOverloaded, client.ErrBusy}
	for server := int(s.calls.Add(1)); !s.t.Failed(); server++ {
		err := call(s.clients[server%len(s.clients)])
		mayPass := slices.ContainsFunc(passing, func(target error) bool { return errors.Is(err, target) })
		if !mayPass || s.ctx.Err() != nil {
			return assert.NoError(s.t, err)
		}
		time.Sleep(5 * time.Millisecond)
	}
	return false
}

func (s *sale) reserve(user int) wire.Reservation {
	// Only those who are meant to lapse can, however slow the machine is.
	ttl := time.Hour
	if intentOf(user) == lapses {
		ttl = 100 * time.Millisecond
	}
	request := wire.ReserveRequest{
		User:      strconv.Itoa(user),
		Campaigns: []string{saleCampaign},
		TTL:       new(wire.Duration(ttl)),
		Waitlist:  true,
	}
	var result client.Result[wire.Reservation]
	s.insist(func(c *client.Client) (err error) {
		result, err = c.Reserve(s.ctx, request, client.WithKey("k"))
		return err
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.told[request.User] = append(s.told[request.User], result)
	return result.Value
}

func (s *sale) pay(r wire.Reservation) {
	s.insist(func(c *client.Client) error {
		result, err := c.Confirm(s.ctx, r.ID, wire.ConfirmRequest{})
		if err == nil {
			s.won.add(s.t, result.Value.Coupons[0])
		}
		return err
	})
}

func (s *sale) release(r wire.Reservation) {
	released := s.insist(func(c *client.Client) error { return c.ReleaseReservation(s.ctx, r.ID) })
	s.mu.Lock()
	defer s.mu.Unlock()
	s.released[r.User] = released
}

// checkOut has at most this many of those who hold a unit pay for it or release it.
func (s *sale) checkOut(most int) {
	var held []wire.Reservation
	s.insist(func(c *client.Client) error {
		held = nil
		for r, err := range c.Reservations(s.ctx, client.ReservationsQuery{Campaign: saleCampaign, State: "held"}) {
			if err != nil {
				return err
			}
			if intentOf(must(strconv.Atoi(r.User))) != lapses {
				held = append(held, r)
			}
		}
		return nil
	})
	for _, r := range held[:min(most, len(held))] {
		if intentOf(must(strconv.Atoi(r.User))) == pays {
			s.pay(r)
		} else {
			s.release(r)
		}
	}
}

func (s *sale) audit() {
	s.insist(func(c *client.Client) error {
		audit, err := c.AuditCampaign(s.ctx, saleCampaign)
		if err == nil {
			assert.Empty(s.t, audit.Problems, "an audit during the drop")
			s.audits.Add(1)
		}
		return err
	})
}

// arrive is one user's visit. Arrivals also set the pace of all else, so that it happens amid the crowd.
func (s *sale) arrive(user int) {
	reservation := s.reserve(user)
	if intentOf(user) == releases && user%10 == 0 {
		s.release(reservation) // most of these leave from the middle of the list
	}
	if user%7 == 0 {
		s.reserve(user) // a second click, with the same key
	}
	if user%100 == 99 {
		s.checkOut(3) // 150 in all, of the 200 or so that the stock needs
	}
	if user%500 == 250 {
		s.audit()
	}
}

// run sends on faults each time that a server is to be killed.
func (s *sale) run(faults chan<- struct{}) {
	defer close(faults)
	fault := func() {
		select {
		case faults <- struct{}{}:
		case <-s.ctx.Done():
		}
	}
	inParallel(saleUsers, 48, func(user int) {
		if user%800 == 400 {
			fault()
		}
		s.arrive(user)
	})
	fault()
	for s.won.count() < saleStock && !s.t.Failed() {
		s.checkOut(saleStock)
		time.Sleep(10 * time.Millisecond)
	}
}

// checkUser compares what a user was told with their record and their events.
func (s *sale) checkUser(record wire.Reservation, list *replayedList) {
	t := s.t
	user := record.User
	require.EqualValues(t, list.stateOf(user), record.State, user)
	_, hasPaid := s.won.coupons[user]
	require.Equal(t, hasPaid, record.State == "confirmed", user)
	require.Equal(t, s.released[user], record.State == "released", user)
	if record.State == "waiting" {
		require.EqualValues(t, slices.Index(list.waiting, user)+1, record.Position, user)
	}
	first := list.first[user].Reservation
	for _, result := range s.told[user] {
		require.Equal(t, record.ID, result.Value.ID, user)
		if !result.Value.ExpiresAt.IsZero() {
			require.Equal(t, record.ExpiresAt, result.Value.ExpiresAt, user)
		}
		if !result.Replayed {
			require.EqualValues(t, first.State, result.Value.State, user)
			require.Equal(t, first.Position, result.Value.Position, user)
		}
	}
}

// loseReplies drops the reply to one in ten of the scripts that have each step, and counts those.
func loseReplies(proxy *redistest.Proxy, steps ...string) map[string]*atomic.Int64 {
	seen := map[string]int{}
	lost := map[string]*atomic.Int64{}
	for _, step := range steps {
		lost[step] = new(atomic.Int64)
	}
	proxy.Inject(func(call []byte) redistest.Fault {
		for _, step := range steps {
			if !redistest.HasStep(call, step) {
				continue
			}
			seen[step]++
			if seen[step]%10 == 0 {
				lost[step].Add(1)
				return redistest.DropReply
			}
		}
		return redistest.Pass
	})
	return lost
}

func TestReservationsGiveExactlyTheStockInTheOrderOfTheList(t *testing.T) {
	redistest.SkipIfShort(t)
	redis := redistest.StartDurable(t)
	proxy := redistest.NewProxy(t, redis.Addr())
	servers, clients := fleet(t, 3, proxy.URL())
	// It has no limit for a user, which would hide a second reservation.
	createCampaign(t, clients[0], saleCampaign, saleStock)
	ctx, cancel := context.WithTimeout(t.Context(), saleTimeout)
	s := &sale{
		t:        t,
		ctx:      ctx,
		clients:  clients,
		told:     map[string][]client.Result[wire.Reservation]{},
		released: map[string]bool{},
	}
	lost := loseReplies(proxy, "reserve", "confirm", "release")

	var crowd sync.WaitGroup
	defer crowd.Wait()
	defer cancel()
	faults := make(chan struct{})
	crowd.Go(func() { s.run(faults) })
	kills := 0
	for range faults {
		servers[kills%len(servers)].Restart()
		kills++
	}
	proxy.Inject(nil)

	list := replayList(readFeed(t, must(coupon.New(redis.Store(), coupon.Config{}))), saleCampaign)
	t.Logf("%d kills, %d audits, events %v", kills, s.audits.Load(), list.counts)
	require.Empty(t, list.found)
	require.False(t, t.Failed(), "the crowd gave up")
	// The crowd's clients may still have connections to killed processes.
	reader := clientOf(t, servers[0])
	agree(t, reader, saleCampaign, saleStock, s.won.coupons)
	records := collect(t, reader.Reservations(ctx, client.ReservationsQuery{Campaign: saleCampaign}))
	require.Equal(t, saleUsers, len(records), "reservations")
	require.Equal(t, saleUsers, len(list.first), "users with a reservation")
	for _, record := range records {
		s.checkUser(record, list)
	}

	assert.Positive(t, kills, "no server was killed")
	assert.Positive(t, s.audits.Load(), "no audit ran during the drop")
	for step, count := range lost {
		t.Logf("%d replies to %s were lost", count.Load(), step)
		assert.Positive(t, count.Load(), "no reply to %s was lost", step)
	}
	assert.Positive(t, list.counts[coupon.EventReservationOffered], "no offer was made")
	assert.Positive(t, list.counts[coupon.EventReservationExpired], "nothing lapsed")
	assert.Positive(t, list.counts[coupon.EventReservationReleased], "nothing was released")
}
