package enginetest

import (
	"slices"
	"sync"
)

// Journal is a list that goroutines share.
type Journal[T any] struct {
	mu      sync.Mutex
	entries []T
}

// Add returns the new entry's index.
func (j *Journal[T]) Add(entry T) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = append(j.entries, entry)
	return len(j.entries) - 1
}

// All returns the entries so far.
func (j *Journal[T]) All() []T {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.entries)
}
