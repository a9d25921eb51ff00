package engine

import (
	"context"

	"github.com/firstcome-go/firstcome/internal/codec"
)

// ReadPage runs a reading step whose reply is the next cursor and then the items.
func ReadPage[T any](ctx context.Context, s Scope, read func(codec.Fields) T, step codec.Step) (items []T, next string, err error) {
	reply, err := s.Read(ctx, step)
	next = reply.Text()
	return codec.Items(reply, read), next, err
}
