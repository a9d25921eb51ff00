package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/losses"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

const (
	lossesPath     = "/v1/losses"
	acceptLossPath = "/v1/accept-loss"
	rewound        = "rewound"
)

func listLosses(x *exchange) error {
	found, err := losses.Find(x, (*engine.Engine)(x.server.store))
	if err != nil {
		return fault.Wrap(fault.New(fault.Unavailable, "cannot scan every primary; try again"), err)
	}
	return reply(x, http.StatusOK, wire.Losses{Items: found}, nil)
}

func acceptLoss(x *exchange) error {
	in := body[wire.AcceptLossRequest](x)
	if x.err != nil {
		return x.err
	}
	accept := acceptNamespacesLoss
	if in.Sequence != nil {
		accept = acceptSequencesLoss
	}
	acceptance, err := accept(x, in)
	if err == nil && acceptance.Accepted {
		x.server.config.Logger.Warn("a loss was accepted", "by", x.name,
			"subject", losses.Subject(acceptance.Namespace, acceptance.Sequence),
			"loss", acceptance.Loss.String(), "skipped", acceptance.Skipped)
		x.server.alarms.outdate()
	}
	return reply(x, http.StatusOK, acceptance, err)
}

func acceptNamespacesLoss(x *exchange, in wire.AcceptLossRequest) (wire.Acceptance, error) {
	if in.Next != nil {
		x.note(fault.Field("next", "is a ticket's number, so it needs a sequence"))
	}
	issuer, err := x.issuer()
	if err := cmp.Or(x.checkNamespace(x.query("namespace")), err); err != nil {
		return wire.Acceptance{}, err
	}
	return issuer.AcceptLoss(x)
}

func acceptSequencesLoss(x *exchange, in wire.AcceptLossRequest) (wire.Acceptance, error) {
	req := ticket.AcceptLossRequest{Sequence: *in.Sequence, Next: valueOr(in.Next, 0)}
	if in.Next != nil && req.Next == 0 {
		x.note(fault.Field("next", "must be at least 1"))
	}
	if cmp.Or(x.query("namespace"), check.DefaultNamespace) != check.DefaultNamespace {
		x.note(fault.Field("namespace", "must not come with a sequence, as sequences have none"))
	}
	if err := cmp.Or(x.checkSequence(req.Sequence), x.err); err != nil {
		return wire.Acceptance{}, err
	}
	return x.server.tickets.AcceptLoss(x, req)
}

// newLossAlarms raises one for each namespace and sequence that is stopped, whichever process has found that out.
func newLossAlarms(st *store.Store) alarmSource {
	watch := losses.NewWatch((*engine.Engine)(st))
	find := func(ctx context.Context, _ *store.Store) ([]wire.Alarm, error) {
		found, err := watch.Look(ctx)
		return convert(found, alarmOfStopped), err
	}
	return alarmSource{names: []string{rewound}, find: find}
}

func alarmOfStopped(s wire.Stopped) wire.Alarm {
	subject := "namespace:" + s.Namespace
	if s.Sequence != "" {
		subject = "sequence:" + s.Sequence
	}
	fact := losses.Fact(s)
	message := strings.ToUpper(fact[:1]) + fact[1:] + " " + losses.Cure(s)
	return wire.Alarm{Name: rewound, Subject: subject, Critical: true, Message: message}
}
