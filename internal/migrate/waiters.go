package migrate

import (
	"context"
	"strings"

	"github.com/firstcome-go/firstcome/internal/codec"
)

// Positions in the record of a request that waits in a campaign's line.
const (
	waiterNames    = 2
	waiterReceipt  = 4
	waiterDeadline = 9
)

// putCouponWaiters ends the wait of each request with a key that a shopper may have sent. Formats 1 and 2 do not say
// who did, so it would stay in line as the backend's. The shopper's retry could then not take its place, and a retry
// to reserve would get a second reservation beside it. Any other request keeps its turn.
func putCouponWaiters(ctx context.Context, p *page, waiters []record) error {
	campaignFields := make([]string, len(waiters))
	for i, r := range waiters {
		firstName, _, _ := strings.Cut(fieldsOf(r.value).at(waiterNames), codec.ListSeparator)
		campaignFields[i] = "c" + firstName
	}
	campaigns, err := p.lookUp(ctx, p.scope.key("main"), campaignFields)
	if err != nil {
		return err
	}
	for i, r := range waiters {
		waiter := fieldsOf(r.value)
		isPublic := fieldsOf(campaigns[campaignFields[i]]).at(campaignPublic) == "1"
		if isPublic && len(waiter) > waiterDeadline && waiter[waiterReceipt] != "" {
			waiter[waiterDeadline] = "1"
		}
		p.put(r.field, waiter.String())
	}
	return nil
}
