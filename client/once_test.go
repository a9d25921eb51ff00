package client_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// overtaken returns a client whose first reply is lost while another client acts, and that other client.
func overtaken(t *testing.T, meanwhile func(other *client.Client)) (unlucky, other *client.Client) {
	server := must(api.New(redistest.Start(t).Store(), api.Config{}))
	direct := httptest.NewServer(server)
	t.Cleanup(direct.Close)
	other = must(client.New(client.Config{Servers: []string{direct.URL}}))
	var lost atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if lost.Swap(true) {
			server.ServeHTTP(w, r)
			return
		}
		server.ServeHTTP(httptest.NewRecorder(), r)
		meanwhile(other)
		panic(http.ErrAbortHandler)
	}))
	t.Cleanup(front.Close)
	return must(client.New(client.Config{Servers: []string{front.URL}})), other
}

func TestAResentUpdateDoesNotUndoAnother(t *testing.T) {
	ctx := t.Context()
	for _, wasPaused := range []bool{false, true} {
		c, other := overtaken(t, func(other *client.Client) {
			must(other.UpdateCampaign(ctx, "a", wire.CampaignUpdate{Paused: new(false)}))
		})
		must(other.CreateCampaign(ctx, "a", wire.CampaignSpec{Stock: new(int64(1))}))
		must(other.UpdateCampaign(ctx, "a", wire.CampaignUpdate{Paused: &wasPaused}))
		assert.True(t, must(c.UpdateCampaign(ctx, "a", wire.CampaignUpdate{Paused: new(true)})).Paused)
		assert.False(t, must(other.Campaign(ctx, "a")).Paused)
	}
}

func TestAResentDeletionSparesANewCampaign(t *testing.T) {
	ctx := t.Context()
	c, other := overtaken(t, func(other *client.Client) {
		must(other.CreateCampaign(ctx, "a", wire.CampaignSpec{Stock: new(int64(2))}))
	})
	must(other.CreateCampaign(ctx, "a", wire.CampaignSpec{Stock: new(int64(1))}))
	require.NoError(t, c.DeleteCampaign(ctx, "a"))
	assert.EqualValues(t, 2, must(other.Campaign(ctx, "a")).Stock)
}

func TestAResentWithdrawalSparesNewCodes(t *testing.T) {
	ctx := t.Context()
	supply := func(c *client.Client, codes string) {
		must(c.ImportCodes(ctx, "a", strings.NewReader(codes), client.CodeImport{}))
	}
	c, other := overtaken(t, func(other *client.Client) { supply(other, "NEW-1\nNEW-2\nNEW-3\n") })
	must(other.CreateCampaign(ctx, "a", wire.CampaignSpec{Codes: "pool"}))
	supply(other, "OLD-1\nOLD-2\n")
	assert.EqualValues(t, 2, must(c.WithdrawCodes(ctx, "a")).Withdrawn)
	assert.EqualValues(t, 3, must(other.Campaign(ctx, "a")).Stock)
}
