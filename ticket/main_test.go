package ticket_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, redistest.DriverGoroutines...) }

// desk is an issuer with the sequence "s", on its own Redis and behind a proxy.
type desk struct {
	*ticket.Issuer
	t     *testing.T
	redis *redistest.Server
	proxy *redistest.Proxy
}

func newDesk(t *testing.T, spec ticket.SequenceSpec) *desk {
	d := (&desk{t: t, redis: redistest.Start(t)}).another()
	_, _, err := d.CreateSequence(t.Context(), "s", spec)
	require.NoError(t, err)
	return d
}

func (d *desk) another() *desk {
	proxy := redistest.NewProxy(d.t, d.redis.Addr())
	issuer, err := ticket.New(redistest.Open(d.t, proxy.URL(), store.Config{}), ticket.Config{})
	require.NoError(d.t, err)
	return &desk{issuer, d.t, d.redis, proxy}
}

func (d *desk) create(req ticket.CreateRequest) ticket.Result {
	d.t.Helper()
	req.Sequence = "s"
	result, err := d.Create(d.t.Context(), req)
	require.NoError(d.t, err)
	return result
}

func (d *desk) next() string { return d.create(ticket.CreateRequest{}).Ticket.ID }

func (d *desk) claim(ttl time.Duration) ticket.Claim {
	d.t.Helper()
	claim, _, err := d.Claim(d.t.Context(), ticket.ClaimRequest{Sequence: "s", TTL: ttl})
	require.NoError(d.t, err)
	return claim
}

func (d *desk) get(id string) ticket.Ticket {
	d.t.Helper()
	found, err := d.Ticket(d.t.Context(), "s", id)
	require.NoError(d.t, err)
	return found
}

func (d *desk) sequence() ticket.Sequence {
	d.t.Helper()
	s, err := d.Sequence(d.t.Context(), "s")
	require.NoError(d.t, err)
	return s
}

func (d *desk) list(sequence string, filter ticket.Filter) (all []ticket.Ticket) {
	d.t.Helper()
	for q := (ticket.Query{Sequence: sequence, Filter: filter, Limit: 3}); ; {
		page, err := d.Tickets(d.t.Context(), q)
		require.NoError(d.t, err)
		if all, q.Cursor = append(all, page.Items...), page.Next; page.Next == "" {
			return all
		}
	}
}

func (d *desk) ids(filter ticket.Filter) (ids string) {
	for _, each := range d.list("s", filter) {
		ids += each.ID
	}
	return ids
}

func (d *desk) audited() {
	d.t.Helper()
	audit, err := d.Audit(d.t.Context(), "s")
	require.NoError(d.t, err)
	require.Empty(d.t, audit.Problems)
}

func ok(t *testing.T) func(ticket.Result, error) ticket.Ticket {
	return func(result ticket.Result, err error) ticket.Ticket {
		t.Helper()
		require.NoError(t, err)
		return result.Ticket
	}
}

func errOf(_ ticket.Result, err error) error { return err }
