//go:build format2

package main

import (
	"fmt"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/lock"
)

func recordLive() {
	recordBasics("v2-")
	goOnWithFormat1()
	recordPromotions(coupons("v2-promotions").by("ops", "why"))
	recordReservations(coupons("v2-reservations").by("ops", ""))
	recordHalfDeleted(coupons("v2-deleting-raised"), func() { holdDeleted(coupons("v2-deleting-raised")) })
	recordShares(locks("v2-shares"))
	recordJobs()
	blockWaiters("v2-stopped-raised", obj{"ReservationTTL": "1h", "Waves": list{wave(2001, 8000, 20)}})
	recordBundle(locks("v2-bundled"))
	for _, namespace := range []string{"v1-shop", "v2-shop", "v2-promotions", "v2-deleting", "default"} {
		coupons(namespace).plan(public, "PublicCampaigns", obj{})
	}
}

func recordStopped() {
	leaveBasicWaiters("v2-")
	const name = "v2-stopped-raised"
	s := coupons(name)
	leaveCouponWaiters(name)
	s.start("Reserve", with(ask("reserving", "locked"), obj{"Wait": "1h", "Waitlist": true, "TTL": "5m"}))
	s.do("CreateCampaign", "listed", obj{"Stock": 1, "ReservationTTL": "1h"})
	s.do("Reserve", ask("lapsing", "listed"))
	s.plan(waiters, "Reservation", obj{"ID": s.join("next", "listed"), "Wait": "10s", "Seen": "waiting"})
	s.plan(waiters, "Audit", "listed")
	s.do("CreateCampaign", "paying", obj{"Stock": 1, "ReservationTTL": "1h"})
	held := s.do("Reserve", ask("confirming", "paying"))[".Reservation.ID"]
	s.do("Lock", obj{"Campaign": "paying", "TTL": "2h"})
	s.start("Confirm", obj{"ID": held, "Wait": "1h"})
	s.plan(waiters, "Issue", with(ask("new", "paying"), obj{"Wait": "10s"}))

	leaveLockWaiters(name)
	l := locks(name)
	l.start("AcquireWith", obj{"Shared": list{"held"}, "MaxHold": "1h"})
	l.do("Lock", permit("permits", 2))
	l.start("Lock", with(permit("permits", 2), patient))
	l.plan(waiters, "Lock", with(permit("permits", 3), obj{"Wait": "10s"}))
	bundle(l)
	l.plan(waiters, "Acquire", list{"b258", "b259"})

	q := leaveClaimWaiters(name, obj{"Digits": 3})
	q.do("Create", q.of(obj{"Queue": "due", "Delay": "1h"}))
	q.plan(waiters, "Claim", q.of(obj{"Queue": "due", "Wait": "10s", "Worker": "w2"}))
}

func unsentTicket(request wire.TicketRequest) wire.TicketRequest {
	request.Group = "g"
	request.Delay = wire.Duration(time.Hour)
	return request
}

func (s scope) by(actor, reason string) scope {
	s.ctx = coupon.WithActor(ctx, actor, reason)
	return s
}

// planMarks plans to go on from some events by their marks, and from one by a wrong mark.
func (s scope) planMarks() {
	events := must(s.receiver().(*coupon.Issuer).Events(ctx, coupon.EventQuery{Limit: 1000}))
	for _, event := range []coupon.Event{events[0], events[len(events)/2], events[len(events)-1]} {
		s.plan(feed, "Events", obj{"After": event.ID, "Mark": event.Mark, "Limit": 1})
	}
	s.plan(feed, "Events", obj{"After": events[0].ID, "Mark": events[1].Mark})
}

func goOnWithFormat1() {
	s := coupons("v1-crowd") // stays stamped 1
	s.keyed("Update", obj{"Campaign": "c001", "Public": true})
	s.keyed("Revoke", obj{"Code": s.win("ann", "c001"), "Restock": true})
	s.plan(reads, "History", obj{"Campaign": "c001"})
	s.plan(public, "PublicCampaigns", obj{})
	coupons("v1-shop").planMarks()
	coupons("v2-shop").planMarks()
	coupons("v2-shop").plan(reads, "History", obj{"Campaign": "made"})

	s = coupons("default").by("ops", "raise")
	s.keyed("Update", obj{
		"Campaign": "old", "Name": "Old", "Metadata": `{"z":1,"a":2}`, "ValidFor": "800000h", "ReservationTTL": "24h",
	})
	s.win("ann", "old")
	s.plan(reservations, "Confirm", obj{"ID": s.reserve("bob", "old")})
	s.plan(reads, "UserCoupons", obj{"User": "ann"})
	s.plan(reads, "History", obj{"Campaign": "old"})
	s.planMarks()
	locks("default").hold(obj{"Shared": list{"new"}, "TTL": "24h"})
	locks("default").plan(tokens, "TryAcquire", list{"new", "old"})
	q := sequence{tickets(), "v1-raised"}
	q.keyed("UpdateSequence", q.of(obj{"MaxAttempts": 7, "Backoff": obj{"Initial": "1m"}}))
	q.add(obj{"Group": "g"})
	q.planClaims("default", 2)
}

func wave(opens, closes, stock int) obj {
	const newYear = "%d-01-01T00:00:00Z"
	return obj{"OpensAt": fmt.Sprintf(newYear, opens), "ClosesAt": fmt.Sprintf(newYear, closes), "Stock": stock}
}

func recordPromotions(s scope) {
	s.create("waves", obj{
		"Name": "봄", "Metadata": `{"z":{"y":1,"b":2},"off":10.50,"a":"é<"}`, "ValidFor": "800000h",
		"OwnerVisible": true, "CarryOver": true, "PerUserLimit": 5, "PerUserWaveLimit": 2,
		"Waves": list{wave(2000, 2001, 1), wave(2001, 8000, 4), wave(9000, 9001, 5)},
	})
	s.plan(codes, "Redeem", obj{"Code": s.win("ann", "waves"), "Order": "O1"})
	undone := s.win("ann", "waves")
	s.keyed("Redeem", obj{"Code": undone, "Order": "O2"})
	s.keyed("Unredeem", obj{"Code": undone, "Order": "O2"})
	s.keyed("Revoke", obj{"Code": s.win("bob", "waves"), "Restock": true, "RestoreLimit": true})
	s.win("bob", "waves")
	s.keyed("Update", obj{"Campaign": "waves", "PerUserWaveLimit": 1, "Name": "봄봄", "Metadata": `{"z":1,"a":2}`})
	for _, user := range []string{"ann", "bob", "cat", "dan", "eve"} {
		s.plan(rules, "Issue", ask(user, "waves"))
	}

	daily := obj{"At": "10:00", "Until": "12:00", "Zone": "Asia/Seoul", "Days": 3, "Stock": 2}
	s.create("daily", obj{"Public": true, "Daily": with(daily, obj{"From": "2200-01-01T00:00:00Z"})})
	s.create("rescheduled", obj{"Waves": list{wave(2200, 2201, 1)}})
	s.keyed("Update", obj{"Campaign": "rescheduled", "Waves": list{wave(2200, 2201, 2), wave(2202, 2203, 3)}})
	s.keyed("Update", obj{"Campaign": "rescheduled", "Daily": with(daily, obj{"From": "2300-01-01T00:00:00Z"})})
	s.plan(rules, "Issue", ask("ann", "daily"))

	s.create("changed", obj{"Stock": 9})
	s.win("ann", "changed")
	s.keyed("Update", obj{
		"Campaign": "changed", "Paused": false, "Public": true, "OwnerVisible": true, "PerUserLimit": -1,
		"OpensAt": longAgo, "ClosesAt": farOff, "ExpiresAt": farOff, "Name": "Changed", "Metadata": `{"b":1,"a":2}`,
		"ValidFor": "800000h", "ReservationTTL": "1h",
	})
	s.keyed("Issue", with(ask("ann", "changed"), obj{"PublicOnly": true}))
	s.keyed("Update", obj{"Campaign": "changed", "Name": "", "Metadata": "", "ValidFor": "0s", "ReservationTTL": "0s"})
	s.keyed("TopUp", obj{"Campaign": "changed", "Remove": 2})

	s.create("pool", obj{"Codes": "pool", "ValidFor": "800000h", "Name": "Pool"})
	s.keyed("ImportCodes", "Aa-1\nBb-2\nCc-3\nDd-4", obj{"Campaign": "pool", "Header": false, "Verbatim": true})
	s.plan(codes, "Redeem", obj{"Code": s.win("ann", "pool", "changed"), "Order": "O3"})
	s.keyed("WithdrawCode", obj{"Campaign": "pool", "Code": "bb-2"})
	s.win("bob", "pool")
	s.keyed("Withdraw", obj{"Campaign": "pool"})
	s.supply("pool", "Ee-5")
	s.plan(rules, "Issue", ask("cat", "pool"))

	s.do("CreateCampaign", "deleted", obj{"Name": "Deleted", "Public": true, "Waves": list{wave(2001, 8000, 1)}})
	s.keyed("Delete", obj{"Campaign": "deleted"})
	s.keyed("TrimEvents", obj{"Through": "1"})

	for _, campaign := range []string{"waves", "daily", "rescheduled", "changed", "pool"} {
		s.plan(reads, "Campaign", campaign)
	}
	s.plan(reads, "History", obj{"Campaign": "waves"})
	s.plan(reads, "History", obj{"Campaign": "pool"})
	s.plan(reads, "Coupon", undone)
	s.plan(reads, "UserCoupons", obj{"User": "ann", "PublicOnly": true})
	s.planMarks()
	s.planReads("waves", "changed", "pool")
}

func (s scope) reserve(user string, campaigns ...any) string {
	return s.keyed("Reserve", ask(user, campaigns...))[".Reservation.ID"]
}

func (s scope) join(user, campaign string) string {
	return s.do("Reserve", with(ask(user, campaign), obj{"Waitlist": true}))[".Reservation.ID"]
}

func holdDeleted(s scope) {
	s.do("Update", obj{"Campaign": "deleted", "ReservationTTL": "24h"})
	s.plan(reads, "Reservation", obj{"ID": s.do("Reserve", ask("cat", "deleted"))[".Reservation.ID"]})
	s.plan(reads, "Reservations", obj{"User": "cat"})
}

func recordReservations(s scope) {
	s.create("seats", obj{"Stock": 4, "ReservationTTL": "20h", "Public": true})
	s.create("waves", obj{"ReservationTTL": "20h", "PerUserWaveLimit": 1, "Waves": list{wave(2001, 8000, 5)}})
	s.create("pool", obj{"Codes": "pool", "ReservationTTL": "20h"})
	s.supply("pool", "Aa-1", "Bb-2")

	confirmed := s.reserve("confirmed", "seats", "waves")
	s.plan(codes, "Redeem", obj{"Code": s.do("Confirm", obj{"ID": confirmed})[".Coupons[0].Code"], "Order": "O1"})
	released := s.reserve("released", "seats")
	s.do("ReleaseReservation", obj{"ID": released})
	expired := s.keyed("Reserve", with(ask("expired", "seats"), obj{"TTL": "100ms"}))[".Reservation.ID"]
	time.Sleep(300 * time.Millisecond)
	held := s.reserve("held", "pool", "seats", "waves")
	s.do("ExtendReservation", held, "21h")
	shoppers := s.keyed("Reserve", with(ask("shopper", "seats"), obj{"PublicOnly": true}))[".Reservation.ID"]
	making := s.reserve("making way", "seats")

	joining := obj{"Waitlist": true, "TTL": "10h"}
	var places []string
	for _, user := range []string{"offered", "first", "left", "second"} {
		places = append(places, s.keyed("Reserve", with(ask(user, "seats"), joining))[".Reservation.ID"])
	}
	s.keyed("Reserve", with(ask("second", "seats"), joining))
	s.do("ReleaseReservation", obj{"ID": places[2], "Shopper": "left"})
	s.do("ReleaseReservation", obj{"ID": making})

	s.create("closed", obj{"Stock": 1, "ReservationTTL": "20h"})
	s.win("ann", "closed")
	late := s.join("late", "closed")
	s.keyed("Update", obj{"Campaign": "closed", "ClosesAt": longAgo})

	s.create("narrowed", obj{"Stock": 2, "PerUserLimit": 2, "ReservationTTL": "20h"})
	s.win("dropped", "narrowed")
	last := s.reserve("ann", "narrowed")
	dropped := s.join("dropped", "narrowed")
	s.keyed("Update", obj{"Campaign": "narrowed", "PerUserLimit": 1})
	s.do("ReleaseReservation", obj{"ID": last})

	for _, id := range append([]string{confirmed, released, expired, held, shoppers, late, dropped}, places...) {
		s.plan(reads, "Reservation", obj{"ID": id})
	}
	s.plan(reads, "Reservations", obj{"Campaign": "seats"})
	s.plan(reads, "Reservations", obj{"User": "held"})
	s.plan(reservations, "Issue", ask("newcomer", "seats"))
	for _, id := range []string{confirmed, released, expired, held, places[0], places[1]} {
		s.plan(reservations, "Confirm", obj{"ID": id})
	}
	s.plan(reservations, "ExtendReservation", shoppers, "1h")
	s.plan(reservations, "ReleaseReservation", obj{"ID": shoppers, "Shopper": "shopper"})
	s.plan(reservations, "Reservation", obj{"ID": places[1]})
	s.plan(reservations, "Confirm", obj{"ID": places[1]})
	s.plan(reservations, "Reservation", obj{"ID": places[3]})
	s.plan(reservations, "Audit", "seats")
	s.planMarks()
	s.planReads("seats")

	// This list is longer than one leaf of its tree.
	s = coupons("v2-list")
	s.create("long", obj{"Stock": 1, "ReservationTTL": "24h"})
	s.plan(reservations, "ReleaseReservation", obj{"ID": s.reserve("held", "long")})
	for _, user := range numbered("u", 34) {
		s.join(user, "long")
	}
	s.do("TrimEvents", obj{"Through": s.lastEvent()})
	s.plan(reservations, "Reservations", obj{"User": "u000"})
	s.plan(reservations, "Reservations", obj{"User": "u033"})
}

func permit(key string, weight int) obj {
	return obj{"Permits": list{obj{"Key": key, "Weight": weight, "Limit": 3}}, "TTL": "24h"}
}

func recordShares(s scope) {
	reader := obj{"Shared": list{"read"}, "TTL": "24h"}
	s.hold(with(reader, obj{"Owner": "second"}))
	outer := s.keyed("Lock", reader)[".ID"]
	s.hold(with(reader, obj{"Parent": outer}))
	s.plan(tokens, "Release", outer)
	s.plan(leases, "AcquireWith", obj{"Shared": list{"read"}, "NoWait": true})

	s.hold(permit("permits", 2))
	s.plan(leases, "AcquireWith", with(permit("permits", 2), obj{"NoWait": true}))
	s.plan(leases, "AcquireWith", with(permit("permits", 1), obj{"NoWait": true}))
	s.hold(with(permit("mixed-permit", 1), obj{"Keys": list{"mixed-key"}, "Shared": list{"mixed-read"}}))
	s.hold(with(keys("bounded"), obj{"MaxHold": "48h"}))
	writer := s.keyed("Lock", keys("written"))[".ID"]
	s.hold(obj{"Shared": list{"written"}, "Parent": writer, "TTL": "24h"})
	s.plan(tokens, "Release", writer)

	s.hold(with(keys("lasting"), obj{"MinHold": "12h", "MaxHold": "48h"}))
	s.do("Release", s.do("Lock", with(keys("resting"), obj{"MinHold": "12h"}))[".ID"])
	broken := s.do("Lock", keys("broken"))
	s.keyed("Break", obj{"Key": "broken", "Token": broken[".Tokens.broken"]})
	s.plan(leases, "Renew", broken[".ID"])
	s.keyed("Break", obj{"Key": "forced", "Token": s.do("Lock", keys("forced"))[".Tokens.forced"], "Force": true})

	s.planInspections("read", "permits", "mixed-key", "mixed-permit", "bounded", "written", "resting", "broken")
	s.plan(reads, "Inspect", "lasting")
	s.plan(tokens, "TryAcquire", list{"lasting"})
	s.plan(tokens, "TryAcquire", list{"forced", "mixed-key", "mixed-read", "permits", "read", "written"})
}

// bundle holds enough leases for the last to be renewed together, and then releases all but two of those.
func bundle(s scope) []*lock.Lease {
	config := lock.Config{Namespace: s.namespace, Owner: "crowd", TTL: 6 * time.Second}
	locker := must(lock.New(s.process.store, config))
	var held []*lock.Lease
	for _, key := range numbered("b", 260) {
		held = append(held, must(locker.Acquire(ctx, key)))
	}
	time.Sleep(5 * time.Second)
	for _, lease := range held[:258] {
		check(lease.Release(ctx))
	}
	return held[258:]
}

func recordBundle(s scope) {
	held := bundle(s)
	s.noteToken(held[1].Token("b259"))
	s.planInspections("b258", "b259")
	s.plan(tokens, "Break", obj{"Key": "b258", "Token": held[0].Token("b258"), "Force": true})
	s.plan(tokens, "TryAcquire", list{"b258"})
	s.plan(tokens, "TryAcquire", list{"b259"})
}

func recordJobs() {
	s := newSequence("v2-jobs", obj{
		"Prefix": "J", "Digits": 4, "MaxAttempts": 3, "Backoff": obj{"Initial": "1h", "Max": "5h"},
	})
	traced := s
	traced.ctx = trace.ContextWithSpanContext(ctx, trace.NewSpanContext(trace.SpanContextConfig{
		TraceID: trace.TraceID{1, 2, 3}, SpanID: trace.SpanID{4, 5}, TraceFlags: trace.FlagsSampled,
	}))
	traced.add(obj{"Payload": `{"z":1,"a":2}`})
	s.add(obj{"NotBefore": farOff})
	s.add(obj{"Delay": "48h", "Group": "delayed"})
	s.add(obj{"Group": "delayed"})

	turn := s.claimNew(obj{"Group": "g"})
	s.add(obj{"Group": "g", "Queue": "next"})
	s.plan(claims, "Claim", s.of(obj{"Queue": "next", "Worker": "w2"}))
	s.plan(claims, "Extend", turn)
	s.plan(claims, "Complete", turn)
	s.plan(claims, "Claim", s.of(obj{"Queue": "next", "Worker": "w2"}))

	s.keyed("Fail", with(s.claimNew(obj{}), obj{"Error": "backed\noff"}))
	s.keyed("Release", with(s.claimNew(obj{}), obj{"Delay": "2h"}))
	final := obj{"Error": "down", "Final": true}
	s.keyed("Fail", with(s.claimNew(obj{"Labels": list{"again"}}), final))
	failed := s.claimNew(obj{"Group": "stuck"})
	s.keyed("Fail", with(failed, final))
	s.add(obj{"Group": "stuck"})
	retried := s.claimNew(obj{})
	s.keyed("Fail", with(retried, final))
	s.plan(claims, "Fail", with(s.claimNew(obj{}), obj{"Error": "late"}))
	s.keyed("Retry", s.of(obj{"ID": retried["ID"]}))
	s.keyed("RetryFailed", s.of(obj{"Label": "again"}))
	s.keyed("UpdateSequence", s.of(obj{"MaxAttempts": 4}))
	s.plan(reads, "Tickets", s.of(obj{"Group": "g"}))
	s.plan(queues, "Retry", s.of(obj{"ID": failed["ID"]}))
	s.planClaims("default", 2)
	s.planClaims("work", 4)
	s.planReads()

	// An import puts a ticket ahead of the one that has its group's turn.
	s = newSequence("v2-overtaken", obj{"Start": 10})
	overtaken := s.claimNew(obj{"Group": "g"})
	s.keyed("Import", "id,state,queue,group,not_before,error\nT3,waiting,work,g,,\nT4,waiting,,,"+farOff+",slow\n",
		s.of(obj{}))
	s.plan(claims, "Release", overtaken)
	s.planClaims("work", 2)
	s.planReads()

	s = sequence{tickets(), "v2-deleted"}
	s.do("CreateSequence", s.name, obj{})
	s.keyed("DeleteSequence", s.of(obj{}))
	s.plan(reads, "Sequence", s.name)
}
