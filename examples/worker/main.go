// Command worker works through a queue, oldest ticket first, until it gets SIGINT or SIGTERM.
// It then finishes the jobs that it has begun. Run several at once, and kill one: its tickets go to another.
//
//	go run ./examples/worker -redis redis://127.0.0.1:6379 -add 5
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

const sequence = "example"

func main() {
	url := flag.String("redis", "redis://127.0.0.1:6379", "the Redis to use")
	add := flag.Int("add", 0, "how many tickets to create first")
	flag.Parse()
	if err := run(*url, *add); err != nil {
		log.Fatal(err)
	}
}

func run(url string, add int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	st, err := store.Open(ctx, url, store.Config{})
	if err != nil {
		return err
	}
	defer func() { _ = st.Close() }()
	tickets, err := ticket.New(st, ticket.Config{TTL: 5 * time.Second})
	if err != nil {
		return err
	}
	if _, _, err := tickets.CreateSequence(ctx, sequence, ticket.SequenceSpec{}); err != nil {
		return err
	}
	for n := range add {
		req := ticket.CreateRequest{Sequence: sequence, Payload: fmt.Appendf(nil, `{"order":%d}`, n+1)}
		if _, err := tickets.Create(ctx, req); err != nil {
			return err
		}
	}
	config := ticket.WorkConfig{Sequence: sequence, Concurrency: 2, OnError: func(err error) { log.Print(err) }}
	return tickets.Work(ctx, config, ship)
}

func ship(ctx context.Context, t ticket.Ticket) (json.RawMessage, error) {
	fmt.Printf("%s begun\n", t.ID)
	select {
	case <-time.After(200 * time.Millisecond): // the work
	case <-ctx.Done(): // the grace time is over, the ticket is cancelled, or the claim is lost
		return nil, context.Cause(ctx)
	}
	fmt.Printf("%s done: %s\n", t.ID, t.Payload)
	return []byte(`"shipped"`), nil
}
