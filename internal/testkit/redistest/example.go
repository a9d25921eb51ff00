package redistest

import (
	"context"

	"github.com/alicebob/miniredis/v2"

	"github.com/firstcome-go/firstcome/store"
)

// Example returns a store on the in-process engine, for examples, which cannot be skipped.
func Example() (st *store.Store, done func()) {
	engine, err := miniredis.Run()
	if err == nil {
		st, err = store.Open(context.Background(), "redis://"+engine.Addr(), store.Config{})
	}
	if err != nil {
		panic(err)
	}
	return st, func() {
		_ = st.Close()
		engine.Close()
	}
}
