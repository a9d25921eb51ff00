package rehearse

import (
	"context"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/findings"
)

// verify compares what users were told with what the server recorded.
func verify(ctx context.Context, c *client.Client, plan Plan, report Report, clicks []click) ([]string, error) {
	var found findings.List
	for _, problem := range report.Audit.Problems {
		found.Add("audit: %s", problem)
	}
	told := checkReplies(&found, plan, clicks)
	var recorded int64
	codes := map[string]bool{}
	for record, err := range c.Coupons(ctx, report.Campaign, "") {
		if err != nil {
			return nil, err
		}
		if recorded++; record.Rank != recorded || codes[record.Code] {
			found.Add("record %d has rank %d, or repeats a code", recorded, record.Rank)
		}
		if reply := told[record.User]; reply.Code != record.Code || reply.Rank != record.Rank {
			found.Add("rank %d is recorded for %s, who was not told of it", record.Rank, record.User)
		}
		codes[record.Code] = true
	}
	if want := min(plan.Stock, int64(plan.Users)); recorded != want || int64(len(told)) != want {
		found.Add("%d users should have won, but %d were told so and %d are recorded", want, len(told), recorded)
	}
	return found.List(), nil
}

// checkReplies returns the coupon that each winner was told of.
func checkReplies(found *findings.List, plan Plan, clicks []click) map[string]wire.Coupon {
	told := map[string]wire.Coupon{}
	for n, k := range clicks {
		user := userName(k.user)
		if k.coupon.Code != "" {
			if earlier, ok := told[user]; ok && earlier.Code != k.coupon.Code {
				found.Add("%s was given two coupons", user)
			}
			told[user] = k.coupon
		} else if k.outcome != fault.LimitReached.Code &&
			(k.outcome != fault.SoldOut.Code || plan.Stock >= int64(plan.Users)) {
			found.Add("a request of %s ended as %s", user, k.outcome)
		}
		if n > 0 && clicks[n-1].user == k.user && clicks[n-1].key == k.key && clicks[n-1].coupon.Code != k.coupon.Code {
			found.Add("a retry of %s got another answer than the original", user)
		}
	}
	return told
}
