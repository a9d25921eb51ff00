package engine

import (
	"context"
	"strings"
)

// Items reads each remaining part of a reply as one item.
func Items[T any](reply Reply, read func(Fields) T) []T {
	if !reply.More() {
		return nil
	}
	items := make([]T, 0, strings.Count(reply.rest, PartSeparator)+1)
	for reply.More() {
		items = append(items, read(reply.Part()))
	}
	return items
}

// ReadPage runs a reading step whose reply is the next cursor and then the items.
func ReadPage[T any](ctx context.Context, s Scope, read func(Fields) T, name string, args ...string) (items []T, next string, err error) {
	reply, err := s.Read(ctx, name, args...)
	next = reply.Part().rest
	return Items(reply, read), next, err
}
