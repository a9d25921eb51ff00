package api

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/importfile"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

func importCodes(x *exchange) error {
	req := coupon.ImportRequest{
		Campaign:       x.param("id"),
		Column:         x.query("column"),
		Header:         x.queryBool("header"),
		Sheet:          x.query("sheet"),
		Encoding:       x.query("encoding"),
		Delimiter:      x.query("delimiter"),
		Verbatim:       valueOr(x.queryBool("verbatim"), false),
		SkipOdd:        valueOr(x.queryBool("skip_odd"), false),
		DryRun:         valueOr(x.queryBool("dry_run"), false),
		IdempotencyKey: x.key(),
	}
	file := x.upload()
	ctx := x.acting()
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	r, err := issuer.ImportCodes(ctx, importfile.Rows(file), req)
	x.replayed(r.Replayed)
	return reply(x, http.StatusOK, r, err)
}

func exportCodes(x *exchange) error {
	req := coupon.ExportRequest{Campaign: x.param("id"), Format: cmp.Or(x.query("format"), table.CSV)}
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	return x.export(req.Campaign+"-codes", req.Format, func(w io.Writer) (int64, error) {
		return issuer.ExportCodes(x, w, req)
	})
}

func withdrawCodes(x *exchange) error {
	// An error cannot carry the codes that have been removed, and only a key can fetch them later.
	spareKey := rand.Text()
	req := coupon.WithdrawRequest{Campaign: x.param("id"), IdempotencyKey: cmp.Or(x.key(), spareKey)}
	ctx := x.acting()
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	result, err := issuer.WithdrawCodes(ctx, req)
	if errors.Is(err, fault.OutcomeUnknown) && req.IdempotencyKey == spareKey {
		const advice = "it stopped partway; to finish and get all the codes, send it again with Idempotency-Key: %s"
		return fault.Wrap(fault.New(fault.OutcomeUnknown, advice, spareKey), err)
	}
	if err != nil {
		return err
	}
	x.replayed(result.Replayed)
	// The codes are gone from the pool by now, so the reply is streamed: the budget for replies could refuse it.
	x.gin.Header("Content-Type", "application/json")
	x.gin.Status(http.StatusOK)
	withdrawal := wire.Withdrawal{Withdrawn: result.Withdrawn, Codes: result.Codes}
	_ = json.MarshalWrite(x.gin.Writer, &withdrawal) // a client that has left cannot be told
	return nil
}

func withdrawCode(x *exchange) error {
	req := coupon.WithdrawCodeRequest{Campaign: x.param("id"), Code: x.param("code"), IdempotencyKey: x.key()}
	ctx := x.acting()
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	result, err := issuer.WithdrawCode(ctx, req)
	x.replayed(result.Replayed)
	return reply(x, http.StatusOK, result.Campaign, err)
}
