package engine

import (
	"context"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// ErrDismissed is the outcome of a wait that its [Parker] ended.
var ErrDismissed = fault.New(fault.Unavailable, "the server is shutting down; nothing was done")

// Parker is told when a call stops working and starts waiting, so that a server
// can count the two apart. It is found in a context under [ParkerKey].
type Parker interface {
	// Park may refuse the wait. Otherwise, closing the channel ends it.
	Park() (dismissed <-chan struct{}, err error)
}

// ParkerKey is the context key of a [Parker].
type ParkerKey struct{}

// Park announces a wait to the context's Parker, if it has one.
func Park(ctx context.Context) (dismissed <-chan struct{}, err error) {
	if parker, ok := ctx.Value(ParkerKey{}).(Parker); ok {
		return parker.Park()
	}
	return nil, nil
}
