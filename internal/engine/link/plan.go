package link

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/engine/primary"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
)

// plan is how one attempt goes to its primary. It is zero for a plain read.
type plan struct {
	watcher *primary.Watcher
	status  *primary.Status
	// acks is how many replicas to wait for.
	acks int
}

// plan makes the batches ready for the primary as it is now, or returns why they must not be sent.
func (t Trip) plan(ctx context.Context, node *redis.Client, batches []*Batch) (plan, *Failure) {
	isRead := batches[0].serial == 0
	if isRead && !t.Acknowledged {
		return plan{}, nil
	}
	p := plan{watcher: t.Link.primaries.Of(node)}
	status, err := p.watcher.Status(ctx)
	if err != nil {
		return p, t.Link.classify(err, nil)
	}
	p.status = status
	durable := t.Scope.Program.durable
	if t.Acknowledged {
		p.acks = status.Acks(durable)
	}
	if failure := t.holdBack(status, isRead); failure != nil {
		return p, failure
	}
	if isRead {
		batches[0].number.text = "read"
		if p.acks > 0 {
			batches[0].number.text = "acknowledged"
		}
		return p, nil
	}
	if t.WithoutAcks && !durable {
		p.watcher.NoteReasserting()
	}
	notes := corescript.NotesInput{IsInGrace: status.IsInGrace()}
	if durable && status.Epoch != "" {
		last := t.Link.positions.unchecked(t.Scope, status)
		notes.Epoch = last.Epoch
		notes.Point = last.Point
		notes.Next = last.Next
	}
	for _, b := range batches {
		b.address(status.Epoch, notes)
	}
	return p, nil
}

func (t Trip) holdBack(status *primary.Status, isRead bool) *Failure {
	if t.WithoutAcks {
		return nil // these only record what was acknowledged earlier, which is worth doing on any primary
	}
	durable := t.Scope.Program.durable
	if refusal := status.Unfit(durable); refusal != nil && !isRead {
		return &Failure{kind: unfit, refusal: refusal}
	}
	hold := status.HoldForAcks(durable)
	if hold == nil && !isRead && !t.InGrace {
		hold = status.HoldForGrace()
	}
	if hold == nil {
		return nil
	}
	return &Failure{kind: held, Pause: pauseFor(hold, status)}
}
