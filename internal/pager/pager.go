// Package pager turns a paged list into a sequence.
package pager

import "iter"

// Walk yields the items of every page. fetch is given each cursor in turn, starting with "".
func Walk[T any](fetch func(cursor string) (items []T, next string, err error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for cursor := ""; ; {
			items, next, err := fetch(cursor)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if cursor = next; next == "" {
				return
			}
		}
	}
}
