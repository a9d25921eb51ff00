package main

import (
	"context"
	"fmt"

	"github.com/firstcome-go/firstcome/coupon"
)

const campaign = "drop"

// issuing gives each coupon to a new user, under a new idempotency key.
func issuing(ctx context.Context, s settings) (workload, error) {
	st, err := open(ctx, s)
	if err != nil {
		return workload{}, err
	}
	issuer, err := coupon.New(st, coupon.Config{})
	if err != nil {
		return workload{}, err
	}
	_, _, err = issuer.CreateCampaign(ctx, campaign, coupon.CampaignSpec{Stock: 1_000_000_000})
	if err != nil {
		return workload{}, err
	}
	campaigns := []string{campaign}
	issue := func(_ int, n int64) error {
		request := coupon.Request{User: numbered("user-", n), Campaigns: campaigns, IdempotencyKey: numbered("key-", n)}
		grant, err := issuer.Issue(ctx, request)
		if grant.Replayed {
			return fmt.Errorf("issue %d was a replay, so Redis was not empty", n)
		}
		return err
	}
	return workload{issue, func() error { return verifyIssued(ctx, issuer, s.total()) }}, nil
}

func verifyIssued(ctx context.Context, issuer *coupon.Issuer, want int64) error {
	audit, err := issuer.Audit(ctx, campaign)
	if err != nil {
		return err
	}
	if audit.Checked != want || len(audit.Problems) > 0 {
		return fmt.Errorf("after %d issues, the audit is %+v", want, audit)
	}
	return nil
}
