package main

import "fmt"

// sequence makes requests for one sequence.
type sequence struct {
	scope
	name string
}

func newSequence(name string, spec obj) sequence {
	s := sequence{tickets(), name}
	s.create(name, spec)
	return s
}

func (s sequence) of(request obj) obj { return with(request, obj{"Sequence": s.name}) }

// add creates a ticket with an idempotency key, and returns its id.
func (s sequence) add(request obj) string { return s.keyed("Create", s.of(request))[".Ticket.ID"] }

// claimNew creates a ticket, claims it, and returns the action on that claim.
func (s sequence) claimNew(request obj) obj {
	s.add(with(request, obj{"Queue": "work"}))
	claim := s.keyed("Claim", s.of(obj{"Queue": "work", "Worker": "w1", "TTL": "24h"}))
	return s.of(obj{"ID": claim["[0].Ticket.ID"], "Claim": claim["[0].Secret"]})
}

func (s sequence) planReads() {
	s.plan(reads, "Tickets", s.of(obj{}))
	s.plan(unchanged, "Sequence", s.name)
	s.plan(queues, "Create", s.of(obj{"Queue": "new"}))
}

func (s sequence) planClaims(queue string, count int) {
	for range count {
		s.plan(queues, "Claim", s.of(obj{"Queue": queue, "Worker": "w2"}))
	}
}

// recordOrders uses all that format 1 has for tickets, but for imports.
func recordOrders(name string) {
	s := newSequence(name, obj{"Prefix": "ORD-", "Start": 100, "MaxAttempts": 2})
	s.do("Create", s.of(obj{"State": "done"}))
	s.keyed("Purge", s.of(obj{"Before": farOff}))
	s.plan(reads, "Ticket", name, "ORD-100")

	s.add(obj{
		"Payload": `{"z":1,"a":[2,"김"]}`, "Parent": "p", "Labels": list{"l", "급"}, "Fingerprint": list{"f", "g"},
	})
	s.plan(fingerprints, "Create", with(plan[len(plan)-1].Args[0].(obj), obj{"Payload": "2"}))
	s.add(obj{"Fingerprint": list{"f", "g"}})
	s.do("Create", s.of(obj{"Labels": list{"l"}}))
	s.add(obj{"State": "done", "Fingerprint": list{"done"}})
	s.plan(fingerprints, "Create", s.of(obj{"Fingerprint": list{"f", "g"}}))
	s.plan(fingerprints, "Create", s.of(obj{"Fingerprint": list{"done"}}))
	s.keyed("Cancel", s.of(obj{"ID": s.add(obj{"Parent": "p"})}))

	done := with(s.claimNew(obj{}), obj{"Result": `{"z":true,"a":null}`})
	s.keyed("Complete", done)
	s.plan(claims, "Complete", done)
	s.keyed("Fail", with(s.claimNew(obj{}), obj{"Result": `"first"`}))
	last := s.do("Claim", s.of(obj{"Queue": "work", "TTL": "24h"}))
	if last["[0].Secret"] != "" {
		s.keyed("Fail", s.of(obj{"ID": last["[0].Ticket.ID"], "Claim": last["[0].Secret"]}))
	}
	cancelled := s.claimNew(obj{})
	s.keyed("Cancel", s.of(obj{"ID": cancelled["ID"]}))
	s.plan(claims, "Extend", cancelled)
	for _, verb := range []string{"Complete", "Fail", "Release"} {
		live := s.claimNew(obj{"Payload": fmt.Sprintf("%q", verb)})
		s.do("Extend", with(live, obj{"TTL": "23h"}))
		s.plan(claims, "Extend", live)
		s.plan(claims, verb, live)
	}
	s.keyed("Release", s.claimNew(obj{}))

	for _, filter := range []obj{{"Parent": "p"}, {"Label": "l"}, {"State": "failed"}, {"Queue": "default"}} {
		s.plan(reads, "Tickets", s.of(filter))
	}
	s.planClaims("default", 3)
	s.planClaims("work", 4)
	s.planReads()
}

// recordLedger imports tickets with gaps between them, and purges a whole block of numbers and part of another.
func recordLedger(name string) {
	s := newSequence(name, obj{})
	old := "id,state\n"
	for number := 255; number <= 512; number++ {
		old += fmt.Sprintf("T%d,done\n", number)
	}
	s.do("Import", old, s.of(obj{}))
	s.keyed("Purge", s.of(obj{"Before": farOff}))
	const ledger = "id,state,queue,parent,note\nT7,done,,,a\nT8,cancelled,,p,b\nT520,failed,q,,c\nT523,waiting,q,p,d\n"
	s.keyed("Import", ledger, s.of(obj{}))
	s.plan(queues, "Import", ledger+"T255,done,,,\nT300,done,,,\nT521,waiting,q,,e\n", s.of(obj{}))
	s.planClaims("q", 3)
	s.planReads()

	// This import stops while it keeps other files out.
	s = newSequence(name+"-interrupted", obj{"MaxAttempts": -1})
	s.in(newProcess("import")).start("Import", ledger, s.of(obj{}))
	s.plan(queues, "Import", ledger, s.of(obj{}))
	s.plan(queues, "Audit", s.name)
}
