package ticket_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/importfile"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/rows"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

func fileOf(text string) rows.Source { return importfile.Rows(strings.NewReader(text)) }

var legacy = ticket.Layout{
	Delimiter: "|", Columns: strings.Split("id,mission,parent,level,queue,type,instruction,state,-,-", ","),
	States: map[string]ticket.State{"대기": ticket.Waiting, "진행": ticket.Claimed, "완료": ticket.Done},
}

func (d *desk) tryLoad(file string, layout ticket.Layout) (ticket.ImportResult, error) {
	return d.Import(d.t.Context(), fileOf(file), ticket.ImportRequest{Sequence: "s", Layout: layout})
}

func (d *desk) load(file string, layout ticket.Layout) ticket.ImportResult {
	d.t.Helper()
	result, err := d.tryLoad(file, layout)
	require.NoError(d.t, err)
	return result
}

func TestALegacyLedgerKeepsItsIds(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{})
	file, err := os.ReadFile("testdata/ledger.txt")
	require.NoError(t, err)
	assert.Equal(t, ticket.ImportResult{
		Rows: 5, Superseded: 1, Added: 4, Gaps: 3, GapRanges: []string{"T3", "T5-T6"}, Next: 8,
		Counts: ticket.Counts{Waiting: 3, Done: 1}, First: "T1", Last: "T7", IDColumn: "id", StateColumn: "state",
	}, d.load(string(file), legacy))
	assert.Equal(t, ticket.Done, d.get("T1").State)
	assert.Equal(t, ticket.Waiting, d.get("T2").State)
	assert.JSONEq(t, `{"mission":"M1","level":"2","type":"검토","instruction":"\"급함\" 보고서, 초안"}`,
		string(d.get("T2").Payload))

	var out bytes.Buffer
	_, err = d.Export(t.Context(), &out, ticket.ExportRequest{
		Sequence: "s", Filter: ticket.Filter{State: ticket.Done}, Layout: legacy,
	})
	require.NoError(t, err)
	assert.Equal(t, "T1|M1|-|1|기획|작성|계획 세우기|완료||\n", out.String())

	assert.Equal(t, "T8", d.next())
	ok(t)(d.Cancel(t.Context(), ticket.Action{Sequence: "s", ID: "T2"}))
	assert.EqualValues(t, 4, d.load(string(file), legacy).Unchanged)
	assert.Equal(t, ticket.Cancelled, d.get("T2").State)
	d.audited()
}

func TestABadLedgerWritesNothing(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{})
	d.next()
	for file, want := range map[string]string{
		"id,state\nT2,done\nT3,보류":                          `line 3: state "보류" is not mapped`,
		"id\nT2\nT1738200000123_4821":                       "line 3: id",
		"id\nT2\nT" + strings.Repeat("9", 400):              "line 3: id",
		"id,note\nT2,a\nT3,a,b":                             "line 3: has 3 cells",
		"id,note\nT2,a\nT3,\"open\nT4,b":                    "line 3: opens a quote",
		"id,note\nT2,a\nT3,\xb4\xeb":                        "encoding does not fit the bytes on line 3",
		"id,created_at\nT2,\nT3,1/2/2024":                   "line 3: created_at",
		"{\"id\":\"T2\"}\n\n{\"id\":":                       "line 3: is not a ticket",
		"id,queue\nT2,a\nT1,a":                              "line 3: T1 exists",
		"T2|a\nT3|b":                                        "columns is needed",
		"T2,a\nid,queue\nT3,b":                              "line 1: is a ticket",
		"id,note\nT2,a\nT3," + strings.Repeat("x", 300<<10): "line 3: payload is larger",
	} {
		_, err := d.tryLoad(file, ticket.Layout{})
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, "T2", d.next())
	assert.Equal(t, "T1T2", d.ids(ticket.Filter{}))
}

// ledgerFrom returns 450 tickets, which is three chunks.
func ledgerFrom(first int) (text string) {
	for n := range 450 {
		text += fmt.Sprintf("{\"id\":\"T%d\",\"payload\":{\"note\":%d}}\n", first+n, n)
	}
	return text
}

func TestAnImportNeverClashesAndCanBeRerun(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	other := d.another()
	d.proxy.Inject(func(call []byte) redistest.Fault {
		if redistest.HasStep(call, "allot") {
			assert.NoError(t, errOf(other.Create(t.Context(), ticket.CreateRequest{Sequence: "s"})))
		}
		return redistest.Pass
	})
	_, err := d.tryLoad(ledgerFrom(1), ticket.Layout{})
	require.ErrorIs(t, err, store.ErrConflict)

	chunks := 0
	d.proxy.Inject(func(call []byte) redistest.Fault {
		if redistest.HasStep(call, "import") {
			if chunks++; chunks > 2 {
				return redistest.DropCall
			}
		}
		return redistest.Pass
	})
	_, err = d.tryLoad(ledgerFrom(2), ticket.Layout{})
	require.ErrorIs(t, err, store.ErrOutcomeUnknown)
	assert.Equal(t, "T452", other.next())
	rerun := other.load(ledgerFrom(2), ticket.Layout{})
	assert.Equal(t, []int64{450, 250, 200, 453}, []int64{rerun.Rows, rerun.Added, rerun.Unchanged, rerun.Next})
	assert.JSONEq(t, `{"note":449}`, string(d.get("T451").Payload))
	assert.Zero(t, d.sequence().Gaps)
	d.audited()
}

func TestASecondFileCannotStopAnImportPartway(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{})
	other := d.another()
	refusals := make(chan error, 1)
	rival := sync.OnceFunc(func() {
		// A second run of the same file shares the turn. Its failure must not end it.
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		other.proxy.Inject(func(call []byte) redistest.Fault {
			if redistest.HasStep(call, "probe") {
				cancel()
			}
			return redistest.Pass
		})
		_, err := other.Import(ctx, fileOf(ledgerFrom(1)), ticket.ImportRequest{Sequence: "s"})
		assert.ErrorIs(t, err, context.Canceled)
		_, err = other.tryLoad("id\nT450", ticket.Layout{})
		refusals <- err
	})
	d.proxy.Inject(func(call []byte) redistest.Fault {
		if redistest.HasStep(call, "import") {
			rival()
		}
		return redistest.Pass
	})
	assert.EqualValues(t, 450, d.load(ledgerFrom(1), ticket.Layout{}).Added)
	require.ErrorContains(t, <-refusals, "another file is being imported")
	_, err := other.tryLoad("id\nT450", ticket.Layout{})
	require.ErrorContains(t, err, "T450 exists", "the turn ends with the import")
	assert.EqualValues(t, 1, other.load("id\nT451", ticket.Layout{}).Added, "and with a refusal")
	d.audited()
}

func TestACrashedImportHoldsUpOnlyOtherFilesAndNotForLong(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	crash := func(file string) {
		d.proxy.Inject(func(call []byte) redistest.Fault {
			if redistest.HasStep(call, "vacate") {
				return redistest.DropCall
			}
			return redistest.Pass
		})
		d.load(file, ticket.Layout{})
		d.proxy.Inject(nil)
	}
	crash("id\nT1")
	assert.EqualValues(t, 1, d.load("id\nT1", ticket.Layout{}).Unchanged)
	crash("id\nT2")
	_, err := d.tryLoad("id\nT3", ticket.Layout{})
	require.ErrorIs(t, err, store.ErrConflict)
	d.redis.Do("zadd", "firstcome:{ticket:s}:sweep", "xx", 1, "i") // as if its time were up
	assert.EqualValues(t, 1, d.load("id\nT3", ticket.Layout{}).Added)
}

func TestAnExportImportsAsTheSameTickets(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{})
	for _, payload := range []string{``, `{}`, `null`, `"text"`, `-1`, `{"n":18446744073709551615,"s":"가,\"|\n"}`} {
		d.create(ticket.CreateRequest{
			Payload: []byte(payload), Queue: "=1+1", Parent: "'@p", Labels: []string{"a,b", "c"},
		})
	}
	d.next()
	ok(t)(d.Complete(t.Context(), d.claim(0).Action([]byte(`{"ok":true}`))))
	for _, req := range []ticket.ExportRequest{
		{}, {Format: "csv"}, {Layout: ticket.Layout{Delimiter: "|"}}, {Layout: ticket.Layout{Delimiter: "tab"}},
	} {
		var file bytes.Buffer
		req.Sequence = "s"
		count, err := d.Export(t.Context(), &file, req)
		require.NoError(t, err)
		assert.EqualValues(t, 7, count)
		name := "copy " + req.Format + req.Delimiter
		_, _, err = d.CreateSequence(t.Context(), name, ticket.SequenceSpec{})
		require.NoError(t, err)
		result, err := d.Import(t.Context(), importfile.Rows(&file), ticket.ImportRequest{Sequence: name})
		require.NoError(t, err, name)
		assert.EqualValues(t, 8, result.Next)
		assert.Equal(t, d.list("s", ticket.Filter{}), d.list(name, ticket.Filter{}), name)
	}
}

func TestAPurgeDoesNotSwallowAnUnfinishedImport(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{})
	d.load("id,state\nT1,done\nT600,done", ticket.Layout{})
	_, err := d.Purge(t.Context(), ticket.PurgeRequest{Sequence: "s", Before: time.Now().Add(time.Hour)})
	require.NoError(t, err)
	d.load("id\nT1\nT2\nT599\nT600", ticket.Layout{})
	assert.Equal(t, "T2T599", d.ids(ticket.Filter{}))
	d.audited()
}
