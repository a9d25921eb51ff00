package integration

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/store"
)

// auditor audits a campaign again and again, while it is in use and through every fault.
type auditor struct {
	t       *testing.T
	cancel  context.CancelFunc
	running sync.WaitGroup
	audits  int
	found   []string
}

func startAuditor(t *testing.T, issuer *coupon.Issuer, campaign string) *auditor {
	ctx, cancel := context.WithCancel(t.Context())
	a := &auditor{t: t, cancel: cancel}
	t.Cleanup(a.running.Wait)
	a.running.Go(func() {
		for ctx.Err() == nil {
			began := time.Now()
			a.audit(ctx, issuer, campaign)
			// An audit reads the whole feed, so a long history must not have them back to back.
			rest := time.Duration(pace()) * (200*time.Millisecond + min(2*time.Since(began), time.Second))
			select {
			case <-time.After(rest):
			case <-ctx.Done():
			}
		}
	})
	return a
}

func (a *auditor) audit(ctx context.Context, issuer *coupon.Issuer, campaign string) {
	audit, err := issuer.Audit(ctx, campaign)
	if ctx.Err() != nil || errors.Is(err, store.ErrUnavailable) || errors.Is(err, store.ErrOutcomeUnknown) {
		return
	}
	a.audits++
	if err != nil {
		a.found = append(a.found, fmt.Sprintf("live audit %d failed: %v", a.audits, err))
	}
	for _, problem := range audit.Problems {
		a.found = append(a.found, fmt.Sprintf("live audit %d: %s", a.audits, problem))
	}
}

// end stops auditing, and returns what was found.
func (a *auditor) end() []string {
	a.cancel()
	a.running.Wait()
	a.t.Logf("%d live audits", a.audits)
	if a.audits == 0 {
		return []string{"no audit finished during the history"}
	}
	return a.found
}
