package store

import "github.com/firstcome-go/firstcome/model"

// Page is one stretch of a list: its Items, and the cursor Next. [model.Page] explains them.
type Page[T any] = model.Page[T]
