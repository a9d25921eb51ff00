package coupon

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// WithdrawRequest empties a pool.
type WithdrawRequest struct {
	Campaign       string
	IdempotencyKey string
}

// WithdrawResult is the outcome of withdrawing.
type WithdrawResult struct {
	Withdrawn int64
	// Codes are exactly those that were removed, in the order in which they would have been issued.
	// None of them has been issued, so they can go elsewhere.
	Codes    []string
	Replayed bool
}

// WithdrawCodes removes a pool's unissued codes and returns them. If it stops partway, those that it has heard of
// come with the error. A repeat with the same idempotency key, within 24 hours, finishes the work and returns them
// all. Once it has finished, a repeat leaves alone the codes that were imported since.
func (i *Issuer) WithdrawCodes(ctx context.Context, req WithdrawRequest) (result WithdrawResult, err error) {
	ctx, span := i.trace(ctx, "coupon.WithdrawCodes", req.Campaign)
	defer span.End(&err)
	author, err := checkChange(ctx, req.Campaign, req.IdempotencyKey)
	if err != nil {
		return WithdrawResult{}, err
	}
	var codes []string
	receipt := digest.Receipt(req.IdempotencyKey, []string{"withdraw", req.Campaign})
	withdrawn, replayed, err := engine.Once(ctx, i.scope, receipt, func() (int64, error) {
		gen, err := i.poolOfKey(ctx, "withdraw from", req.Campaign, req.IdempotencyKey)
		if err != nil {
			return 0, err
		}
		step := couponscript.Withdraw{Name: req.Campaign, Gen: gen, Limit: poolChunk, Author: author, Job: rand.Text()}
		codes, err = i.collectChunks(ctx, req, func(receipt string) codec.Step {
			step.Receipt = receipt
			return step.Step()
		})
		if len(codes) == 0 {
			return 0, err
		}
		if errors.Is(err, fault.NotFound) {
			return int64(len(codes)), nil // the pool has been deleted since, and the rest of its codes with it
		}
		return int64(len(codes)), engine.Partly(err)
	})
	if replayed && err == nil {
		codes, err = i.collectChunks(ctx, req, func(receipt string) codec.Step {
			return corescript.Recall{Receipt: receipt}.Step()
		})
	}
	return WithdrawResult{Withdrawn: withdrawn, Codes: codes, Replayed: replayed}, err
}

// collectChunks sends a step for each chunk of a withdrawal, until one has no codes. A chunk is removed together with
// a receipt that lists it, so a repeat learns of the codes whose reply was lost.
func (i *Issuer) collectChunks(
	ctx context.Context, req WithdrawRequest, stepFor func(receipt string) codec.Step,
) (codes []string, _ error) {
	for chunk := 0; ; {
		receipt := digest.Receipt(req.IdempotencyKey, []string{"withdrawn", req.Campaign, codec.Int(chunk)})
		reply, err := i.scope.Do(ctx, stepFor(receipt))
		if reply.Kind == codec.Again {
			continue
		}
		list := reply.Text()
		if list == "" {
			slices.Reverse(codes)
			return codes, err
		}
		codes = append(codes, strings.Split(list, codec.ListSeparator)...)
		chunk++
	}
}

// WithdrawCodeRequest names one code of a pool.
type WithdrawCodeRequest struct {
	Campaign, Code string
	IdempotencyKey string
}

// WithdrawCode removes one unissued code, and the pool's last code takes its place in the order.
// One that has been issued is store.ErrConflict: revoke that instead.
func (i *Issuer) WithdrawCode(ctx context.Context, req WithdrawCodeRequest) (result CampaignResult, err error) {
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
