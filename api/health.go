package api

import (
	"context"
	_ "embed"
	"net/http"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/store"
)

//go:embed openapi.yaml
var openAPI []byte

func health(x *exchange) error { return reply(x, http.StatusOK, wire.Health{Status: "ok"}, nil) }

// readyFor is how long one good trial write answers for. Anyone may ask, and each write costs Redis a sync.
const readyFor = 250 * time.Millisecond

// readiness shares trial writes among those who ask.
type readiness struct {
	trials   singleflight.Group
	lastGood time.Time // used only inside a trial, and there is one at a time
}

func (r *readiness) check(ctx context.Context, st *store.Store) error {
	_, err, _ := r.trials.Do("", func() (any, error) {
		if time.Since(r.lastGood) < readyFor {
			return nil, nil
		}
		err := st.Ready(context.WithoutCancel(ctx))
		if err == nil {
			r.lastGood = time.Now()
		}
		return nil, err
	})
	return err
}

func ready(x *exchange) error {
	if x.server.draining.Load() {
		return errShuttingDown
	}
	return reply(x, http.StatusOK, wire.Health{Status: "ok"}, x.server.readiness.check(x, x.server.store))
}

func specification(x *exchange) error {
	x.gin.Data(http.StatusOK, "application/yaml", openAPI)
	return nil
}
