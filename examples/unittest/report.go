// Package unittest shows how to test code that takes locks, with no Redis installed. See report_test.go.
package unittest

import (
	"context"
	"errors"

	"github.com/firstcome-go/firstcome/lock"
)

// SendReport sends the report, unless another process is doing so.
func SendReport(ctx context.Context, locks *lock.Locker, send func(context.Context) error) (sent bool, err error) {
	req := lock.Request{Keys: []string{"report"}, NoWait: true}
	err = locks.DoWith(ctx, req, func(ctx context.Context, _ *lock.Lease) error { return send(ctx) })
	if errors.Is(err, lock.ErrBusy) {
		return false, nil
	}
	return err == nil, err
}
