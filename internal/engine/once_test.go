package engine_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
	"github.com/firstcome-go/firstcome/model"
)

func TestOnceKeepsTheFirstResultOfAReceipt(t *testing.T) {
	f := enginetest.New(t)
	receipt := digest.Receipt("key", nil, "request")
	gaveUp := enginetest.ErrGaveUp
	runs := 0
	for _, try := range []struct {
		name, receipt string
		failure       error
		result        int
		replayed      bool
		err           error
	}{
		{name: "a failure is not kept", receipt: receipt, failure: gaveUp, result: 1, err: gaveUp},
		{name: "the first success", receipt: receipt, result: 2},
		{name: "its replay", receipt: receipt, result: 2, replayed: true},
		{name: "another request", receipt: digest.Receipt("key", nil, "other"), err: fault.KeyReused},
		{name: "no receipt", result: 3},
		{name: "no receipt again", result: 4},
	} {
		result, replayed, err := engine.Once(t.Context(), f.Tickets, try.receipt, func() (int, error) {
			runs++
			return runs, try.failure
		})
		require.ErrorIs(t, err, try.err, try.name)
		assert.Equal(t, try.result, result, try.name)
		assert.Equal(t, try.replayed, replayed, try.name)
	}
}

func TestWorkStandsThoughItsReceiptIsNotStored(t *testing.T) {
	f := enginetest.New(t)
	result, _, err := engine.Once(t.Context(), f.Tickets, digest.Receipt("key", nil), func() (string, error) {
		return "done", f.Engine.Close()
	})
	require.NoError(t, err)
	assert.Equal(t, "done", result)
}

func TestPartlyNeverClaimsThatNothingWasDone(t *testing.T) {
	for _, err := range []error{fault.Unavailable, fault.Overloaded, fault.Internal, context.Canceled} {
		assert.Equal(t, fault.OutcomeUnknown.Code, fault.From(engine.Partly(err)).Code, err)
		assert.ErrorIs(t, engine.Partly(err), err)
	}
	for _, err := range []error{nil, fault.Conflict, fault.Invalid} {
		assert.Equal(t, err, engine.Partly(err))
	}
}

func TestAReceiptIsReadWhetherItNamesFieldsAsGoOrAsJSONDoes(t *testing.T) {
	f := enginetest.New(t)
	receipt := digest.Receipt("key", nil, "request")
	type counts struct{ Waiting int64 }
	type untagged struct {
		IDColumn string
		Counts   counts
	}
	_, _, err := engine.Once(t.Context(), f.Tickets, receipt, func() (untagged, error) {
		return untagged{IDColumn: "no", Counts: counts{Waiting: 2}}, nil
	})
	require.NoError(t, err)
	result, found, err := engine.Once(t.Context(), f.Tickets, receipt, func() (model.TicketImport, error) {
		return model.TicketImport{}, nil
	})
	require.NoError(t, err)
	assert.True(t, found)
	assert.Equal(t, model.TicketImport{IDColumn: "no", Counts: model.Counts{Waiting: 2}}, result)
}
