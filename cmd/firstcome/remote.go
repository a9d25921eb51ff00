//go:build unix

package main

import (
	"context"

	"github.com/firstcome-go/firstcome/client"
)

// serverFlags say which server a command calls. The credential comes from the environment.
type serverFlags struct {
	Server []string `default:"http://127.0.0.1:8080" placeholder:"URL" help:"The server to call; several are tried in turn."`
}

type readyCommand struct{ serverFlags }

func (r *readyCommand) Run(ctx context.Context) error {
	c, err := client.New(client.Config{Servers: r.Server, Retries: client.NoRetries})
	if err != nil {
		return err
	}
	return c.Ready(ctx)
}
