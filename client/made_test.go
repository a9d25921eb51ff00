package client_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
)

func TestAClientThatWasNeverMadeIsInvalid(t *testing.T) {
	t.Parallel()
	for _, c := range []*client.Client{nil, {}} {
		_, err := c.AcquireLease(t.Context(), wire.LeaseRequest{Keys: []string{"k"}})
		assert.ErrorIs(t, err, client.ErrInvalid)
		assert.ErrorIs(t, c.ReleaseLease(t.Context(), "id"), client.ErrInvalid)
		kept, stop := c.KeepLease(t.Context(), wire.Lease{ID: "id"})
		assert.ErrorIs(t, context.Cause(kept), client.ErrInvalid)
		stop()
	}
}
