//go:build unix

package backup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/scopes"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/lua"
	"github.com/firstcome-go/firstcome/model"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

// Verdict is the audit of one campaign or sequence.
type Verdict struct {
	Subject  string
	Checked  int64
	Problems []string
}

// verdictOf leaves out that the scope is stopped, which is no flaw in what was restored.
func verdictOf(subject string, audit model.Audit) Verdict {
	if audit.Loss != nil {
		audit.Problems = audit.Problems[1:]
	}
	return Verdict{subject, audit.Checked, audit.Problems}
}

// Audit gives the verdict on each campaign of a scope, or on its sequence. Locks have no audit.
func Audit(ctx context.Context, st *store.Store, scope scopes.Scope, report func(Verdict)) error {
	switch scope.Kind {
	case lua.Coupon.Kind:
		return auditCampaigns(ctx, st, scope.Name, report)
	case lua.Ticket.Kind:
		return auditSequence(ctx, st, scope, report)
	}
	return nil
}

func auditCampaigns(ctx context.Context, st *store.Store, namespace string, report func(Verdict)) error {
	issuer, err := coupon.New(st, coupon.Config{Namespace: namespace})
	if err != nil {
		return err
	}
	audits, err := issuer.AuditAll(ctx)
	if errors.Is(err, store.ErrRewound) {
		return nil // it has no campaign
	}
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(audits)) {
		report(verdictOf(fmt.Sprintf("campaign %q in %q", id, namespace), audits[id]))
	}
	return nil
}

func auditSequence(ctx context.Context, st *store.Store, scope scopes.Scope, report func(Verdict)) error {
	issuer, err := ticket.New(st, ticket.Config{})
	if err != nil {
		return err
	}
	if _, err := issuer.Sequence(ctx, scope.Name); errors.Is(err, store.ErrNotFound) {
		return checkDeleted(ctx, st, scope)
	}
	audit, err := issuer.Audit(ctx, scope.Name)
	if err == nil {
		report(verdictOf(fmt.Sprintf("sequence %q", scope.Name), audit))
	}
	return err
}

// checkDeleted accepts a sequence that does not exist, unless it has tickets.
// A deleted one is in backups for a day, as its receipts outlast it.
func checkDeleted(ctx context.Context, st *store.Store, scope scopes.Scope) error {
	node, err := scope.Primary(ctx, st)
	if err != nil {
		return err
	}
	found, err := node.Exists(ctx, scope.Stem(st)+"bodies", scope.Stem(st)+"states").Result()
	if err == nil && found > 0 {
		return errors.New("it has tickets, but its settings are missing")
	}
	return err
}
