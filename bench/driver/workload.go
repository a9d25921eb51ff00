package main

import (
	"context"
	"strconv"

	"github.com/firstcome-go/firstcome/store"
)

// workload is an operation to repeat, and the check that every repeat took effect.
type workload struct {
	operate func(caller int, n int64) error
	verify  func() error
}

var workloads = map[string]func(context.Context, settings) (workload, error){
	"issue":   issuing,
	"lock":    lockingOwnKeys,
	"contend": lockingOneKey,
	"create":  creating,
	"claim":   claiming,
}

// open returns a store that lasts as long as the process.
func open(ctx context.Context, s settings) (*store.Store, error) {
	return store.Open(ctx, "redis://"+s.address, store.Config{})
}

func numbered(prefix string, n int64) string { return prefix + strconv.FormatInt(n, 10) }
