package ticket_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/alicebob/miniredis/v2"

	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

func Example() {
	ctx := context.Background()
	redis, _ := miniredis.Run() // in place of a real Redis, so that this runs anywhere
	defer redis.Close()
	st, _ := store.Open(ctx, "redis://"+redis.Addr(), store.Config{})
	defer func() { _ = st.Close() }()
	tickets, _ := ticket.New(st, ticket.Config{})
	_, _, _ = tickets.CreateSequence(ctx, "orders", ticket.SequenceSpec{})

	for _, order := range []string{"A-17", "B-4", "A-17"} {
		result, _ := tickets.Create(ctx, ticket.CreateRequest{Sequence: "orders", Fingerprint: []string{order}})
		fmt.Println(order, "is", result.Ticket.ID, "created", result.Created)
	}
	claim, _, _ := tickets.Claim(ctx, ticket.ClaimRequest{Sequence: "orders"})
	result, _ := tickets.Complete(ctx, claim.Action(nil))
	fmt.Println(result.Ticket.ID, result.Ticket.State)
	// Output:
	// A-17 is T1 created true
	// B-4 is T2 created true
	// A-17 is T1 created false
	// T1 done
}

func ExampleIssuer_Work() {
	ctx := context.Background()
	redis, _ := miniredis.Run() // in place of a real Redis, so that this runs anywhere
	defer redis.Close()
	st, _ := store.Open(ctx, "redis://"+redis.Addr(), store.Config{})
	defer func() { _ = st.Close() }()
	tickets, _ := ticket.New(st, ticket.Config{})
	_, _, _ = tickets.CreateSequence(ctx, "orders", ticket.SequenceSpec{})
	_, _ = tickets.Create(ctx, ticket.CreateRequest{Sequence: "orders", Payload: []byte(`{"sku":"A-17"}`)})

	ship := func(_ context.Context, t ticket.Ticket) (json.RawMessage, error) {
		fmt.Printf("attempt %d at %s\n", t.Attempts, t.Payload)
		if t.Attempts == 1 {
			return nil, errors.New("the carrier is down") // the ticket waits again
		}
		return json.RawMessage(`{"parcel":7}`), nil
	}
	working, stop := context.WithCancel(ctx)
	stopped := make(chan error)
	go func() { stopped <- tickets.Work(working, ticket.WorkConfig{Sequence: "orders"}, ship) }()

	t, _ := tickets.Await(ctx, "orders", "T1", time.Minute)
	fmt.Printf("%s with %s\n", t.State, t.Result)
	stop()
	fmt.Println(<-stopped)
	// Output:
	// attempt 1 at {"sku":"A-17"}
	// attempt 2 at {"sku":"A-17"}
	// done with {"parcel":7}
	// <nil>
}
