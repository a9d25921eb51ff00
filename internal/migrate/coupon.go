package migrate

import (
	"context"
	"strings"

	"github.com/firstcome-go/firstcome/internal/codec"
)

// Coupons, users, ranks, events and the receipts of issuing are the same in formats 1 to 3.
var couponPlan = plan{
	passes: []pass{
		{hash: "main", growth: 256, convert: eachRecord(convertCouponMain)},
		{hash: "temporary", growth: 128, convert: convertCouponTemporary},
		{hash: "reservations", growth: 64, convert: eachRecord(convertReservationKeys)},
	},
	meta: unchanged,
}

// Positions in a campaign's record. Format 1 ends before campaignLapsesAt.
const (
	campaignPublic   = 5
	campaignLapsesAt = 39
	campaignLapsesBy = 42
)

// farFuture is in the year 2286.
const farFuture = "9999999999999"

func convertCouponMain(p *page, r record) {
	name, isCampaign := strings.CutPrefix(r.field, "c")
	if !isCampaign {
		convertCore(p, r)
		return
	}
	campaign := fieldsOf(r.value)
	if campaign.at(campaignPublic) == "1" {
		p.add("ZADD", p.scope.key("index"), "0", "o"+name)
	}
	// Format 3 has a time by which every held reservation lapses. Any later one will do, and the scripts lower it.
	holdsReservations := codec.ParseInt(campaign.at(campaignLapsesAt)) > 0
	if holdsReservations && len(campaign) == campaignLapsesBy {
		campaign = append(campaign, farFuture)
	}
	p.put(r.field, campaign.String())
}

func convertCouponTemporary(ctx context.Context, p *page) error {
	var moved []movedReceipt
	var waiters []record
	for _, r := range p.records {
		receipt, moves := moveReceipt(r)
		switch {
		case moves:
			moved = append(moved, receipt)
		case strings.HasPrefix(r.field, "w"):
			waiters = append(waiters, r)
		default:
			p.put(r.field, r.value)
		}
	}
	if err := putMovedReceipts(ctx, p, moved); err != nil {
		return err
	}
	return putCouponWaiters(ctx, p, waiters)
}
