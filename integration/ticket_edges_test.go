package integration

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/client/outbox"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestTheTicketCommandsTakeAnyErrorAndKeepRecords(t *testing.T) {
	run := shell(t)
	const fail = `firstcome ticket create s >/dev/null
		firstcome ticket fail s $(firstcome ticket claim s | awk 'NR == 2 { print $1, "--claim", $2 }') --final --json `
	const invoice = `curl -fsS -H "Authorization: Bearer $FIRSTCOME_ADMIN_KEY" ` +
		`"$FIRSTCOME_SERVER/v1/sequences/s/tickets" `
	for _, step := range []struct{ script, output string }{
		{`firstcome ticket init s`, `next ticket is T1`},
		{fail + `--error "$(printf '\033[31mred\033[0m \377')"`, `"error":"red \x{fffd}".*"state":"failed"`},
		{fail + `--error "$(seq 3000)"`, `"error":"1\\n2.*….*3000".*"state":"failed"`},
		{`firstcome ticket create s --fingerprint "" || true`, `fingerprint part 1 is blank`},
		{invoice + `-d '{"state": "done", "fingerprint": ["order"]}'`, `"T3"`},
		{`firstcome ticket purge s --older-than 0s --yes`, `^2 purged`},
		{`firstcome ticket purge s --older-than 0s --yes --records`, `^1 purged`},
	} {
		process := run(step.script)
		assert.Zero(t, process.Wait(), step.script)
		assert.Regexp(t, step.output, process.Output())
	}
}

func TestTheOutboxGoesOnAfterAPanicInItsReport(t *testing.T) {
	_, clients := fleet(t, 1, redistest.StartDurable(t).URL())
	c := clients[0]
	must(c.CreateSequence(t.Context(), "s", wire.SequenceSpec{}))
	box := must(outbox.Open(filepath.Join(t.TempDir(), "outbox")))
	defer func() { _ = box.Close() }()
	for range 2 {
		must(box.AddTicket("s", wire.TicketRequest{}, ""))
	}
	require.ErrorIs(t, box.Flush(t.Context(), nil, nil), client.ErrInvalid)
	require.NoError(t, box.Flush(t.Context(), c, func(outbox.Report) { panic("in the report") }))
	assert.Empty(t, must(box.Pending(0)))
	assert.EqualValues(t, 2, must(c.Sequence(t.Context(), "s")).Counts.Waiting)
}
