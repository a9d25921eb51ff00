package integration

import (
	"iter"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestMain(m *testing.M) {
	gin.SetMode(gin.TestMode)
	playRoleIfAsked()
	apitest.Main(m)
}

// fleet starts n servers on one Redis, and returns a client for each.
func fleet(t *testing.T, n int, redisURL string, args ...string) ([]*apitest.Server, []*client.Client) {
	t.Helper()
	servers, clients := make([]*apitest.Server, n), make([]*client.Client, n)
	for i := range n {
		servers[i] = apitest.Serve(t, nil, append([]string{"--redis", redisURL}, args...)...)
		clients[i] = clientOf(t, servers[i])
	}
	return servers, clients
}

func clientOf(t *testing.T, server *apitest.Server) *client.Client {
	return apitest.Client(t, client.Config{Servers: []string{server.URL}, Retries: client.NoRetries})
}

// inParallel calls work with 0 to n-1 from several goroutines.
func inParallel(n, workers int, work func(i int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	group.Wait()
}

func collect[T any](t *testing.T, items iter.Seq2[T, error]) (all []T) {
	t.Helper()
	for item, err := range items {
		require.NoError(t, err)
		all = append(all, item)
	}
	return all
}

func createCampaign(t *testing.T, c *client.Client, id string, stock int64) {
	t.Helper()
	_, err := c.CreateCampaign(t.Context(), id, wire.CampaignSpec{Stock: &stock, PerUserLimit: new(0)})
	require.NoError(t, err)
}

func ask(user string, campaigns ...string) wire.IssueRequest {
	return wire.IssueRequest{User: user, Campaigns: campaigns}
}

func awaitLine(t *testing.T, c *client.Client, id string, length int) {
	t.Helper()
	redistest.Eventually(t, "the line", func() bool {
		campaign, err := c.Campaign(t.Context(), id)
		return err == nil && campaign.Waiting == int64(length)
	})
}

// agree checks that replies, records, events and the audit tell one story, with ranks 1 to n.
func agree(t *testing.T, c *client.Client, id string, n int, replies map[string]wire.Coupon) {
	t.Helper()
	records := collect(t, c.Coupons(t.Context(), id, ""))
	require.Len(t, records, n)
	require.Len(t, replies, n)
	for i, record := range records {
		require.EqualValues(t, i+1, record.Rank)
		require.Equal(t, replies[record.User], record)
	}
	var evented []wire.Coupon
	for _, event := range collect(t, c.Events(t.Context(), client.EventQuery{})) {
		if event.Coupon != nil && event.Coupon.Campaign == id {
			evented = append(evented, *event.Coupon)
		}
	}
	require.Equal(t, records, evented)
	audit, err := c.AuditCampaign(t.Context(), id)
	require.NoError(t, err)
	require.Equal(t, wire.Audit{OK: true, Checked: int64(n), Problems: []string{}}, audit)
}

// winners records the coupon that each user was told of.
type winners struct {
	mu      sync.Mutex
	coupons map[string]wire.Coupon
}

func (w *winners) add(t *testing.T, c wire.Coupon) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	if earlier, ok := w.coupons[c.User]; ok && earlier != c {
		t.Errorf("%s was told of ranks %d and %d", c.User, earlier.Rank, c.Rank)
	}
	if w.coupons == nil {
		w.coupons = map[string]wire.Coupon{}
	}
	w.coupons[c.User] = c
	return len(w.coupons)
}

func (w *winners) count() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.coupons)
}
