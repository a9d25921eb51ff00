package line

import "context"

// Gate is told when a call stops working and starts waiting, so that its owner can count the two apart.
type Gate interface {
	// BeginWait may refuse the wait. Otherwise it returns a context whose end ends the wait.
	// That context's cause is then the wait's error.
	BeginWait() (allowed context.Context, err error)
}

// BeginWait announces a wait to a gate. A nil gate allows any.
func BeginWait(gate Gate) (allowed context.Context, err error) {
	if gate == nil {
		return context.Background(), nil
	}
	return gate.BeginWait()
}
