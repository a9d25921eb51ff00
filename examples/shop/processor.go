package main

import "sync"

type chargeState string

const (
	notCharged chargeState = ""
	declined   chargeState = "declined"
	charged    chargeState = "charged"
	refunded   chargeState = "refunded"
)

// processor stands in for a payment provider. A reservation's id is the idempotency
// key of its charge, so a retry or a second tab cannot take the money twice.
type processor struct {
	mu      sync.Mutex
	charges map[string]chargeState
	// takings counts the charges, less the refunds.
	takings int
}

func newProcessor() *processor {
	return &processor{charges: map[string]chargeState{}}
}

// charge pretends to take the money, unless it has been taken before.
func (p *processor) charge(id string, shouldFail bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.charges[id] == charged || p.charges[id] == refunded {
		return
	}
	if shouldFail {
		p.charges[id] = declined
		return
	}
	p.charges[id] = charged
	p.takings++
}

// refund gives a charge back once, however many tabs ask.
func (p *processor) refund(id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.charges[id] != charged {
		return
	}
	p.charges[id] = refunded
	p.takings--
}

func (p *processor) state(id string) chargeState {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.charges[id]
}
