package rows_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/table"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/rows"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

// newPool returns an issuer that has the empty pool "p".
func newPool(t *testing.T) *coupon.Issuer {
	issuer, err := coupon.New(redistest.Start(t).Store(), coupon.Config{})
	require.NoError(t, err)
	_, _, err = issuer.CreateCampaign(t.Context(), "p", coupon.CampaignSpec{Codes: coupon.Pool})
	require.NoError(t, err)
	return issuer
}

func TestRowsAreImportedAsTheLinesOfAFile(t *testing.T) {
	codes := rows.Of([][]string{{"note", "code"}, {"", " GIFT-01 "}, {" "}, nil, {"a,b", "GIFT-02"}, {"no code"}})
	result, err := newPool(t).ImportCodes(t.Context(), codes, coupon.ImportRequest{Campaign: "p", Column: "code"})
	require.NoError(t, err)
	assert.EqualValues(t, 2, result.Added)
	assert.Equal(t, []string{"GIFT-01", "GIFT-02"}, result.Preview)
	require.Len(t, result.Problems, 1)
	assert.Equal(t, 6, result.Problems[0].Line)
}

func TestAKeyReplaysOnlyTheSameRows(t *testing.T) {
	issuer := newPool(t)
	request := coupon.ImportRequest{Campaign: "p", IdempotencyKey: "k"}
	codes := rows.Of([][]string{{"code"}, {"GIFT-01"}, {"GIFT-02"}})
	for _, isRepeat := range []bool{false, true} {
		result, err := issuer.ImportCodes(t.Context(), codes, request)
		require.NoError(t, err)
		assert.Equal(t, isRepeat, result.Replayed)
	}
	regrouped := rows.Of([][]string{{"code"}, {"GIFT-01", "GIFT-02"}})
	_, err := issuer.ImportCodes(t.Context(), regrouped, request)
	assert.ErrorIs(t, err, store.ErrKeyReused)
}

func TestBadRowsAddNothing(t *testing.T) {
	issuer := newPool(t)
	for problem, bad := range map[string]struct {
		row     []string
		request coupon.ImportRequest
	}{
		"line 3: is not UTF-8":            {row: []string{"\xff"}},
		"is not UTF-8":                    {row: []string{"a\x00"}},
		"line 3 ends a row of more":       {row: make([]string, table.MaxCells+1)},
		"ends a row of more":              {row: []string{strings.Repeat("a", table.MaxRowBytes+1)}},
		"sheet applies only to files":     {request: coupon.ImportRequest{Sheet: "s"}},
		"encoding applies only to files":  {request: coupon.ImportRequest{Encoding: "cp949"}},
		"delimiter applies only to files": {request: coupon.ImportRequest{Delimiter: ","}},
	} {
		bad.request.Campaign = "p"
		_, err := issuer.ImportCodes(t.Context(), rows.Of([][]string{{"code"}, {"GIFT-01"}, bad.row}), bad.request)
		assert.ErrorContains(t, err, problem)
	}
	_, err := issuer.ImportCodes(t.Context(), rows.Of(nil), coupon.ImportRequest{Campaign: "p"})
	assert.ErrorContains(t, err, "is empty")
	pool, err := issuer.Campaign(t.Context(), "p")
	require.NoError(t, err)
	assert.Zero(t, pool.Stock)
}

func TestALedgersRowsKeepTheSpacesOfAnError(t *testing.T) {
	tickets, err := ticket.New(redistest.Start(t).Store(), ticket.Config{})
	require.NoError(t, err)
	_, _, err = tickets.CreateSequence(t.Context(), "s", ticket.SequenceSpec{})
	require.NoError(t, err)
	ledger := rows.Of([][]string{{"id", "state", "ticket.error"}, {" T7 ", "failed", "  at line 1\n"}})
	_, err = tickets.Import(t.Context(), ledger, ticket.ImportRequest{Sequence: "s"})
	require.NoError(t, err)
	imported, err := tickets.Ticket(t.Context(), "s", "T7")
	require.NoError(t, err)
	assert.Equal(t, "  at line 1\n", imported.Error)
}
