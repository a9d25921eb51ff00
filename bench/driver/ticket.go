package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/firstcome-go/firstcome/ticket"
)

const (
	sequence = "orders"
	// fillers is how many callers create the tickets that a run will claim.
	fillers = 256
)

var order = []byte(`{"order":123456,"item":"sku-9","quantity":2}`)

// desk works on one sequence.
type desk struct {
	ctx    context.Context
	issuer *ticket.Issuer
}

func newDesk(ctx context.Context, s settings) (desk, error) {
	st, err := open(ctx, s)
	if err != nil {
		return desk{}, err
	}
	issuer, err := ticket.New(st, ticket.Config{})
	if err != nil {
		return desk{}, err
	}
	_, _, err = issuer.CreateSequence(ctx, sequence, ticket.SequenceSpec{})
	return desk{ctx, issuer}, err
}

func creating(ctx context.Context, s settings) (workload, error) {
	d, err := newDesk(ctx, s)
	if err != nil {
		return workload{}, err
	}
	return workload{d.create, func() error { return d.verify(ticket.Counts{Waiting: s.total()}) }}, nil
}

func claiming(ctx context.Context, s settings) (workload, error) {
	d, err := newDesk(ctx, s)
	if err != nil {
		return workload{}, err
	}
	if err := repeat(fillers, 1, s.total(), d.create); err != nil {
		return workload{}, err
	}
	return workload{d.claimAndComplete, func() error { return d.verify(ticket.Counts{Done: s.total()}) }}, nil
}

func (d desk) create(int, int64) error {
	_, err := d.issuer.Create(d.ctx, ticket.CreateRequest{Sequence: sequence, Payload: order})
	return err
}

func (d desk) claimAndComplete(int, int64) error {
	claim, found, err := d.issuer.Claim(d.ctx, ticket.ClaimRequest{Sequence: sequence})
	if err != nil {
		return err
	}
	if !found {
		return errors.New("a claim found no ticket")
	}
	_, err = d.issuer.Complete(d.ctx, claim.Action(nil))
	return err
}

func (d desk) verify(want ticket.Counts) error {
	found, err := d.issuer.Sequence(d.ctx, sequence)
	if err != nil {
		return err
	}
	if found.Counts != want {
		return fmt.Errorf("the counts are %+v, not %+v", found.Counts, want)
	}
	audit, err := d.issuer.Audit(d.ctx, sequence)
	if err != nil {
		return err
	}
	if len(audit.Problems) > 0 {
		return fmt.Errorf("the audit found %v", audit.Problems)
	}
	return nil
}
