package client

import (
	"context"
	"net/http"

	"github.com/firstcome-go/firstcome/api/wire"
)

// Caller shows the name and role of the client's key, and the operations that it may use.
func (c *Client) Caller(ctx context.Context) (wire.Caller, error) {
	return fetch[wire.Caller](ctx, c, newCall(http.MethodGet, "/v1/caller"))
}

// Admission counts the requests that the limits have turned away, on the one server that answers.
func (c *Client) Admission(ctx context.Context) (wire.Admission, error) {
	return fetch[wire.Admission](ctx, c, newCall(http.MethodGet, "/v1/admission"))
}

// Alarms lists the conditions of Redis that need an operator, such as a lack of memory.
func (c *Client) Alarms(ctx context.Context) (wire.Alarms, error) {
	return fetch[wire.Alarms](ctx, c, newCall(http.MethodGet, "/v1/alarms"))
}
