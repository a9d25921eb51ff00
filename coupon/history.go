package coupon

import (
	"cmp"
	"context"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/store"
)

// HistoryQuery selects a page of a campaign's history.
type HistoryQuery struct {
	Campaign string
	Cursor   string
	Limit    int // 100 by default, 1,000 at most
}

// History lists a campaign's administrative events, newest first, at a cost that does not grow with the feed.
// It has the latest 100 changes to the campaign, and the latest 100 revocations and undone redemptions of its coupons.
// An import or a withdrawal of many codes appears once, as its last event. Trimmed events are left out.
func (i *Issuer) History(ctx context.Context, q HistoryQuery) (page store.Page[Event], err error) {
	ctx, span := i.trace(ctx, "coupon.History", q.Campaign)
	defer span.End(&err)
	limit, err := check.Limit(q.Limit)
	err = cmp.Or(err, check.Name("campaign", q.Campaign), checkEventID("cursor", cmp.Or(q.Cursor, "0")))
	if err != nil {
		return store.Page[Event]{}, err
	}
	read := couponscript.History{Name: q.Campaign, Limit: int64(limit)}
	if q.Cursor != "" {
		read.Before = new(codec.ParseInt(q.Cursor))
	}
	items, next, err := engine.ReadPage(ctx, i.scope, readNumberedEvent, read.Step())
	return store.Page[Event]{Items: items, Next: next}, err
}

func readNumberedEvent(f codec.Fields) Event {
	return eventOf(couponscript.ReadNumberedView(f))
}
