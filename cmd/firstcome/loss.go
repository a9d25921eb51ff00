//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/backup"
	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/scopes"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/losses"
	"github.com/firstcome-go/firstcome/internal/migrate"
	"github.com/firstcome-go/firstcome/lua"
	"github.com/firstcome-go/firstcome/model"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

const nothingStopped = "Nothing is stopped."

// scopeOf takes a namespace or a sequence, whichever is not empty.
func scopeOf(namespace, sequence string) scopes.Scope {
	if sequence != "" {
		return scopes.Scope{Kind: lua.Ticket.Kind, Name: sequence}
	}
	return scopes.Scope{Kind: lua.Coupon.Kind, Name: namespace}
}

// findStopped asks the server if st is nil.
func (f *lossFlags) findStopped(ctx context.Context, st *store.Store) ([]model.Stopped, error) {
	if st != nil {
		return losses.Find(ctx, (*engine.Engine)(st))
	}
	c, err := f.connect("")
	if err != nil {
		return nil, err
	}
	defer c.Close()
	found, err := c.Losses(ctx)
	return found.Items, err
}

// mapped yields the outcome of change for each item.
func mapped[T, U any](items []T, change func(T) (U, error)) iter.Seq2[U, error] {
	return func(yield func(U, error) bool) {
		for _, item := range items {
			if !yield(change(item)) {
				return
			}
		}
	}
}

type lossesCommand struct{ lossFlags }

func (l *lossesCommand) Run(ctx context.Context) error {
	return l.withStore(ctx, func(st *store.Store) error {
		found, err := l.findStopped(ctx, st)
		if err != nil {
			return err
		}
		items := mapped(found, func(s model.Stopped) (model.Stopped, error) { return s, nil })
		return printList(l.jsonFlag, nothingStopped, columns[model.Stopped]{"", losses.Fact}, items)
	})
}

type acceptLossCommand struct {
	Namespace string `type:"name" help:"The namespace whose campaigns are to start again."`
	Sequence  string `type:"name" env:"-" help:"The sequence, in place of a namespace."`
	Next      *int64 `env:"-" placeholder:"N" help:"The least number that the sequence's next ticket gets."`
	All       bool   `env:"-" help:"Everything that is stopped, but for the sealed source of a move."`
	Unseal    bool   `env:"-" help:"With --all, only what is sealed, to call a move off."`
	lossFlags
}

func (*acceptLossCommand) Help() string {
	return `What the lost writes handed out can then be handed out again, so first compare the data with your
own records. A sequence skips the numbers that it is known to have given out; --next skips more.
It is safe to repeat. To see what is stopped, run: firstcome losses

Examples:

	firstcome accept-loss --namespace shop
	firstcome accept-loss --sequence orders --next 5000
	firstcome accept-loss --all --redis redis://127.0.0.1:6379`
}

// AfterApply is called by the parser for the chosen command alone.
func (a *acceptLossCommand) AfterApply(command *kong.Context) error {
	switch {
	case given(command, "sequence") && a.Sequence == "", given(command, "namespace") && a.Namespace == "":
		return usageError("--sequence and --namespace must not be empty")
	case a.Next == nil:
		return nil
	case a.Sequence == "":
		return usageError("--next is a ticket's number, so it needs --sequence")
	case *a.Next < 1:
		return usageError("--next must be at least 1")
	}
	return nil
}

func (a *acceptLossCommand) Run(ctx context.Context) error {
	return a.withStore(ctx, func(st *store.Store) error {
		chosen, err := a.choose(ctx, st)
		if err != nil {
			return err
		}
		accepted := mapped(chosen, func(s model.Stopped) (model.Acceptance, error) {
			if st == nil {
				return a.acceptOnServer(ctx, s)
			}
			return a.acceptInRedis(ctx, st, s)
		})
		layout := columns[model.Acceptance]{"", describeAcceptance}
		return printList(a.jsonFlag, "There is no loss to accept.", layout, accepted)
	})
}

func (a *acceptLossCommand) choose(ctx context.Context, st *store.Store) ([]model.Stopped, error) {
	if a.Sequence != "" {
		return []model.Stopped{{Sequence: a.Sequence}}, nil
	}
	if !a.All {
		return []model.Stopped{{Namespace: cmp.Or(a.Namespace, check.DefaultNamespace)}}, nil
	}
	found, err := a.findStopped(ctx, st)
	return slices.DeleteFunc(found, func(s model.Stopped) bool {
		isSealed := s.Loss.Cause == model.LossSealed
		if isSealed && !a.Unseal {
			stderr.printf("%s stays sealed, as it was moved; add --unseal to call the move off.\n",
				losses.Subject(s.Namespace, s.Sequence))
		}
		return isSealed != a.Unseal
	}), err
}

func (a *acceptLossCommand) acceptOnServer(ctx context.Context, s model.Stopped) (model.Acceptance, error) {
	c, err := a.connect(s.Namespace)
	if err != nil {
		return model.Acceptance{}, err
	}
	defer c.Close()
	req := wire.AcceptLossRequest{Next: a.Next}
	if s.Sequence != "" {
		req.Sequence = &s.Sequence
	}
	return c.AcceptLoss(ctx, req)
}

func (a *acceptLossCommand) acceptInRedis(
	ctx context.Context, st *store.Store, s model.Stopped,
) (model.Acceptance, error) {
	scope := scopeOf(s.Namespace, s.Sequence)
	state, err := scope.State(ctx, st)
	if err != nil {
		return model.Acceptance{}, err
	}
	// Calling a move off must not cost the source a migration.
	if state == migrate.Earlier && a.Next == nil {
		acceptance, err := backup.Unseal(ctx, st, scope)
		acceptance.Namespace = s.Namespace
		acceptance.Sequence = s.Sequence
		return acceptance, err
	}
	if s.Sequence != "" {
		return a.acceptSequence(ctx, st, s.Sequence)
	}
	issuer, err := coupon.New(st, coupon.Config{Namespace: s.Namespace})
	if err != nil {
		return model.Acceptance{}, err
	}
	return issuer.AcceptLoss(ctx)
}

func (a *acceptLossCommand) acceptSequence(ctx context.Context, st *store.Store, id string) (model.Acceptance, error) {
	issuer, err := ticket.New(st, ticket.Config{})
	if err != nil {
		return model.Acceptance{}, err
	}
	req := ticket.AcceptLossRequest{Sequence: id}
	if a.Next != nil {
		req.Next = *a.Next
	}
	return issuer.AcceptLoss(ctx, req)
}

func describeAcceptance(a model.Acceptance) string {
	subject := losses.Subject(a.Namespace, a.Sequence)
	if !a.Accepted {
		return fmt.Sprintf("Nothing was changed, as %s is not stopped.", subject)
	}
	text := fmt.Sprintf("Started %s again. %s", subject, a.Loss)
	if a.Next > 0 {
		text += fmt.Sprintf(" It goes on from %d; numbers skipped: %d.", a.Next, a.Skipped)
	}
	return text
}
