package coupon_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/alicebob/miniredis/v2"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/store"
)

func Example() {
	ctx := context.Background()
	redis, _ := miniredis.Run() // in place of a real Redis, so that this runs anywhere
	defer redis.Close()
	st, _ := store.Open(ctx, "redis://"+redis.Addr(), store.Config{})
	defer func() { _ = st.Close() }()
	issuer, _ := coupon.New(st, coupon.Config{})
	_, _, _ = issuer.CreateCampaign(ctx, "spring", coupon.CampaignSpec{Stock: 2})

	for _, user := range []string{"u1", "u2", "u3", "u1"} {
		grant, err := issuer.Issue(
			ctx,
			coupon.Request{User: user, Campaigns: []string{"spring"}, IdempotencyKey: "click-1"},
		)
		if errors.Is(err, coupon.ErrSoldOut) {
			fmt.Println(user, "sold out")
			continue
		}
		fmt.Println(user, "rank", grant.Coupons[0].Rank, "replayed", grant.Replayed)
	}
	// Output:
	// u1 rank 1 replayed false
	// u2 rank 2 replayed false
	// u3 sold out
	// u1 rank 1 replayed true
}

func ExampleIssuer_IssueWith() {
	ctx := context.Background()
	redis, _ := miniredis.Run() // in place of a real Redis, so that this runs anywhere
	defer redis.Close()
	st, _ := store.Open(ctx, "redis://"+redis.Addr(), store.Config{})
	defer func() { _ = st.Close() }()
	issuer, _ := coupon.New(st, coupon.Config{})
	_, _, _ = issuer.CreateCampaign(ctx, "spring", coupon.CampaignSpec{Stock: 1})
	req := coupon.Request{User: "u1", Campaigns: []string{"spring"}, IdempotencyKey: "order-7"}

	_, err := issuer.IssueWith(
		ctx,
		req,
		func(context.Context, coupon.Grant) error { return errors.New("the insert failed") },
	)
	fmt.Println(err)
	grant, _ := issuer.IssueWith(ctx, req, func(_ context.Context, pending coupon.Grant) error {
		fmt.Println("inserting a", pending.Coupons[0].State, "coupon")
		return nil
	})
	fmt.Println(grant.Coupons[0].State, "with rank", grant.Coupons[0].Rank)
	// Output:
	// the insert failed
	// inserting a pending coupon
	// issued with rank 1
}
