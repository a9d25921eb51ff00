package ticket_test

import (
	"context"
	"fmt"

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
