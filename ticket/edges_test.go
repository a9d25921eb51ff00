package ticket_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/importfile"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

func (d *desk) take(req ticket.ClaimRequest) ticket.Claim {
	d.t.Helper()
	req.Sequence = "s"
	claim, found, err := d.Claim(d.t.Context(), req)
	require.NoError(d.t, err)
	require.True(d.t, found)
	return claim
}

func (d *desk) purge(records bool) int64 {
	d.t.Helper()
	req := ticket.PurgeRequest{Sequence: "s", Before: time.Now().Add(time.Hour), Records: records}
	result, err := d.Purge(d.t.Context(), req)
	require.NoError(d.t, err)
	return result.Purged
}

func TestACancelledTicketHoldsItsGroupUntilItsClaimEnds(t *testing.T) {
	t.Parallel()
	d, ctx := newDesk(t, ticket.SequenceSpec{}), t.Context()
	for name, end := range map[string]func(ticket.Action){
		"complete": func(a ticket.Action) { assert.ErrorIs(t, errOf(d.Complete(ctx, a)), ticket.ErrLost) },
		"fail":     func(a ticket.Action) { assert.ErrorIs(t, errOf(d.Fail(ctx, a)), ticket.ErrLost) },
		"release":  func(a ticket.Action) { ok(t)(d.Release(ctx, a)) },
		"lapse":    nil,
	} {
		d.create(ticket.CreateRequest{Group: name})
		second := d.create(ticket.CreateRequest{Group: name}).Ticket.ID
		ttl := time.Hour
		if end == nil {
			ttl = 2 * time.Second
		}
		running := d.claim(ttl).Action(nil)
		ok(t)(d.Cancel(ctx, ticket.Action{Sequence: "s", ID: running.ID}))
		assert.ErrorIs(t, errOf(d.Extend(ctx, running)), ticket.ErrLost)
		d.purge(false)
		require.Empty(t, d.claim(time.Hour).Secret, name)
		d.audited()

		if end != nil {
			end(running)
		}
		assert.Equal(t, second, d.take(ticket.ClaimRequest{TTL: time.Hour, Wait: 20 * time.Second}).Ticket.ID, name)
		assert.Equal(t, ticket.Cancelled, d.get(running.ID).State)
		d.audited()
		assert.EqualValues(t, 1, d.purge(false))
	}
}

func TestAnImportedTicketWaitsForACancelledClaimOfItsGroup(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{Start: 5})
	d.create(ticket.CreateRequest{Group: "g"})
	running := d.claim(time.Hour).Action(nil)
	ok(t)(d.Cancel(t.Context(), running))
	d.load("id,ticket.group\nT1,g", ticket.Layout{})
	assert.Empty(t, d.claim(time.Hour).Secret)
	ok(t)(d.Release(t.Context(), running))
	assert.Equal(t, "T1", d.claim(time.Hour).Ticket.ID)
	d.audited()
}

func TestALapseSaysWhoseClaimExpired(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{MaxAttempts: 2})
	id := d.next()
	failure := d.claim(time.Hour).Action(nil)
	failure.Error = "the bank is down"
	ok(t)(d.Fail(t.Context(), failure))
	d.take(ticket.ClaimRequest{Worker: "w2", TTL: 100 * time.Millisecond})

	got := d.await(id)
	assert.Equal(t, ticket.Failed, got.State)
	assert.Equal(t, "the claim of worker w2 expired", got.Error)
	assert.Equal(t, "w2", got.Worker)
}

func TestFailTakesAnyText(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	fail := func(text string) string {
		d.next()
		action := d.claim(time.Hour).Action(nil)
		action.Error = text
		action.Final = true
		got := ok(t)(d.Fail(t.Context(), action))
		assert.Equal(t, ticket.Failed, got.State)
		return got.Error
	}
	assert.Equal(t, "red link", fail("\x1b[1;31mred\x1b(B\x1b[m \x1b]8;;file:///a\x1b\\link\x1b]8;;\a"))
	assert.Equal(t, "a b \ufffd", fail("a\x1fb\x00\xff"))
	assert.Equal(t, " a\r\n\tb ", fail(" a\r\n\tb "))
	long := fail("Traceback" + strings.Repeat("가", 2500) + "KeyError")
	assert.Regexp(t, "^Traceback가+\n…\n가+KeyError$", long)
	assert.InDelta(t, 4090, len(long), 6)
}

func TestAFullRedisIsDrainedAndPurged(t *testing.T) {
	t.Parallel()
	d, ctx := newDesk(t, ticket.SequenceSpec{MaxAttempts: 1}), t.Context()
	require.NoError(t, d.redis.Do("CONFIG", "SET", "maxmemory", "8mb").Err())
	large := ticket.CreateRequest{Sequence: "s", Payload: []byte(`"` + strings.Repeat("x", 100_000) + `"`)}
	backlog := 0
	for errOf(d.Create(ctx, large)) == nil {
		backlog++
	}
	require.Greater(t, backlog, 4)
	// Redis's buffers come and go, so at the very limit it would be full only at times.
	require.NoError(t, d.redis.Do("CONFIG", "SET", "maxmemory", "5mb").Err())

	requests := []ticket.ClaimRequest{{}, {IdempotencyKey: "k"}, {Wait: time.Minute}}
	for n := range backlog {
		req := requests[n%len(requests)]
		req.IdempotencyKey = strings.Repeat(req.IdempotencyKey, n)
		action := d.take(req).Action(nil)
		ok(t)(d.Extend(ctx, action))
		action.Result = json.RawMessage(`"result"`)
		action.IdempotencyKey = fmt.Sprint(n)
		end := d.Complete
		if n%2 == 0 {
			action.Error = "no"
			end = d.Fail
		}
		ok(t)(end(ctx, action))
	}
	require.ErrorIs(t, errOf(d.Create(ctx, large)), store.ErrUnavailable)
	assert.EqualValues(t, backlog, d.purge(false))
	redistest.Eventually(t, "room", func() bool { return errOf(d.Create(ctx, large)) == nil })
	d.audited()
}

func TestTicketsThatFallDueTogetherComeInNumberOrder(t *testing.T) {
	t.Parallel()
	for name, wait := range map[string]time.Duration{"at once": 0, "in line": time.Minute} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const tickets = 600
			d := newDesk(t, ticket.SequenceSpec{})
			last := time.Now().Add(3 * time.Second)
			ledger := []string{"id,ticket.not_before"}
			for n := range tickets { // T1 is due last
				due := last.Add(-time.Duration(n) * time.Millisecond)
				ledger = append(ledger, fmt.Sprintf("T%d,%s", n+1, due.UTC().Format(time.RFC3339Nano)))
			}
			d.load(strings.Join(ledger, "\n"), ticket.Layout{})
			time.Sleep(time.Until(last)) // any call would return some of them
			for _, want := range []string{"T1", "T2"} {
				assert.Equal(t, want, d.take(ticket.ClaimRequest{Wait: wait}).Ticket.ID)
			}
			d.audited()
		})
	}
}

func TestDeletingASequenceUnderWaitersLeavesOnlyItsHistory(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	ok(t)(d.Create(t.Context(), ticket.CreateRequest{Sequence: "s", State: ticket.Done}))
	st := d.redis.Store()
	waiter, err := ticket.New(st, ticket.Config{})
	require.NoError(t, err)
	ended := make(chan error)
	go func() {
		_, _, err := waiter.Claim(t.Context(), ticket.ClaimRequest{Sequence: "s", Wait: time.Minute})
		ended <- err
	}()
	redistest.Eventually(t, "the waiter", func() bool { return d.sequence().Queues[0].Workers == 1 })
	_, err = d.DeleteSequence(t.Context(), ticket.DeleteRequest{Sequence: "s"})
	require.NoError(t, err)
	assert.ErrorIs(t, <-ended, store.ErrNotFound)
	require.NoError(t, st.Close()) // which sends its last heartbeat

	for _, key := range d.redis.Client.Keys(t.Context(), "*ticket:s}*").Val() {
		isTombstone := key == "firstcome:{ticket:s}:history"
		assert.Equal(t, isTombstone, d.redis.Client.TTL(t.Context(), key).Val() < 0, "whether %s stays for good", key)
	}
}

func TestABlankPartOfAFingerprintIsInvalid(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	for _, parts := range [][]string{{""}, {"", ""}, {"order", ""}, {" \t\n"}, {"\u200b\n\u3000", "x"}} {
		_, err := d.Create(t.Context(), ticket.CreateRequest{Sequence: "s", Fingerprint: parts})
		assert.ErrorIs(t, err, store.ErrInvalid, "%q", parts)
	}
	assert.Equal(t, "T1", d.create(ticket.CreateRequest{Fingerprint: []string{"\x00\x01"}}).Ticket.ID)
}

func TestNilArgumentsAreInvalid(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	_, err := ticket.New(nil, ticket.Config{})
	assert.ErrorIs(t, err, store.ErrInvalid)
	assert.ErrorIs(t, d.Work(t.Context(), ticket.WorkConfig{Sequence: "s"}, nil), store.ErrInvalid)
	_, err = d.Import(t.Context(), nil, ticket.ImportRequest{Sequence: "s"})
	assert.ErrorIs(t, err, store.ErrInvalid)
	_, err = d.Export(t.Context(), nil, ticket.ExportRequest{Sequence: "s"})
	assert.ErrorIs(t, err, store.ErrInvalid)
}

func TestAPurgeKeepsInvoiceNumbersUnlessAsked(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	invoice := ticket.CreateRequest{State: ticket.Done, Fingerprint: []string{"order-1042"}}
	number := d.create(invoice).Ticket.ID
	d.create(ticket.CreateRequest{Fingerprint: []string{"job"}})
	ok(t)(d.Complete(t.Context(), d.claim(time.Hour).Action(nil)))

	assert.EqualValues(t, 1, d.purge(false))
	assert.Equal(t, number, d.create(invoice).Ticket.ID)
	assert.EqualValues(t, 1, d.purge(true))
}

func TestAnExportKeepsTheNextNumberThroughAPurge(t *testing.T) {
	t.Parallel()
	for _, kept := range []int{0, 2} {
		d, ctx := newDesk(t, ticket.SequenceSpec{}), t.Context()
		for range kept {
			d.next()
		}
		for range 3 {
			d.create(ticket.CreateRequest{State: ticket.Done})
		}
		d.purge(false)
		from := "s"
		for _, format := range []string{"csv", "jsonl"} {
			var file bytes.Buffer
			written, err := d.Export(ctx, &file, ticket.ExportRequest{Sequence: from, Format: format})
			require.NoError(t, err)
			assert.EqualValues(t, kept, written)
			_, _, err = d.CreateSequence(ctx, format, ticket.SequenceSpec{})
			require.NoError(t, err)
			result, err := d.Import(ctx, importfile.Rows(&file), ticket.ImportRequest{Sequence: format})
			require.NoError(t, err)

			copied, err := d.Sequence(ctx, format)
			require.NoError(t, err)
			assert.Equal(t, d.sequence().Next, copied.Next)
			assert.Equal(t, copied.Next, result.Next)
			assert.Equal(t, d.list("s", ticket.Filter{}), d.list(format, ticket.Filter{}))
			audit, err := d.Audit(ctx, format)
			require.NoError(t, err)
			assert.Empty(t, audit.Problems)
			from = format
		}
	}
}

func TestTheHeartbeatOfADeletedSequenceEnds(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	d.create(ticket.CreateRequest{State: ticket.Done})
	var beats atomic.Int64
	d.proxy.Watch(func(sent []string) {
		if slices.Contains(sent, "beat") {
			beats.Add(1)
		}
	})
	ended := make(chan error)
	go func() {
		_, _, err := d.Claim(t.Context(), ticket.ClaimRequest{Sequence: "s", Wait: time.Minute})
		ended <- err
	}()
	redistest.Eventually(t, "a heartbeat", func() bool { return beats.Load() > 0 })
	_, err := d.DeleteSequence(t.Context(), ticket.DeleteRequest{Sequence: "s"})
	require.NoError(t, err)
	require.ErrorIs(t, <-ended, store.ErrNotFound)

	before := beats.Load()
	time.Sleep(1500 * time.Millisecond)
	assert.Less(t, beats.Load()-before, int64(10))
}
