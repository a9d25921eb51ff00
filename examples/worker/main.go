// Command worker works through a queue, oldest ticket first, until it is interrupted.
// Run several at once, and kill one: its ticket goes to another.
//
//	go run ./examples/worker -redis redis://127.0.0.1:6379 -add 5
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

const sequence = "example"

func main() {
	url := flag.String("redis", "redis://127.0.0.1:6379", "the Redis to use")
	add := flag.Int("add", 0, "how many tickets to create first")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *url, *add)
	if stop(); !errors.Is(err, context.Cause(ctx)) {
		log.Fatal(err)
	}
}

func run(ctx context.Context, url string, add int) error {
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
		if _, err := tickets.Create(ctx, ticket.CreateRequest{Sequence: sequence, Payload: fmt.Appendf(nil, `{"order":%d}`, n+1)}); err != nil {
			return err
		}
	}
	for ctx.Err() == nil {
		claim, found, err := tickets.Claim(ctx, ticket.ClaimRequest{Sequence: sequence, Worker: fmt.Sprint(os.Getpid()), Wait: time.Minute})
		if found {
			err = handle(ctx, tickets, claim)
		}
		if err != nil && ctx.Err() == nil {
			log.Print(err) // a ticket that was left claimed returns by itself
			time.Sleep(time.Second)
		}
	}
	return context.Cause(ctx)
}

func handle(ctx context.Context, tickets *ticket.Issuer, claim ticket.Claim) error {
	work, stop := tickets.Keep(ctx, claim)
	defer stop()
	select {
	case <-time.After(200 * time.Millisecond): // the work
	case <-work.Done(): // interrupted, or the claim is lost
		_, err := tickets.Release(ctx, claim.Action(nil))
		return err
	}
	_, err := tickets.Complete(ctx, claim.Action([]byte(`"shipped"`)))
	if err == nil {
		fmt.Printf("%s done: %s\n", claim.Ticket.ID, claim.Ticket.Payload)
	}
	return err
}
