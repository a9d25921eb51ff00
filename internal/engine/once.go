package engine

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// Once gives work of many steps a receipt, through lua/lib/receipt.lua. The
// work must itself be safe to repeat: the receipt only keeps its first result.
func Once[T any](ctx context.Context, s Scope, receipt string, work func() (T, error)) (result T, replayed bool, err error) {
	if receipt == "" {
		result, err = work()
		return result, false, err
	}
	reply, err := s.Do(ctx, codec.Step{Name: "recall", Args: []string{receipt}})
	if err != nil {
		return result, false, err
	}
	if reply.Replayed() {
		return result, true, json.Unmarshal([]byte(reply.Text()), &result)
	}
	if result, err = work(); err != nil {
		return result, false, err
	}
	text, err := json.Marshal(result)
	if err == nil {
		_, _ = s.Do(ctx, codec.Step{Name: "remember", Args: []string{receipt, string(text)}}) // the work stands either way
	}
	return result, false, err
}

// Partly marks an error that stopped work of many steps after its first write,
// so that it does not claim that nothing was done.
func Partly(err error) error {
	if known, ok := errors.AsType[*fault.Error](err); err == nil || ok && !fault.Retryable(fault.Status(known)) {
		return err
	}
	return fault.Wrap(fault.New(fault.OutcomeUnknown, "it stopped partway; run it again to finish"), err)
}
