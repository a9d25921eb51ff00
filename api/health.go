package api

import (
	"context"
	_ "embed"
	"net/http"

	"github.com/firstcome-go/firstcome/api/wire"
)

//go:embed openapi.yaml
var openAPI []byte

func health(x *exchange) error { return reply(x, http.StatusOK, wire.Health{Status: "ok"}, nil) }

func ready(x *exchange) error {
	if err := context.Cause(x.server.serving); err != nil {
		return err
	}
	// Anyone may ask, so concurrent checks share one ping.
	_, err, _ := x.server.pings.Do("", func() (any, error) { return nil, x.server.store.Ping(context.WithoutCancel(x)) })
	return reply(x, http.StatusOK, wire.Health{Status: "ok"}, err)
}

func specification(x *exchange) error {
	x.gin.Data(http.StatusOK, "application/yaml", openAPI)
	return nil
}
