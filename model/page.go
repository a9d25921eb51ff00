package model

// Page is one stretch of a list.
type Page[T any] struct {
	// Items may be fewer than were asked for, even none, before the last page.
	Items []T `json:"items"`
	// Next is the cursor of the following page, or empty on the last.
	Next string `json:"next,omitzero"`
}
