package engine

import (
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
	"github.com/firstcome-go/firstcome/model"
)

// Loss returns why the scope is stopped, or nil if it is not.
func (s Scope) Loss(ctx context.Context) (*model.Loss, error) {
	reply, err := s.Read(ctx, corescript.Loss{}.Step())
	if err != nil || !reply.More() {
		return nil, err
	}
	return new(ReadLoss(reply.Part())), nil
}

// AcceptLoss starts a stopped scope again. next is for a sequence, or 0. The result does not name the scope.
func (s Scope) AcceptLoss(ctx context.Context, next int64) (model.Acceptance, error) {
	reply, err := s.Do(ctx, corescript.Accept{Next: next}.Step())
	if err != nil || !reply.More() {
		return model.Acceptance{}, err
	}
	acceptance := model.Acceptance{Accepted: true, Loss: ReadLoss(reply.Part())}
	if reply.More() {
		skip := corescript.ReadSkipView(reply.Part())
		acceptance.Next = skip.Next
		acceptance.Skipped = skip.Skipped
	}
	return acceptance, nil
}

// Stop stops a scope as if it had lost writes. It reports whether the scope was running.
func (s Scope) Stop(ctx context.Context, cause model.LossCause) (bool, error) {
	reply, err := s.Do(ctx, corescript.Stop{Cause: string(cause)}.Step())
	return err == nil && !reply.Replayed(), err
}

// ReadLoss reads a loss record.
func ReadLoss(record codec.Fields) model.Loss {
	stored := corescript.ReadLossRecord(record)
	return model.Loss{
		Cause:     model.LossCause(stored.Cause),
		KeptUntil: timeOf(stored.KeptUntil),
		LostUntil: timeOf(stored.LostUntil),
		Next:      stored.Next,
		NoticedAt: stored.NoticedAt,
	}
}

// timeOf converts a point of a scope's history, where 0 is unknown.
func timeOf(point int64) time.Time {
	if point == 0 {
		return time.Time{}
	}
	return time.UnixMicro(point).UTC().Truncate(time.Millisecond)
}
