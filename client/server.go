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

// Losses lists every namespace and sequence that refuses with [ErrRewound].
func (c *Client) Losses(ctx context.Context) (wire.Losses, error) {
	return fetch[wire.Losses](ctx, c, newCall(http.MethodGet, "/v1/losses").long())
}

// AcceptLoss starts the request's sequence again, or with none the campaigns of the client's namespace.
// It is safe to repeat.
func (c *Client) AcceptLoss(ctx context.Context, req wire.AcceptLossRequest) (wire.Acceptance, error) {
	request := withJSON(newCall(http.MethodPost, "/v1/accept-loss"), req)
	request.namesSequence = req.Sequence != nil
	return fetch[wire.Acceptance](ctx, c, request)
}

// ForgetReplicas has writes wait only for the replicas that acknowledge now. It is for those that are gone for good.
func (c *Client) ForgetReplicas(ctx context.Context) (wire.ForgottenReplicas, error) {
	return fetch[wire.ForgottenReplicas](ctx, c, newCall(http.MethodPost, "/v1/forget-replicas"))
}
