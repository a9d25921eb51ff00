package api

import (
	_ "embed"
	"net/http"

	"github.com/firstcome-go/firstcome/api/wire"
)

//go:embed openapi.yaml
var openAPI []byte

func health(x *exchange) error { return reply(x, http.StatusOK, wire.Health{Status: "ok"}, nil) }

func ready(x *exchange) error {
	return reply(x, http.StatusOK, wire.Health{Status: "ok"}, x.server.store.Ping(x.ctx))
}

func specification(x *exchange) error {
	x.gin.Data(http.StatusOK, "application/yaml", openAPI)
	return nil
}
