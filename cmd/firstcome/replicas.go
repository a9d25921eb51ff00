//go:build unix

package main

import (
	"context"
	"fmt"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/store"
)

type forgetReplicasCommand struct{ adminFlags }

func (*forgetReplicasCommand) Help() string {
	return `Writes then wait only for the replicas that acknowledge now. Use it only for replicas that are
gone for good: one that is promoted later lacks what was written without it.

Example:

	firstcome forget-replicas --redis redis://127.0.0.1:6379`
}

func (f *forgetReplicasCommand) Run(ctx context.Context) error {
	result, err := f.forget(ctx)
	return printOne(f.jsonFlag, columns[wire.ForgottenReplicas]{"", func(r wire.ForgottenReplicas) string {
		return fmt.Sprintf("Replicas that writes no longer wait for: %d", r.Forgotten)
	}}, result, err)
}

func (f *forgetReplicasCommand) forget(ctx context.Context) (result wire.ForgottenReplicas, _ error) {
	if f.Redis != nil {
		err := f.withRedis(ctx, func(st *store.Store) (err error) {
			result.Forgotten, err = st.ForgetReplicas(ctx)
			return err
		})
		return result, err
	}
	c, err := f.connect("")
	if err != nil {
		return result, err
	}
	defer c.Close()
	return c.ForgetReplicas(ctx)
}
