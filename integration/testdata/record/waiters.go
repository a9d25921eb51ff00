package main

import "time"

// What follows leaves waiters in one namespace and one sequence of the same name.

// blockWaiters takes, in the live phase, what the waiters of the stopped phase wait for.
func blockWaiters(name string, spec obj) {
	c := coupons(name)
	for _, campaign := range []string{"locked", "free", "handed", "pending"} {
		c.do("CreateCampaign", campaign, with(spec, obj{"Stock": 20}))
	}
	c.plan(waiters, "Release", c.do("Lock", obj{"Campaign": "locked", "TTL": "24h"})[".ID"])
	l := locks(name)
	l.plan(waiters, "Lock", with(keys("first"), obj{"Wait": "10s"}))
	l.plan(waiters, "Release", l.do("Lock", keys("held"))[".ID"])
	l.plan(waiters, "Acquire", list{"handed", "held", "lapsed"})
}

var patient = obj{"Wait": "1h"}

func leaveCouponWaiters(name string) {
	s := coupons(name)
	keyed := with(ask("keyed", "locked"), obj{"Wait": "1h", "IdempotencyKey": "k"})
	s.start("Issue", with(ask("plain", "locked"), patient))
	s.start("Issue", keyed)
	s.in(newProcess("")).start("Issue", keyed)
	s.start("Issue", with(ask("both", "free", "locked"), patient))
	s.start("IssueWith", with(ask("working", "locked"), patient), nil)
	for range 2 {
		s.start("Lock", obj{"Campaign": "locked", "Wait": "1h", "Owner": "dead", "IdempotencyKey": "k"})
	}

	// These two are served after their process has stopped, and never collect what they got.
	hold := s.do("Lock", obj{"Campaign": "handed", "TTL": "1h"})[".ID"]
	deaf := newProcess("")
	served := with(ask("served", "handed"), obj{"Wait": "1h", "IdempotencyKey": "k"})
	s.in(deaf).start("Issue", served)
	s.in(deaf).start("Lock", obj{"Campaign": "handed", "Wait": "1h"})
	stopThen(deaf, func() { s.do("Release", hold) })
	s.leavePending("ann", "pending")

	soon := obj{"Wait": "10s"}
	s.plan(waiters, "Issue", with(ask("new", "free", "handed", "locked", "pending"), soon))
	s.plan(waiters, "Issue", with(keyed, soon))
	s.plan(waiters, "Issue", with(served, soon))
	s.plan(waiters, "Coupons", obj{"Campaign": "pending", "State": "pending"})
	s.plan(waiters, "IssueWith", with(ask("ann", "pending"), obj{"IdempotencyKey": "ann"}), nil)
	for _, campaign := range []string{"locked", "free", "handed", "pending"} {
		s.plan(waiters, "Coupons", obj{"Campaign": campaign})
		s.plan(waiters, "Audit", campaign)
	}
}

func leaveLockWaiters(name string) {
	s := locks(name)
	s.start("Acquire", list{"held"})
	s.start("Acquire", list{"first", "held"})
	for range 2 {
		s.start("Lock", with(keys("held"), obj{"Wait": "1h", "IdempotencyKey": "k"}))
	}
	lapsed := s.do("Lock", keys("lapsed"))[".ID"]
	s.start("Acquire", list{"lapsed"})
	s.plan(waiters, "Renew", lapsed)

	hold := s.do("Lock", keys("handed"))[".ID"]
	deaf := newProcess("")
	s.in(deaf).start("Lock", with(keys("handed"), patient))
	stopThen(deaf, func() { s.do("Release", hold) })
}

func leaveClaimWaiters(name string, spec obj) sequence {
	s := sequence{tickets(), name}
	s.do("CreateSequence", name, spec)
	s.do("Create", s.of(obj{"Queue": "lapsed"}))
	lapsed := s.do("Claim", s.of(obj{"Queue": "lapsed", "TTL": "1h"}))
	s.start("Claim", s.of(patient))
	for range 2 {
		s.start("Claim", s.of(obj{"Wait": "1h", "IdempotencyKey": "k"}))
	}
	deaf := newProcess("")
	s.in(deaf).start("Claim", s.of(obj{"Queue": "handed", "Wait": "1h"}))
	stopThen(deaf, func() { s.do("Create", s.of(obj{"Queue": "handed"})) })

	s.plan(waiters, "Create", s.of(obj{}))
	for _, queue := range []string{"default", "handed", "lapsed"} {
		s.plan(waiters, "Claim", s.of(obj{"Queue": queue, "Wait": "10s", "Worker": "w2"}))
	}
	s.plan(waiters, "Complete", s.of(obj{"ID": lapsed["[0].Ticket.ID"], "Claim": lapsed["[0].Secret"]}))
	s.plan(waiters, "Audit", name)
	return s
}

var lastActs []func()

// stopThen has a process stop at the end of the phase, just before something is handed to it.
// Any earlier, and the other processes would notice its death and clean up.
func stopThen(p *process, hand func()) {
	lastActs = append(lastActs, func() {
		p.stopped.Store(true)
		time.Sleep(10 * time.Millisecond)
		hand()
	})
}
