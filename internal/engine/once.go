package engine

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
)

// Once gives work of many steps a receipt. The work must itself be safe
// to repeat: the receipt only keeps its first result.
func Once[T any](
	ctx context.Context, s Scope, receipt string, work func() (T, error),
) (result T, replayed bool, err error) {
	if receipt == "" {
		result, err = work()
		return result, false, err
	}
	reply, err := s.Do(ctx, corescript.Recall{Receipt: receipt}.Step())
	if err != nil {
		return result, false, err
	}
	if reply.Replayed() {
		err = json.Unmarshal([]byte(reply.Text()), &result)
		return result, true, err
	}
	result, err = work()
	if err != nil {
		return result, false, err
	}
	text, err := json.Marshal(result)
	if err != nil {
		return result, false, err
	}
	// The work stands even if this fails.
	_, _ = s.Do(ctx, corescript.Remember{Receipt: receipt, Result: string(text)}.Step())
	return result, false, nil
}

// Partly marks an error that stopped work of many steps after its first write, so that
// it does not claim that nothing was done. A step's refusal explains itself, and stays as it is.
func Partly(err error) error {
	if err == nil || isRefusal(err) {
		return err
	}
	return fault.Wrap(fault.New(fault.OutcomeUnknown, "it stopped partway; run it again to finish"), err)
}

func isRefusal(err error) bool {
	known, ok := errors.AsType[*fault.Error](err)
	if !ok || fault.IsStoreUnusable(err) {
		return false
	}
	switch known.Code {
	case fault.Overloaded.Code, fault.Unavailable.Code, fault.OutcomeUnknown.Code, fault.Internal.Code:
		return false
	}
	return true
}
