package ticket_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/importfile"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

func (d *desk) failForGood(claim ticket.Claim, text string) {
	d.t.Helper()
	action := claim.Action(nil)
	action.Error = text
	action.Final = true
	ok(d.t)(d.Fail(d.t.Context(), action))
}

func (d *desk) importText(sequence, text string) ticket.ImportResult {
	d.t.Helper()
	result, err := d.Import(d.t.Context(), fileOf(text), ticket.ImportRequest{Sequence: sequence})
	require.NoError(d.t, err)
	return result
}

func TestAFailedTicketBlocksItsGroupAndOutlastsAPurge(t *testing.T) {
	t.Parallel()
	d, ctx := newDesk(t, ticket.SequenceSpec{}), t.Context()
	for _, group := range []string{"a", "a", "b"} {
		d.create(ticket.CreateRequest{Group: group})
	}
	d.failForGood(d.claim(time.Minute), "no")
	assert.Equal(t, "T3", d.claim(time.Minute).Ticket.ID)
	purged, err := d.Purge(ctx, ticket.PurgeRequest{Sequence: "s", Before: time.Now().Add(time.Hour)})
	require.NoError(t, err)
	assert.Zero(t, purged.Purged)
	assert.Empty(t, d.claim(time.Minute).Secret)
	assert.Equal(t, "T2", d.ids(ticket.Filter{State: ticket.Waiting}))
	assert.Equal(t, "T1T2", d.ids(ticket.Filter{Group: "a"}))
	assert.EqualValues(t, 1, d.sequence().Queues[0].Blocked)

	ok(t)(d.Cancel(ctx, ticket.Action{Sequence: "s", ID: "T1"}))
	assert.Equal(t, "T2", d.claim(time.Minute).Ticket.ID)
	d.audited()
}

func TestAnImportedOlderTicketWaitsForItsGroupsClaimAndThenGoesFirst(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	d.importText("s", "id,ticket.group\nT9,a\nT5,a")
	claim := d.claim(time.Minute)
	require.Equal(t, "T5", claim.Ticket.ID)
	d.importText("s", "id,state,ticket.group\nT3,waiting,a\nT2,failed,a")
	ok(t)(d.Retry(t.Context(), ticket.Action{Sequence: "s", ID: "T2"}))
	assert.Empty(t, d.claim(time.Minute).Secret)
	d.audited()
	ok(t)(d.Release(t.Context(), claim.Action(nil)))
	for _, id := range []string{"T2", "T3", "T5", "T9"} {
		claim = d.claim(time.Minute)
		assert.Equal(t, id, claim.Ticket.ID)
		assert.Empty(t, d.claim(time.Minute).Secret)
		ok(t)(d.Complete(t.Context(), claim.Action(nil)))
		d.audited()
	}
}

func TestCompletingAnOvertakenTicketPassesTheTurnBack(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	d.importText("s", "id,ticket.group\nT5,a\nT9,a")
	claim := d.claim(time.Minute)
	d.importText("s", "id,ticket.group\nT3,a")
	ok(t)(d.Complete(t.Context(), claim.Action(nil)))
	assert.Equal(t, "T3", d.claim(time.Minute).Ticket.ID)
	d.audited()
}

func TestAnExportCarriesGroupsDelaysErrorsAndPaddedIds(t *testing.T) {
	t.Parallel()
	spec := ticket.SequenceSpec{Prefix: "INV-2026-", Digits: 2, Start: 98}
	d, ctx := newDesk(t, spec), t.Context()
	d.create(ticket.CreateRequest{Group: "=a"})
	d.create(ticket.CreateRequest{Group: "=a"})
	assert.Equal(t, "INV-2026-100", d.create(ticket.CreateRequest{Delay: time.Hour}).Ticket.ID)
	d.failForGood(d.claim(time.Minute), "first line\nsecond, \"quoted\"")
	assert.EqualValues(t, 98, d.get("INV-2026-0098").Number)
	for _, format := range []string{"csv", "jsonl"} {
		var file bytes.Buffer
		_, err := d.Export(ctx, &file, ticket.ExportRequest{Sequence: "s", Format: format})
		require.NoError(t, err)
		_, _, err = d.CreateSequence(ctx, format, spec)
		require.NoError(t, err)
		d.importText(format, file.String())
		assert.Equal(t, d.list("s", ticket.Filter{}), d.list(format, ticket.Filter{}), format)
		_, found, err := d.Claim(ctx, ticket.ClaimRequest{Sequence: format})
		require.NoError(t, err)
		assert.False(t, found, "one has failed, one is behind it, and one is delayed")
	}
}

func TestAnExportHasEveryColumnAndAnImportNeedsNoneOfTheLastThree(t *testing.T) {
	t.Parallel()
	const header = "id,state,queue,parent,labels,payload,result,attempts,created_at,updated_at"
	const row = `T1,waiting,q,,,"{""n"":1}",,0,2020-01-02T03:04:05Z,2020-01-02T03:04:05Z`
	d := newDesk(t, ticket.SequenceSpec{})
	d.importText("s", header+"\n"+row)
	var file strings.Builder
	_, err := d.Export(t.Context(), &file, ticket.ExportRequest{Sequence: "s", Format: "csv"})
	require.NoError(t, err)
	want := []string{"\ufeff" + header + ",group,not_before,error", row + ",,,"}
	assert.Equal(t, want, strings.Fields(file.String()))
	assert.EqualValues(t, 1, d.importText("s", file.String()).Unchanged)
}

func TestALedgersOwnGroupColumnStaysInThePayload(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	report := d.importText("s", "id,state,group\nT1,waiting,sales")
	assert.JSONEq(t, `{"group":"sales"}`, string(d.get("T1").Payload))
	assert.Contains(t, strings.Join(report.Notes, "\n"), "ticket.group")
	d.importText("s", "id,state,queue,attempts,created_at,updated_at,group\nT2,waiting,q,0,,,sales")
	assert.JSONEq(t, `{"group":"sales"}`, string(d.get("T2").Payload), "a column that was added to an export")
}

func TestAWaitingClaimGetsADelayedTicketWithNoServer(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	made := d.create(ticket.CreateRequest{Delay: 200 * time.Millisecond}).Ticket
	claim, found, err := d.Claim(t.Context(), ticket.ClaimRequest{Sequence: "s", Wait: 15 * time.Second})
	require.NoError(t, err)
	require.True(t, found)
	assert.False(t, claim.Ticket.UpdatedAt.Before(made.NotBefore))
}

func TestAwaitSeesATicketFailByALapse(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{MaxAttempts: 1})
	id := d.next()
	waiting, err := d.Await(t.Context(), "s", id, time.Millisecond)
	require.NoError(t, err)
	assert.Equal(t, ticket.Waiting, waiting.State)
	d.claim(200 * time.Millisecond)
	finished, err := d.Await(t.Context(), "s", id, time.Hour)
	require.NoError(t, err)
	assert.Equal(t, ticket.Failed, finished.State)
}

func TestDeletingASequenceEndsItsWaitersAndARepeatSparesItsSuccessor(t *testing.T) {
	t.Parallel()
	d, ctx := newDesk(t, ticket.SequenceSpec{}), t.Context()
	d.create(ticket.CreateRequest{Group: "a", Delay: time.Hour, IdempotencyKey: "k"})
	waited := make(chan error)
	go func() {
		_, _, err := d.Claim(ctx, ticket.ClaimRequest{Sequence: "s", Wait: time.Hour})
		waited <- err
	}()
	redistest.Eventually(t, "the waiter", func() bool { return d.sequence().Queues[0].Workers == 1 })
	req := ticket.DeleteRequest{Sequence: "s", IdempotencyKey: "k"}
	_, err := d.another().DeleteSequence(ctx, req)
	require.NoError(t, err)
	assert.ErrorIs(t, <-waited, store.ErrNotFound)

	_, _, err = d.CreateSequence(ctx, "s", ticket.SequenceSpec{})
	require.NoError(t, err)
	_, err = d.DeleteSequence(ctx, ticket.DeleteRequest{Sequence: "s", IdempotencyKey: "a later one"})
	require.NoError(t, err)
	_, _, err = d.CreateSequence(ctx, "s", ticket.SequenceSpec{Prefix: "N"})
	require.NoError(t, err)
	replayed, err := d.DeleteSequence(ctx, req)
	require.NoError(t, err)
	assert.True(t, replayed)
	assert.Equal(t, "N1", d.create(ticket.CreateRequest{Group: "a", IdempotencyKey: "k"}).Ticket.ID)
	assert.Equal(t, "N1", d.claim(time.Minute).Ticket.ID)
	page, err := d.Sequences(ctx, ticket.SequenceQuery{})
	require.NoError(t, err)
	assert.Len(t, page.Items, 1)
	d.audited()
}

func TestBadTimingNamesItsFieldAndChangesNothing(t *testing.T) {
	t.Parallel()
	d, ctx := newDesk(t, ticket.SequenceSpec{}), t.Context()
	d.next()
	claim := d.claim(time.Minute)
	before := d.sequence()
	acting := func(change func(*ticket.Action)) ticket.Action {
		action := claim.Action(nil)
		change(&action)
		return action
	}
	_, backoffErr := d.UpdateSequence(ctx, ticket.UpdateRequest{
		Sequence: "s", MaxAttempts: new(9), Backoff: &ticket.Backoff{Initial: time.Minute, Max: time.Second},
	})
	for _, c := range []struct {
		field string
		err   error
	}{
		{"backoff", backoffErr},
		{"group", errOf(d.Create(ctx, ticket.CreateRequest{Sequence: "s", Group: "a "}))},
		{"delay", errOf(d.Create(ctx, ticket.CreateRequest{Sequence: "s", Delay: -time.Second}))},
		{"delay", errOf(d.Create(ctx,
			ticket.CreateRequest{Sequence: "s", Delay: time.Second, NotBefore: time.Now()}))},
		{"state", errOf(d.Create(ctx, ticket.CreateRequest{Sequence: "s", Delay: time.Second, State: ticket.Done}))},
		{"delay", errOf(d.Fail(ctx, acting(func(a *ticket.Action) { a.Delay = -time.Second })))},
		{"final", errOf(d.Complete(ctx, acting(func(a *ticket.Action) { a.Final = true })))},
	} {
		refusal, isRefusal := errors.AsType[*store.Error](c.err)
		require.True(t, isRefusal, c.field)
		assert.Equal(t, c.field, refusal.Field)
	}
	assert.ErrorIs(t, errOf(d.Retry(ctx, claim.Action(nil))), store.ErrConflict)
	assert.Equal(t, before, d.sequence())
}

func TestTheAuditNoticesADamagedGroupOrDelay(t *testing.T) {
	t.Parallel()
	const stem = "firstcome:{ticket:s}:"
	for problem, command := range map[string][]any{
		"oldest ticket lacks the turn": {"hset", stem + "groups", "a", "2\x1f0"},
		"has no record":                {"del", stem + "groups"},
		"delays: 0":                    {"zremrangebylex", stem + "index", "[T", "(U"},
	} {
		d := newDesk(t, ticket.SequenceSpec{})
		d.create(ticket.CreateRequest{Group: "a", Delay: time.Hour})
		d.create(ticket.CreateRequest{Group: "a"})
		d.redis.Do(command...)
		audit, err := d.Audit(t.Context(), "s")
		require.NoError(t, err)
		assert.Contains(t, strings.Join(audit.Problems, "\n"), problem)
	}
}

func newestFirst(rows int, payload string) string {
	var file strings.Builder
	file.WriteString("id,ticket.group,payload\n")
	for n := rows; n > 0; n-- {
		fmt.Fprintf(&file, "T%d,g,%s\n", n, payload)
	}
	return file.String()
}

func TestAGroupThatIsImportedNewestFirstRunsOldestFirst(t *testing.T) {
	t.Parallel()
	d, first := newDesk(t, ticket.SequenceSpec{}), make(chan string)
	d.importText("s", "id,state\nT999,done")
	worker := d.another()
	go func() {
		claim, _, err := worker.Claim(t.Context(), ticket.ClaimRequest{Sequence: "s", Wait: time.Minute})
		assert.NoError(t, err)
		first <- claim.Ticket.ID
	}()
	redistest.Eventually(t, "the waiter", func() bool { return d.sequence().Queues[0].Workers == 1 })
	assert.EqualValues(t, 500, d.importText("s", newestFirst(500, "1")).Added)
	assert.Equal(t, "T1", <-first)
	d.audited()
}

func TestGroupsThatAreTooLargeToSortAreRefused(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	file := strings.NewReader(newestFirst(3400, strings.Repeat("x", 10_000)))
	_, err := d.Import(t.Context(), importfile.Rows(file), ticket.ImportRequest{Sequence: "s"})
	assert.ErrorContains(t, err, "sort the file by id")
	assert.EqualValues(t, 1, d.sequence().Next)
}

func TestADueTicketIsFoundBehindAnotherQueuesDelays(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	due := time.Now().Add(time.Second)
	var file strings.Builder
	file.WriteString("id,queue,ticket.not_before\n")
	for n := range 400 {
		fmt.Fprintf(&file, "T%d,other,%s\n", n+1, due.Format(time.RFC3339Nano))
	}
	fmt.Fprintf(&file, "T401,default,%s\n", due.Format(time.RFC3339Nano))
	d.importText("s", file.String())
	time.Sleep(time.Until(due) + 2*time.Millisecond)
	assert.Equal(t, "T401", d.claim(time.Minute).Ticket.ID)
}

func TestASequenceCanBeMadeAgainWithItsFirstOrItsPresentSettings(t *testing.T) {
	t.Parallel()
	d, ctx := newDesk(t, ticket.SequenceSpec{}), t.Context()
	_, err := d.UpdateSequence(ctx, ticket.UpdateRequest{Sequence: "s", MaxAttempts: new(7)})
	require.NoError(t, err)
	s := d.sequence()
	present := ticket.SequenceSpec{
		Prefix: s.Prefix, Start: s.Start, MaxAttempts: s.MaxAttempts, Backoff: s.Backoff, Digits: s.Digits,
	}
	for _, spec := range []ticket.SequenceSpec{{}, present} {
		_, _, err = d.CreateSequence(ctx, "s", spec)
		assert.NoError(t, err)
	}
	_, _, err = d.CreateSequence(ctx, "s", ticket.SequenceSpec{MaxAttempts: 8})
	assert.ErrorIs(t, err, store.ErrConflict)
}
