package engine

import (
	"context"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// ErrDismissed is the outcome of a wait that its [WaitGate] ended.
var ErrDismissed = fault.New(fault.Unavailable, "the server is shutting down; nothing was done")

// WaitGate is told when a call stops working and starts waiting, so that a server
// can count the two apart. It is found in a context under [WaitGateKey].
type WaitGate interface {
	// BeginWait may refuse the wait. Otherwise, closing the channel ends it.
	BeginWait() (dismissed <-chan struct{}, err error)
}

// WaitGateKey is the context key of a [WaitGate].
type WaitGateKey struct{}

// BeginWait announces a wait to the context's WaitGate, if it has one.
func BeginWait(ctx context.Context) (dismissed <-chan struct{}, err error) {
	if parker, ok := ctx.Value(WaitGateKey{}).(WaitGate); ok {
		return parker.BeginWait()
	}
	return nil, nil
}
