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
	result, replayed, err = recall[T](ctx, s, receipt)
	if err != nil || replayed {
		return result, replayed, err
	}
	result, err = work()
	if err != nil || receipt == "" {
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

// recall returns the result that [Once] has kept under a receipt, if there is one.
func recall[T any](ctx context.Context, s Scope, receipt string) (result T, found bool, err error) {
	if receipt == "" {
		return result, false, nil
	}
	reply, err := s.Do(ctx, corescript.Recall{Receipt: receipt}.Step())
	if err != nil || !reply.Replayed() {
		return result, false, err
	}
	// A receipt names a field as in Go or as in its tag, such as HeaderLine or header_line. Both match.
	err = json.Unmarshal([]byte(reply.Text()), &result, json.MatchCaseInsensitiveNames(true))
	return result, true, err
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
