package api

import (
	"context"
	_ "embed"
	"net/http"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/engine"
)

//go:embed openapi.yaml
var openAPI []byte

func health(x *exchange) error { return reply(x, http.StatusOK, wire.Health{Status: "ok"}, nil) }

func ready(x *exchange) error {
	select {
	case <-x.server.draining:
		return engine.ErrDismissed
	default:
	}
	// Anyone may ask, so concurrent checks share one ping.
	_, err, _ := x.server.pings.Do("", func() (any, error) { return nil, x.server.store.Ping(context.WithoutCancel(x)) })
	return reply(x, http.StatusOK, wire.Health{Status: "ok"}, err)
}

func specification(x *exchange) error {
	x.gin.Data(http.StatusOK, "application/yaml", openAPI)
	return nil
}
