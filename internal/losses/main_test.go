package losses_test

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
	"github.com/firstcome-go/firstcome/model"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

func TestMain(m *testing.M) {
	gin.SetMode(gin.TestMode)
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site is a durable Redis, and a process with default settings that uses it.
type site struct {
	t       *testing.T
	redis   *redistest.Server
	store   *store.Store
	coupons *coupon.Issuer
	tickets *ticket.Issuer
}

func newSite(t *testing.T) *site {
	t.Parallel()
	s := &site{t: t, redis: redistest.StartDurable(t)}
	s.store = redistest.OpenAsGiven(t, s.redis.URL(), store.Config{})
	s.coupons = must(coupon.New(s.store, coupon.Config{}))
	s.tickets = must(ticket.New(s.store, ticket.Config{}))
	return s
}

// connect returns a client of a new server, which has seen no write.
func (s *site) connect() *client.Client {
	front := httptest.NewServer(must(api.New(redistest.OpenAsGiven(s.t, s.redis.URL(), store.Config{}), api.Config{})))
	s.t.Cleanup(front.Close)
	return apitest.Client(s.t, client.Config{Servers: []string{front.URL}})
}

// snapshot copies Redis's files. The function restarts Redis on that copy, and waits until the sequence is stopped.
func (s *site) snapshot() (rewind func()) {
	dir, copied := s.redis.Client.ConfigGet(s.t.Context(), "dir").Val()["dir"], filepath.Join(s.t.TempDir(), "copy")
	require.NoError(s.t, os.CopyFS(copied, os.DirFS(dir)))
	return func() {
		s.redis.Kill()
		require.NoError(s.t, os.RemoveAll(dir))
		require.NoError(s.t, os.CopyFS(dir, os.DirFS(copied)))
		s.redis.Restart()
		s.redis.SkipGrace(check.DefaultPrefix)
		redistest.Eventually(s.t, "the sequence to stop", func() bool {
			loss, _ := s.tickets.Loss(s.t.Context(), "s")
			return loss != nil
		})
	}
}

func (s *site) engine() *engine.Engine { return (*engine.Engine)(s.store) }

// stop stops the default namespace and the sequence, with nothing lost.
func (s *site) stop() {
	e := s.engine()
	must(e.Scope(engine.Compile(lua.Coupon), "default").Stop(s.t.Context(), model.LossRestored))
	must(e.Scope(engine.Compile(lua.Ticket), "s").Stop(s.t.Context(), model.LossRestored))
}

func (s *site) makeSequence() {
	_, _, err := s.tickets.CreateSequence(s.t.Context(), "s", ticket.SequenceSpec{})
	require.NoError(s.t, err)
}

func (s *site) makeCampaign(id string, spec coupon.CampaignSpec) {
	_, _, err := s.coupons.CreateCampaign(s.t.Context(), id, spec)
	require.NoError(s.t, err)
}

// create adds some tickets, and returns the last one's number.
func (s *site) create(count int) (number int64) {
	for range count {
		number = must(s.tickets.Create(s.t.Context(), ticket.CreateRequest{Sequence: "s"})).Ticket.Number
	}
	return number
}

func (s *site) accept() ticket.Acceptance {
	return must(s.tickets.AcceptLoss(s.t.Context(), ticket.AcceptLossRequest{Sequence: "s"}))
}
