//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/backup"
	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/embedded"
	"github.com/firstcome-go/firstcome/store"
)

// adminFlags are for the commands that go through a server, or straight to a Redis that has none.
type adminFlags struct {
	Server []string `default:"http://127.0.0.1:8080" placeholder:"URL" help:"The server, or several to try in turn."`
	Redis  *string  `env:"-" placeholder:"URL" help:"Go straight to this Redis, and not through a server."`
	storeFlags
	jsonFlag
}

func (f *adminFlags) connect(namespace string) (*client.Client, error) {
	return client.New(client.Config{Servers: f.Server, Namespace: namespace, Credential: credential()})
}

func (f *adminFlags) withRedis(ctx context.Context, use func(*store.Store) error) error {
	f.AllowDataLoss = true // these commands hand nothing out
	st, err := f.open(ctx, *f.Redis, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	return errors.Join(use(st), st.Close())
}

// lossFlags add a data directory.
type lossFlags struct {
	adminFlags
	DataDir *string `env:"-" placeholder:"DIR" help:"Go straight to this private Redis's directory."`
}

// withStore gives use nil if the command is to go through a server.
func (f *lossFlags) withStore(ctx context.Context, use func(*store.Store) error) error {
	switch {
	case f.Redis != nil:
		return f.withRedis(ctx, use)
	case f.DataDir == nil:
		return use(nil)
	case *f.DataDir == "" || !embedded.HoldsData(*f.DataDir):
		return fmt.Errorf("%q holds no data; give the right --data-dir", *f.DataDir)
	}
	return backup.WithDirectory(ctx, *f.DataDir, f.Prefix, use)
}
