package engine

import (
	"context"
)

// WaitGate is told when a call stops working and starts waiting, so that its
// owner can count the two apart. It is found in a context under [WaitGateKey].
type WaitGate interface {
	// BeginWait may refuse the wait. Otherwise it returns a context whose end ends the wait.
	// That context's cause is then the wait's error.
	BeginWait() (allowed context.Context, err error)
}

// WaitGateKey is the context key of a [WaitGate].
type WaitGateKey struct{}

// BeginWait announces a wait to the context's [WaitGate], if it has one.
func BeginWait(ctx context.Context) (allowed context.Context, err error) {
	if gate, ok := ctx.Value(WaitGateKey{}).(WaitGate); ok {
		return gate.BeginWait()
	}
	return context.Background(), nil
}
