package ticket_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

func TestColumnsForJSONLinesAreRefusedAndNotIgnored(t *testing.T) {
	t.Parallel()
	tickets, err := ticket.New(redistest.Start(t).Store(), ticket.Config{})
	require.NoError(t, err)
	_, _, err = tickets.CreateSequence(t.Context(), "s", ticket.SequenceSpec{})
	require.NoError(t, err)

	req := ticket.ImportRequest{Sequence: "s", Layout: ticket.Layout{Columns: []string{"id", "-"}}}
	_, err = tickets.Import(t.Context(), fileOf(`{"id":"T1","payload":"to be skipped"}`), req)
	assert.ErrorIs(t, err, store.ErrInvalid)
}
