package ticket_test

import (
	"context"
	"fmt"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/ticket"
)

func Example() {
	ctx := context.Background()
	st, done := redistest.Example() // in your program: store.Open(ctx, url, store.Config{})
	defer done()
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
