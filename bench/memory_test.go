package bench

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

const sizedOperations = 100_000

// sizedOperation is one kind of work. key gives an idempotency key, or "" in the run that has none.
type sizedOperation struct {
	name string
	do   func(n int64, key func(call string) string) error
}

// BenchmarkMemory shows what each operation leaves in Redis, and what its receipt adds.
func BenchmarkMemory(b *testing.B) {
	names, plain := sizeOperations(b, false)
	_, keyed := sizeOperations(b, true)
	fmt.Println("\nBytes in Redis for one operation")
	for i, name := range names {
		fmt.Printf("  %-28s %5.0f without a key, and %5.0f for its receipt\n", name, plain[i], keyed[i]-plain[i])
	}
}

func sizeOperations(b *testing.B, withKeys bool) (names []string, bytes []float64) {
	server := redistest.Start(b)
	st := server.Store()
	operations := append(couponOperations(b, st), leaseOperation(b, st))
	for _, operation := range append(operations, ticketOperations(b, st)...) {
		before := dataMemory(b, server)
		repeat(b, callers, sizedOperations, func(_ int, n int64) error {
			return operation.do(n, func(call string) string {
				if !withKeys {
					return ""
				}
				return call + uuidOf(n)
			})
		})
		names = append(names, operation.name)
		bytes = append(bytes, (dataMemory(b, server)-before)/sizedOperations)
	}
	return names, bytes
}

// dataMemory leaves out the connections' buffers, and first lets Redis finish resizing its tables.
func dataMemory(b *testing.B, server *redistest.Server) float64 {
	time.Sleep(1500 * time.Millisecond)
	buffers, err := strconv.ParseFloat(server.Info("Memory", "mem_clients_normal"), 64)
	require.NoError(b, err)
	return usedMemory(b, server) - buffers
}

func couponOperations(b *testing.B, st *store.Store) []sizedOperation {
	ctx := b.Context()
	campaigns := []string{"drop"}
	issuerOf := func(namespace string) *coupon.Issuer {
		issuer, err := coupon.New(st, coupon.Config{Namespace: namespace})
		require.NoError(b, err)
		_, _, err = issuer.CreateCampaign(ctx, campaigns[0], coupon.CampaignSpec{Stock: plenty})
		require.NoError(b, err)
		return issuer
	}
	plain, reserving := issuerOf("plain"), issuerOf("reserving")
	codes := make([]string, 1+sizedOperations)
	return []sizedOperation{
		{"issuing", func(n int64, key func(string) string) error {
			request := coupon.Request{User: uuidOf(n), Campaigns: campaigns, IdempotencyKey: key("issue")}
			grant, err := plain.Issue(ctx, request)
			if err == nil {
				codes[n] = grant.Coupons[0].Code
			}
			return err
		}},
		{"redeeming", func(n int64, key func(string) string) error {
			request := coupon.RedeemRequest{Code: codes[n], Order: uuidOf(n), IdempotencyKey: key("redeem")}
			_, err := plain.Redeem(ctx, request)
			return err
		}},
		{"reserving and confirming", func(n int64, key func(string) string) error {
			request := coupon.ReserveRequest{User: uuidOf(n), Campaigns: campaigns, IdempotencyKey: key("reserve")}
			result, err := reserving.Reserve(ctx, request)
			if err == nil {
				_, err = reserving.Confirm(ctx, coupon.ConfirmRequest{ID: result.Reservation.ID})
			}
			return err
		}},
	}
}

func leaseOperation(b *testing.B, st *store.Store) sizedOperation {
	locker, err := lock.New(st, lock.Config{TTL: time.Minute})
	require.NoError(b, err)
	return sizedOperation{"taking and releasing a hold", func(n int64, key func(string) string) error {
		hold, err := locker.Lock(b.Context(), lock.HoldRequest{Keys: []string{uuidOf(n)}, IdempotencyKey: key("lock")})
		if err != nil {
			return err
		}
		return locker.Release(b.Context(), hold.ID)
	}}
}

func ticketOperations(b *testing.B, st *store.Store) []sizedOperation {
	const sequence = "orders"
	ctx := b.Context()
	tickets, err := ticket.New(st, ticket.Config{})
	require.NoError(b, err)
	_, _, err = tickets.CreateSequence(ctx, sequence, ticket.SequenceSpec{})
	require.NoError(b, err)
	payload := []byte(`{"order":123456,"item":"sku-9","quantity":2}`)
	return []sizedOperation{
		{"creating a ticket", func(_ int64, key func(string) string) error {
			request := ticket.CreateRequest{Sequence: sequence, Payload: payload, IdempotencyKey: key("create")}
			_, err := tickets.Create(ctx, request)
			return err
		}},
		{"claiming and completing", func(_ int64, key func(string) string) error {
			claim, _, err := tickets.Claim(ctx, ticket.ClaimRequest{Sequence: sequence, IdempotencyKey: key("claim")})
			if err != nil {
				return err
			}
			action := claim.Action(nil)
			action.IdempotencyKey = key("complete")
			_, err = tickets.Complete(ctx, action)
			return err
		}},
	}
}
