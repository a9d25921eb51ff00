package integration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/pager"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

const scarceStock = 150

// operation is one acknowledged call: a token, rank or number, and when the call began and ended.
type operation struct {
	kind, name            string
	value                 int64
	called, returned, end int64 // for a lock, end is the last moment at which it was known to be held
}

func now() int64 { return time.Now().UnixNano() }

// chronicle makes calls for ever, retrying each under its name until it has an answer, and prints what is acknowledged.
func (a *actor) chronicle(kind string, call func(*operation) error) {
	for n := 0; ; n++ {
		op := operation{kind: kind, name: fmt.Sprint(a.args[0], "-", kind, "-", n), called: now()}
		err := call(&op)
		for ; err != nil && !errors.Is(err, coupon.ErrSoldOut); err = call(&op) {
			time.Sleep(20 * time.Millisecond)
		}
		if err == nil {
			fmt.Println(op.kind, op.name, op.value, op.called, cmp.Or(op.returned, now()), op.end)
		}
		time.Sleep(15 * time.Millisecond)
	}
}

func init() {
	roles["historian"] = func(a *actor) {
		locker, issuer, tickets := a.locker(2*time.Second), must(coupon.New(a.store, coupon.Config{})), must(ticket.New(a.store, ticket.Config{}))
		issue := func(op *operation) error {
			grant, err := issuer.Issue(a.ctx, coupon.Request{User: op.name, Campaigns: []string{op.kind}, IdempotencyKey: "k"})
			if err == nil {
				op.value = grant.Coupons[0].Rank
			}
			return err
		}
		go a.chronicle("plenty", issue)
		go a.chronicle("scarce", issue)
		go a.chronicle("ticket", func(op *operation) error {
			result, err := tickets.Create(a.ctx, ticket.CreateRequest{Sequence: "s", Parent: op.name, IdempotencyKey: op.name})
			op.value = result.Ticket.Number
			return err
		})
		a.chronicle("lock", func(op *operation) error {
			lease, err := locker.Acquire(a.ctx, "k")
			if err != nil {
				return err
			}
			defer func() { _ = lease.Release(a.ctx) }()
			op.value, op.returned = lease.Token("k"), now()
			time.Sleep(10 * time.Millisecond)
			op.end = now()
			return context.Cause(lease.Context())
		})
	}
}

// history is several processes using locks, coupons and tickets, and all that they were told.
type history struct {
	*deployment
	replicas    int
	actors, all []*apitest.Process
	pauses      [][2]int64
}

func newHistory(d *deployment, replicas int) *history {
	h := &history{deployment: d, replicas: replicas}
	issuer, tickets := h.library()
	for id, stock := range map[string]int64{"plenty": 1e9, "scarce": scarceStock} {
		_, _, err := issuer.CreateCampaign(d.t.Context(), id, coupon.CampaignSpec{Stock: stock})
		require.NoError(d.t, err)
	}
	_, _, err := tickets.CreateSequence(d.t.Context(), "s", ticket.SequenceSpec{})
	require.NoError(d.t, err)
	h.actors = []*apitest.Process{h.newActor(), h.newActor(), h.newActor()}
	h.awaitProgress()
	return h
}

func (h *history) library() (*coupon.Issuer, *ticket.Issuer) {
	st := redistest.Open(h.t, h.url, store.Config{Replicas: h.replicas})
	return must(coupon.New(st, coupon.Config{})), must(ticket.New(st, ticket.Config{}))
}

func (h *history) newActor() *apitest.Process {
	h.all = append(h.all, playWithAcks(h.t, h.url, h.replicas, "historian", strconv.Itoa(len(h.all))))
	return h.all[len(h.all)-1]
}

// awaitProgress waits until every process has been served again, in every way.
func (h *history) awaitProgress() {
	h.t.Helper()
	var from []int
	for _, actor := range h.actors {
		from = append(from, len(actor.Output()))
	}
	for n, actor := range h.actors {
		for _, kind := range []string{"lock ", "plenty ", "ticket "} {
			redistest.Eventually(h.t, "service to resume for "+kind, func() bool {
				time.Sleep(20 * time.Millisecond)
				return strings.Count(actor.Output()[from[n]:], kind) >= 5
			})
		}
	}
}

// violations ends the history and checks it against what is stored.
func (h *history) violations() (found []string) {
	acknowledged := map[string][]operation{}
	for _, actor := range h.all {
		actor.Kill()
		for line := range strings.Lines(actor.Output()) {
			var op operation
			_, err := fmt.Sscan(line, &op.kind, &op.name, &op.value, &op.called, &op.returned, &op.end)
			require.NoError(h.t, err, line)
			acknowledged[op.kind] = append(acknowledged[op.kind], op)
		}
	}
	ctx := h.t.Context()
	issuer, tickets := h.library()
	stored := map[string][]string{}
	note := func(kind, name string, value int64) {
		if stored[kind] = append(stored[kind], name); value != int64(len(stored[kind])) {
			found = append(found, fmt.Sprintf("%s %d is skipped", kind, len(stored[kind])))
		}
	}
	for _, id := range []string{"plenty", "scarce"} {
		found = append(found, must(issuer.Audit(ctx, id)).Problems...)
		for _, c := range collect(h.t, pager.Walk(func(cursor string) ([]coupon.Coupon, string, error) {
			page, err := issuer.Coupons(ctx, coupon.Query{Campaign: id, Cursor: cursor})
			return page.Items, page.Next, err
		})) {
			note(id, c.User, c.Rank)
		}
	}
	for _, each := range collect(h.t, pager.Walk(func(cursor string) ([]ticket.Ticket, string, error) {
		page, err := tickets.Tickets(ctx, ticket.Query{Sequence: "s", Cursor: cursor})
		return page.Items, page.Next, err
	})) {
		note("ticket", each.Parent, each.Number)
	}
	if len(stored["scarce"]) > scarceStock {
		found = append(found, "oversold")
	}
	for kind, ops := range acknowledged {
		h.t.Logf("%d acknowledged: %s", len(ops), kind)
		found = append(found, checkOperations(ops, stored[kind], h.pauses)...)
	}
	return append(found, must(tickets.Audit(ctx, "s")).Problems...)
}

// checkOperations checks one kind of operation: that values are unique and rise
// in real time, that each is stored under its own name, and that holds do not overlap.
func checkOperations(ops []operation, stored []string, pauses [][2]int64) (found []string) {
	if len(slices.Compact(slices.Sorted(slices.Values(stored)))) != len(stored) {
		found = append(found, "a request took effect twice")
	}
	slices.SortFunc(ops, func(a, b operation) int { return cmp.Compare(a.value, b.value) })
	var latestCall, heldUntil int64
	for n, op := range ops {
		report := func(what string) { found = append(found, fmt.Sprintf("%s %d %s", op.kind, op.value, what)) }
		if n > 0 && ops[n-1].value == op.value {
			report("was given twice")
		}
		if op.returned < latestCall {
			report("was given before a lower one was asked for")
		}
		if latestCall = max(latestCall, op.called); op.kind != "lock" {
			if op.value > int64(len(stored)) || stored[op.value-1] != op.name {
				report("was acknowledged and then lost")
			}
			continue
		}
		// A paused process cannot know that its lease has ended. Only its token protects it.
		if !slices.ContainsFunc(pauses, func(p [2]int64) bool { return op.called < p[1] && op.end > p[0] }) {
			if op.returned < heldUntil {
				report("had two holders")
			}
			heldUntil = op.end
		}
	}
	return found
}

func TestTheCheckerCatchesABrokenLock(t *testing.T) {
	assert.Equal(t, []string{"lock 2 had two holders", "lock 3 was given before a lower one was asked for", "lock 3 had two holders"}, checkOperations([]operation{
		{"lock", "", 1, 10, 11, 15}, {"lock", "", 2, 12, 14, 16}, {"lock", "", 3, 1, 2, 3},
	}, nil, nil))
}
