package ticket_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/importfile"
	"github.com/firstcome-go/firstcome/ticket"
)

// awkward has what a reader of files, or a spreadsheet, could take for something else.
var awkward = []string{
	"a", "가", "T1", "7", "id", "done", "NULL", "null", `\N`, "#N/A", "=", "-", "@", "'", `"`, `="`, ",", ";", "|", " ",
	"\u00a0", "\u200b", "\ufeff", "\ufffd", "\u2028", "sep=", `{"id":1}`, "[", "1.0",
}

func awkwardText(dice *rand.Rand, more ...string) (text string) {
	pieces := slices.Concat(more, awkward)
	for range dice.IntN(4) {
		text += pieces[dice.IntN(len(pieces))]
	}
	return text
}

// fillAwkwardly makes tickets in every state but claimed, which an import reads as waiting.
func fillAwkwardly(t *testing.T, d *desk, dice *rand.Rand) {
	for made := 0; made < 40; {
		value, _ := json.Marshal(awkwardText(dice, "\n", "\t"))
		payloads := []string{"", string(value), fmt.Sprintf(`{"id":%s,"state":[%[1]s]}`, value), "-1", "null"}
		request := ticket.CreateRequest{
			Sequence: "s", Queue: awkwardText(dice), Parent: awkwardText(dice), Group: awkwardText(dice),
			Labels: []string{awkwardText(dice), "x"}, Payload: []byte(payloads[dice.IntN(len(payloads))]),
			Delay: time.Duration(dice.IntN(4)/3) * time.Hour,
		}
		created, err := d.Create(t.Context(), request)
		if err != nil {
			continue // no ticket can have such a name
		}
		made++
		if dice.IntN(3) == 0 {
			continue
		}
		claim, found, err := d.Claim(t.Context(), ticket.ClaimRequest{Sequence: "s", Queue: created.Ticket.Queue})
		require.NoError(t, err)
		switch {
		case !found:
			ok(t)(d.Cancel(t.Context(), ticket.Action{Sequence: "s", ID: created.Ticket.ID}))
		case dice.IntN(2) == 0:
			ok(t)(d.Complete(t.Context(), claim.Action(value)))
		default:
			failure := claim.Action(nil)
			failure.Error, failure.Final = awkwardText(dice, "\t"), true
			ok(t)(d.Fail(t.Context(), failure))
		}
	}
}

func TestAnySequenceComesBackFromItsExport(t *testing.T) {
	t.Parallel()
	const every = "id,state,queue,parent,labels,payload,result,attempts,created_at,updated_at," +
		"ticket.group,ticket.not_before,ticket.error"
	for seed, prefix := range []string{"T", "INV-2030-", "=", "Ａ１", `"a,b;`, "\u200b#"} {
		spec := ticket.SequenceSpec{Prefix: prefix, Digits: seed}
		d := newDesk(t, spec)
		fillAwkwardly(t, d, rand.New(rand.NewPCG(29, uint64(seed))))
		want := d.list("s", ticket.Filter{})
		for n := range want {
			want[n].Worker = "" // an export leaves it out
		}
		for n, layout := range []ticket.Layout{
			{}, {Delimiter: ","}, {Delimiter: ";"}, {Delimiter: "tab"}, {Delimiter: "|"},
			{Columns: strings.Split(every, ",")}, {Columns: strings.Split(every, ","), Delimiter: "|"},
		} {
			var file bytes.Buffer
			_, err := d.Export(t.Context(), &file, ticket.ExportRequest{Sequence: "s", Layout: layout})
			require.NoError(t, err)
			name := fmt.Sprint("copy", n)
			_, _, err = d.CreateSequence(t.Context(), name, spec)
			require.NoError(t, err)
			request := ticket.ImportRequest{Sequence: name, Layout: ticket.Layout{Columns: layout.Columns}}
			_, err = d.Import(t.Context(), importfile.Rows(&file), request)
			require.NoError(t, err, "%q %v", prefix, layout)
			require.Equal(t, want, d.list(name, ticket.Filter{}), "%q %v", prefix, layout)
		}
	}
}
