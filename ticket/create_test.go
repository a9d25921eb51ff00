package ticket_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

func TestADroppedReplyUsesOneNumber(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{Start: 7})
	d.proxy.InjectOnce("create", redistest.DropReply)
	assert.Equal(t, "T7T8", d.next()+d.next())
	_, created, err := d.CreateSequence(t.Context(), "s", ticket.SequenceSpec{Start: 7})
	require.NoError(t, err)
	assert.False(t, created)
	_, _, err = d.CreateSequence(t.Context(), "s", ticket.SequenceSpec{})
	require.ErrorIs(t, err, store.ErrConflict)
	d.audited()
	d.redis.Do("flushall")
	assert.ErrorIs(t, errOf(d.Create(t.Context(), ticket.CreateRequest{Sequence: "s"})), store.ErrNotFound)
}

func TestKeysAndFingerprintsMakeATicketOnce(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{})
	const payload = `{ "id": 9007199254740993, "이름":"\u00e9" }`
	first := d.create(ticket.CreateRequest{
		Payload: []byte(payload), Labels: []string{"x"}, Fingerprint: []string{"a|b", "c"}, IdempotencyKey: "k",
	})
	assert.Equal(t, first.Ticket, d.get("T1"))
	assert.Equal(t, payload, string(d.get("T1").Payload))
	assert.Equal(t, ticket.Result{Ticket: first.Ticket, Created: true, Replayed: true}, d.create(ticket.CreateRequest{
		Payload: []byte(`{"이름":"é","id":9007199254740993}`),
		Labels:  []string{"x"}, Fingerprint: []string{"a|b", "c"}, IdempotencyKey: "k",
	}))
	require.ErrorIs(t, errOf(d.Create(t.Context(), ticket.CreateRequest{Sequence: "s", IdempotencyKey: "k",
		Payload: []byte(`{"이름":"é","id":9007199254740992}`),
		Labels:  []string{"x"}, Fingerprint: []string{"a|b", "c"},
	})), store.ErrKeyReused)

	same := ticket.CreateRequest{Fingerprint: []string{"a|b", "c"}, IdempotencyKey: "other"}
	assert.Equal(t, ticket.Result{Ticket: first.Ticket}, d.create(same))
	assert.Equal(t, ticket.Result{Ticket: first.Ticket, Replayed: true}, d.create(same))
	assert.Equal(t, "T2", d.create(ticket.CreateRequest{Fingerprint: []string{"a", "b|c"}}).Ticket.ID)
	d.audited()
}

func TestBadInputUsesNoNumber(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{})
	for want, req := range map[string]ticket.CreateRequest{
		"payload is larger":     {Payload: []byte(`"` + strings.Repeat("x", 256<<10) + `"`)},
		"payload is nested":     {Payload: []byte(strings.Repeat("[", 65) + strings.Repeat("]", 65))},
		"payload is not valid":  {Payload: []byte("\"\x1f\"")},
		"state cannot start":    {State: ticket.Claimed},
		"state must be":         {State: "new"},
		"labels must not":       {Labels: []string{""}},
		"queue contains":        {Queue: "a\x1eb"},
		"fingerprint is larger": {Fingerprint: make([]string, 1<<17)},
	} {
		req.Sequence = "s"
		assert.ErrorContains(t, errOf(d.Create(t.Context(), req)), want)
	}
	for _, id := range []string{
		"T1738200000123_4821", "T1738200000123", "T" + strings.Repeat("9", 400),
		"T0", "T01", "T", "1", "X1", "T-1", "T1e3",
	} {
		_, err := d.Ticket(t.Context(), "s", id)
		assert.ErrorIs(t, err, store.ErrInvalid, id)
	}
	assert.Equal(t, "T1",
		d.create(ticket.CreateRequest{Payload: []byte("[" + strings.Repeat("[],", 99) + "[]]")}).Ticket.ID)
}

func TestFiltersAndCounts(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{Start: 8})
	for n := range 8 {
		d.create(ticket.CreateRequest{Queue: []string{"q", "q1"}[n%2],
			State:  []ticket.State{ticket.Waiting, ticket.Waiting, ticket.Done}[n%3],
			Parent: []string{"T1", "T10"}[n/4], Labels: []string{"all", []string{"a", "ab", "b"}[n%3]}})
	}
	for want, filter := range map[string]ticket.Filter{
		"T8T9T10T11T12T13T14T15": {}, "T8T10T12T14": {Queue: "q"}, "T10T13": {State: ticket.Done},
		"T9T11T15":   {Queue: "q1", State: ticket.Waiting},
		"T8T9T10T11": {Parent: "T1"}, "T8T11T14": {Label: "a"}, "T14": {Parent: "T10", Label: "a"},
		"T13": {Label: "all", Queue: "q1", State: ticket.Done},
	} {
		assert.Equal(t, want, d.ids(filter))
	}
	s := d.sequence()
	assert.Equal(t, ticket.Counts{Waiting: 6, Done: 2}, s.Counts)
	assert.Equal(t, ticket.Queue{Name: "q1", Counts: ticket.Counts{Waiting: 3, Done: 1}}, s.Queues[1])
}

func TestPurgedNumbersAreNeverUsedAgain(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{})
	d.next()
	done := ticket.CreateRequest{State: ticket.Done, Queue: "old", Parent: "p", Labels: []string{"l"}}
	for range 250 {
		d.create(done)
	}
	done.Fingerprint, done.IdempotencyKey = []string{"f"}, "k"
	d.create(done)
	for _, step := range []struct {
		before time.Duration
		want   int64
	}{{-time.Hour, 0}, {time.Hour, 251}} {
		req := ticket.PurgeRequest{Sequence: "s", Before: time.Now().Add(step.before), Records: true}
		result, err := d.Purge(t.Context(), req)
		require.NoError(t, err)
		assert.Equal(t, step.want, result.Purged)
	}
	assert.EqualValues(t, 3, d.redis.Do("zcard", "firstcome:{ticket:s}:index").Val())
	assert.EqualValues(t, 1, d.load("id\nT252", ticket.Layout{}).Purged)
	assert.Equal(t, "T1", d.ids(ticket.Filter{}))
	assert.Equal(t, "T253", d.create(done).Ticket.ID)
	d.audited()
}

func TestTheAuditNoticesCorruption(t *testing.T) {
	const stem = "firstcome:{ticket:s}:"
	skippedAhead := strings.ReplaceAll("3,,T,1,3,1,1,4,0,0,1,0,0,0,0", ",", "\x1f")
	for want, command := range map[string][]any{
		"T2 has no record":            {"hdel", stem + "bodies", "2"},
		"waiting tickets indexed: 0":  {"zrem", stem + "index", "sw00000000000002"},
		"T2 is missing from an index": {"zrem", stem + "index", "ll\x1f00000000000002"},
		"would never lapse":           {"del", stem + "deadlines"},
		"lost its receipt":            {"del", stem + "receipts"},
		"numbers given out":           {"hset", stem + "main", "meta", skippedAhead},
	} {
		d := newDesk(t, ticket.SequenceSpec{})
		d.next()
		d.create(ticket.CreateRequest{Labels: []string{"l"}, IdempotencyKey: "k"})
		d.claim(time.Minute)
		d.audited()
		d.redis.Do(command...)
		audit, err := d.Audit(t.Context(), "s")
		require.NoError(t, err)
		assert.False(t, audit.OK)
		assert.Contains(t, strings.Join(audit.Problems, "\n"), want)
	}
}
