//go:build format1

package main

import "github.com/firstcome-go/firstcome/api/wire"

func recordLive() {
	recordBasics("v1-")
	recordCrowd(coupons("v1-crowd"))

	// The next release goes on using these.
	s := coupons("default")
	s.create("old", obj{"Stock": 9, "PerUserLimit": 2, "Public": true})
	s.create("untouched", obj{"Stock": 1})
	s.plan(codes, "Redeem", obj{"Code": s.win("ann", "old", "untouched"), "Order": "O1"})
	s.keyed("TopUp", obj{"Campaign": "old", "Add": 1})
	s.plan(feed, "Events", obj{})
	locks("default").hold(keys("old"))
	q := newSequence("v1-raised", obj{})
	q.plan(claims, "Complete", q.claimNew(obj{}))
	q.add(obj{"Fingerprint": list{"f"}})
	q.planReads()
	q.plan(reads, "Sequences", obj{})
}

func recordStopped() { leaveBasicWaiters("v1-") }

func unsentTicket(request wire.TicketRequest) wire.TicketRequest { return request }
