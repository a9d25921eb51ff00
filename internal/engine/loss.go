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
	return readLoss(s.Read(ctx, corescript.Loss{}.Step()))
}

// AcceptLoss starts a stopped scope again. It returns why it was stopped, or nil if it was not.
func (s Scope) AcceptLoss(ctx context.Context) (*model.Loss, error) {
	return readLoss(s.Do(ctx, corescript.Accept{}.Step()))
}

// Stop stops a scope as if it had lost writes. It reports whether the scope was running.
func (s Scope) Stop(ctx context.Context, cause model.LossCause) (bool, error) {
	reply, err := s.Do(ctx, corescript.Stop{Cause: string(cause)}.Step())
	return err == nil && !reply.Replayed(), err
}

func readLoss(reply codec.Reply, err error) (*model.Loss, error) {
	if err != nil || !reply.More() {
		return nil, err
	}
	stored := corescript.ReadLossRecord(reply.Part())
	return &model.Loss{
		Cause:     model.LossCause(stored.Cause),
		KeptUntil: timeOf(stored.KeptUntil),
		LostUntil: timeOf(stored.LostUntil),
		Next:      stored.Next,
		NoticedAt: stored.NoticedAt,
	}, nil
}

// timeOf converts a point of a scope's history, where 0 is unknown.
func timeOf(point int64) time.Time {
	if point == 0 {
		return time.Time{}
	}
	return time.UnixMicro(point).UTC().Truncate(time.Millisecond)
}
