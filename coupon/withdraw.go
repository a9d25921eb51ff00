package coupon

import (
	"cmp"
	"context"
	"crypto/rand"

	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// WithdrawCodes removes a pool's unissued codes, last first, and returns how many.
func (i *Issuer) WithdrawCodes(ctx context.Context, campaign string) (withdrawn int64, err error) {
	ctx, span := i.trace(ctx, "coupon.WithdrawCodes", campaign)
	defer span.End(&err)
	result, err := i.Withdraw(ctx, WithdrawRequest{Campaign: campaign})
	return result.Withdrawn, err
}

// WithdrawRequest empties a pool.
type WithdrawRequest struct {
	Campaign       string
	IdempotencyKey string
}

// WithdrawResult is the outcome of withdrawing.
type WithdrawResult struct {
	Withdrawn int64
	Replayed  bool
}

// Withdraw is [Issuer.WithdrawCodes] with an idempotency key. Once it has
// finished, a repeat leaves alone the codes that were imported since.
func (i *Issuer) Withdraw(ctx context.Context, req WithdrawRequest) (_ WithdrawResult, err error) {
	ctx, span := i.trace(ctx, "coupon.Withdraw", req.Campaign)
	defer span.End(&err)
	author, err := checkChange(ctx, req.Campaign, req.IdempotencyKey)
	if err != nil {
		return WithdrawResult{}, err
	}
	receipt := digest.Receipt(req.IdempotencyKey, []string{"withdraw", req.Campaign})
	withdrawn, replayed, err := engine.Once(ctx, i.scope, receipt, func() (int64, error) {
		c, err := i.pool(ctx, req.Campaign)
		if err != nil {
			return 0, err
		}
		step := couponscript.Withdraw{Name: c.ID, Gen: c.gen, Limit: poolChunk, Author: author, Job: rand.Text()}
		return i.repeat(ctx, step.Step())
	})
	return WithdrawResult{Withdrawn: withdrawn, Replayed: replayed}, err
}

// WithdrawCodeRequest names one code of a pool.
type WithdrawCodeRequest struct {
	Campaign, Code string
	IdempotencyKey string
}

// WithdrawCode removes one unissued code, and the pool's last code takes its place in the order.
// One that has been issued is store.ErrConflict: revoke that instead.
func (i *Issuer) WithdrawCode(ctx context.Context, req WithdrawCodeRequest) (_ CampaignResult, err error) {
	ctx, span := i.trace(ctx, "coupon.WithdrawCode", req.Campaign)
	defer span.End(&err)
	author, err := checkChange(ctx, req.Campaign, req.IdempotencyKey)
	keys, codeErr := typedKeys(req.Code)
	if err := cmp.Or(err, codeErr); err != nil {
		return CampaignResult{}, err
	}
	receipt := digest.Receipt(req.IdempotencyKey, []string{"remove", req.Campaign, keys[0]})
	return i.change(ctx, couponscript.Remove{Name: req.Campaign, Keys: keys, Receipt: receipt, Author: author}.Step())
}
