package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/coupon"
)

const (
	longAgo = "2001-01-01T00:00:00Z"
	farOff  = "9000-01-01T00:00:00Z"
)

func ask(user string, campaigns ...any) obj { return obj{"User": user, "Campaigns": campaigns} }

// win issues a coupon with an idempotency key, and returns its code.
func (s scope) win(user string, campaigns ...any) string {
	return s.keyed("Issue", ask(user, campaigns...))[".Coupons[0].Code"]
}

func (s scope) supply(campaign string, codes ...string) {
	s.keyed("ImportCodes", strings.Join(codes, "\n"), obj{"Campaign": campaign, "Header": false})
}

func numbered(prefix string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf("%s%03d", prefix, i))
	}
	return names
}

// lastEvent returns the id of the feed's last event.
func (s scope) lastEvent() string {
	events := must(s.receiver().(*coupon.Issuer).Events(ctx, coupon.EventQuery{Limit: 1000}))
	return events[len(events)-1].ID
}

// planReads plans to read campaigns' coupons, and to see after the replays that nothing has changed.
func (s scope) planReads(campaigns ...string) {
	for _, campaign := range campaigns {
		s.plan(reads, "Coupons", obj{"Campaign": campaign})
	}
	s.plan(reads, "Campaigns", obj{})
	s.plan(feed, "Events", obj{"Limit": 1000})
	s.plan(unchanged, "Campaigns", obj{})
	s.plan(unchanged, "Events", obj{"After": s.lastEvent()})
	s.plan(newEvents, "Events", obj{"After": s.lastEvent(), "Limit": 3})
}

// recordShop uses all that format 1 has for coupons.
func recordShop(s scope) {
	recordGenerated(s)
	recordPool(s)
	recordStates(s)

	both := s.keyed("Issue", ask("김", "made", "pool"))
	s.plan(codes, "Redeem", obj{"Code": both[".Coupons[1].Code"], "Order": "O7", "User": "김"})
	s.keyed("Issue", with(ask("shopper", "made"), obj{"PublicOnly": true}))
	s.plan(reads, "UserCoupons", obj{"User": "김"})
	s.plan(reads, "UserCoupons", obj{"User": "김", "PublicOnly": true})

	s.create("locked", obj{"Stock": 2})
	s.do("Release", s.do("Lock", obj{"Campaign": "locked"})[".ID"])
	hold := s.keyed("Lock", obj{"Campaign": "locked", "TTL": "24h", "Owner": "ops"})[".ID"]
	s.refused("Issue", with(ask("ann", "locked"), obj{"Wait": "-1ns"}))
	s.plan(leases, "Issue", with(ask("ann", "locked"), obj{"Wait": "-1ns"}))
	s.plan(leases, "Renew", hold)
	s.plan(leases, "Release", hold)
	s.plan(leases, "Issue", ask("ann", "locked"))

	s.create("working", obj{"Stock": 2})
	s.leavePending("ann", "working")
	s.plan(reads, "Coupons", obj{"Campaign": "working", "State": "pending"})
	s.plan(leases, "Issue", with(ask("bob", "working"), obj{"Wait": "-1ns"}))
	s.plan(tokens, "Lock", obj{"Campaign": "locked"})

	s.keyed("TrimEvents", obj{"Through": "2"})
	s.plan(feed, "Events", obj{"After": "1"})
	s.plan(feed, "Events", obj{"After": "9", "Limit": 2})
	s.planReads("made", "pool", "expired")
}

// leavePending starts an IssueWith whose function never returns. Its idempotency key is the user's name.
func (s scope) leavePending(user string, campaigns ...string) {
	token := make(chan int64)
	request := coupon.Request{User: user, Campaigns: campaigns, IdempotencyKey: user}
	go s.receiver().(*coupon.Issuer).IssueWith(ctx, request, func(_ context.Context, grant coupon.Grant) error {
		token <- grant.Token
		select {}
	})
	s.noteToken(<-token)
}

func recordGenerated(s scope) {
	s.create("made", obj{
		"Stock": 12, "PerUserLimit": 3, "Public": true, "OpensAt": longAgo, "ClosesAt": "8000-01-01T00:00:00Z",
		"ExpiresAt": farOff,
	})
	issued := s.win("ann", "made")
	s.plan(rules, "Issue", with(plan[len(plan)-1].Args[0].(obj), obj{"Campaigns": list{"pool"}}))
	s.plan(codes, "Redeem", obj{"Code": issued, "Order": "O5", "User": "bob"})
	s.plan(codes, "Redeem", obj{"Code": strings.ToLower(issued), "Order": "O5", "User": "ann"})

	redeemed := s.win("ann", "made")
	s.keyed("Redeem", obj{"Code": redeemed, "Order": "O1", "User": "ann"})
	s.plan(codes, "Redeem", obj{"Code": redeemed, "Order": "O1"})
	s.plan(codes, "Redeem", obj{"Code": redeemed, "Order": "O6"})
	s.plan(codes, "Unredeem", obj{"Code": redeemed, "Order": "O1"})

	undone := s.do("Issue", ask("ann", "made"))[".Coupons[0].Code"]
	s.keyed("Redeem", obj{"Code": undone, "Order": "O2"})
	s.keyed("Unredeem", obj{"Code": undone, "Order": "O2"})
	s.plan(codes, "Unredeem", obj{"Code": undone, "Order": "O2"})
	s.plan(codes, "Revoke", obj{"Code": undone, "Restock": true})
	s.refused("Issue", ask("ann", "made"))
	s.plan(reads, "UserCoupons", obj{"User": "ann"})

	for i, returned := range []obj{
		{}, {"Restock": true}, {"RestoreLimit": true}, {"Restock": true, "RestoreLimit": true},
	} {
		user := fmt.Sprint("revoked-", i)
		code := s.win(user, "made")
		s.keyed("Revoke", with(returned, obj{"Code": code}))
		s.plan(codes, "Redeem", obj{"Code": code, "Order": "O6"})
		s.plan(rules, "Issue", ask(user, "made"))
	}
	s.do("IssueWith", with(ask("worked", "made"), obj{"IdempotencyKey": "worked"}), nil)
	s.plan(replays, "IssueWith", with(ask("worked", "made"), obj{"IdempotencyKey": "worked"}), nil)
	s.keyed("TopUp", obj{"Campaign": "made", "Add": 20})
	s.do("UpdateCampaign", "made", obj{"PerUserLimit": 1})
	s.plan(rules, "Issue", ask("ann", "made"))
}

func recordPool(s scope) {
	s.create("pool", obj{"Codes": "pool", "PerUserLimit": -1})
	s.supply("pool", "Aa-11", "BB22", "cc33", "Dd 44", "쿠폰-55", "Ee-66", "FF77", "gg-88")
	s.keyed("ImportCodes", "pin,code\n1,Hh-99\n2,BB22\n", obj{"Campaign": "pool", "Column": "code"})
	s.keyed("ImportCodes", "Zz-00", obj{"Campaign": "pool", "Header": false, "DryRun": true})
	s.plan(codes, "Redeem", obj{"Code": strings.ToUpper(s.win("bob", "pool")), "Order": "O8"})
	s.keyed("Redeem", obj{"Code": s.win("bob", "pool"), "Order": "O3"})
	s.keyed("Revoke", obj{"Code": s.win("bob", "pool"), "RestoreLimit": true})
	s.plan(reads, "Coupon", s.win("bob", "pool"))
	s.plan(codes, "Redeem", obj{"Code": "gg-88", "Order": "O8"})
	s.plan(rules, "ImportCodes", "aa-11\nGG-88\nIi-10", obj{"Campaign": "pool", "Header": false})
	for range 6 {
		s.plan(rules, "Issue", ask("bob", "pool"))
	}

	s.create("withdrawn", obj{"Codes": "pool"})
	s.supply("withdrawn", "Kept-1", "Gone-2", "Gone-3")
	s.win("bob", "withdrawn")
	s.do("WithdrawCodes", "withdrawn")
	s.refused("Issue", ask("ann", "withdrawn"))
	s.plan(codes, "Coupon", "Gone-2")
	s.plan(rules, "ImportCodes", "Gone-2", obj{"Campaign": "withdrawn", "Header": false})
	s.plan(rules, "Issue", ask("ann", "withdrawn"))
}

func recordStates(s scope) {
	s.create("paused", obj{"Stock": 1, "Public": true})
	s.do("UpdateCampaign", "paused", obj{"Paused": true})
	s.create("scheduled", obj{"Stock": 1, "Public": true, "OpensAt": farOff})
	s.create("expired", obj{"Stock": 2, "Public": true})
	s.plan(codes, "Redeem", obj{"Code": s.win("김", "expired"), "Order": "O9"})
	s.do("UpdateCampaign", "expired", obj{"ClosesAt": longAgo, "ExpiresAt": longAgo, "Public": false})
	for _, campaign := range []string{"paused", "scheduled", "expired"} {
		s.refused("Issue", ask("ann", campaign))
		s.plan(rules, "Issue", ask("ann", campaign))
	}

	s.do("CreateCampaign", "봄 sale", obj{"Stock": 1, "Public": true})
	s.plan(codes, "Coupon", s.do("Issue", ask("김", "봄 sale"))[".Coupons[0].Code"])
	s.do("DeleteCampaign", "봄 sale")
	s.create("봄 sale", obj{"Stock": 2})
	s.do("UpdateCampaign", "봄 sale", obj{"Public": true})
	s.plan(rules, "Issue", ask("김", "봄 sale"))
	s.plan(rules, "CreateCampaign", "봄 sale", obj{"Stock": 3})
}

// recordCrowd gives one user a long entry, and one campaign more ranks than a chunk has. It trims the whole feed.
func recordCrowd(s scope) {
	var campaigns list
	for _, name := range numbered("c", 76) {
		s.do("CreateCampaign", name, obj{"Stock": 40})
		campaigns = append(campaigns, name)
	}
	first := s.win("collector", campaigns[:32]...)
	s.do("Issue", ask("collector", campaigns[32:64]...))
	s.do("Issue", ask("collector", campaigns[64:]...))
	done := make(chan bool)
	for _, user := range numbered("u", 34) {
		go func() { done <- s.do("Issue", ask(user, "c000")) != nil }()
	}
	for range 34 {
		<-done
	}
	last := s.lastEvent()
	s.keyed("TrimEvents", obj{"Through": last})
	s.plan(reads, "UserCoupons", obj{"User": "collector"})
	s.plan(reads, "Coupons", obj{"Campaign": "c000"})
	s.plan(audits, "Audit", "c000")
	s.plan(audits, "Audit", "c075")
	s.plan(rules, "Issue", ask("collector", "c075"))
	s.plan(rules, "Revoke", obj{"Code": first, "RestoreLimit": true})
	s.plan(rules, "Issue", ask("collector", "c000"))
	s.plan(newEvents, "Events", obj{"After": last})
}

// recordHalfDeleted stops a deletion before it has removed all the campaign's records.
func recordHalfDeleted(s scope, prepare func()) {
	s.create("kept", obj{"Stock": 5})
	s.do("CreateCampaign", "deleted", obj{"Codes": "pool", "Public": true})
	s.do("ImportCodes", strings.Join(numbered("Dx", 70), "\n"), obj{"Campaign": "deleted", "Header": false})
	s.do("Issue", with(ask("ann", "deleted", "kept"), obj{"IdempotencyKey": "both"}))
	s.do("Issue", with(ask("bob", "deleted"), obj{"IdempotencyKey": "one"}))
	prepare()
	s.in(newProcess("reap")).start("DeleteCampaign", "deleted")
	time.Sleep(200 * time.Millisecond)

	s.plan(reads, "Campaigns", obj{})
	s.plan(reads, "Coupon", "Dx000")
	s.plan(reads, "UserCoupons", obj{"User": "ann"})
	s.plan(replays, "Issue", with(ask("ann", "deleted", "kept"), obj{"IdempotencyKey": "both"}))
	s.plan(rules, "CreateCampaign", "deleted", obj{"Codes": "pool"})
	s.plan(rules, "ImportCodes", "Dx001\nDx002", obj{"Campaign": "deleted", "Header": false})
	s.plan(rules, "Issue", with(ask("bob", "deleted"), obj{"IdempotencyKey": "one"}))
	s.plan(rules, "Audit", "deleted")
}
