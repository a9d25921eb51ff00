package client

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"strconv"

	"github.com/firstcome-go/firstcome/api/wire"
)

// CodeImport describes a file of codes. Its fields are as the query parameters of the same names.
type CodeImport struct {
	Column, Sheet, Encoding, Delimiter string
	Header                             *bool
	DryRun, Verbatim, SkipOdd          bool
}

// ImportCodes appends a text, CSV, JSON Lines or xlsx file's codes to a pool.
func (c *Client) ImportCodes(
	ctx context.Context, campaign string, file io.ReadSeeker, req CodeImport, options ...Option,
) (Result[wire.CodeImport], error) {
	call := newCall(http.MethodPost, "/v1/campaigns/%s/codes", campaign).
		with("column", req.Column, "sheet", req.Sheet, "encoding", req.Encoding, "delimiter", req.Delimiter).
		with("dry_run", flag(req.DryRun))
	call.with("verbatim", flag(req.Verbatim), "skip_odd", flag(req.SkipOdd))
	if req.Header != nil {
		call.with("header", strconv.FormatBool(*req.Header))
	}
	return write[wire.CodeImport](ctx, c, call.withFile(file), options)
}

// ExportCodes writes a pool's unissued codes, as [Client.ExportCoupons] does coupons.
func (c *Client) ExportCodes(ctx context.Context, w io.Writer, campaign, format string) (int64, error) {
	return c.download(ctx, newCall(http.MethodGet, "/v1/campaigns/%s/codes", campaign).with("format", format), w)
}

// ExportCoupons writes a campaign's coupons as "csv" or "jsonl": those in a
// state, or all if it is empty. It returns how many, or -1 if a proxy hid the
// count. An export that is cut short is an error.
func (c *Client) ExportCoupons(ctx context.Context, w io.Writer, campaign, format, state string) (int64, error) {
	request := newCall(http.MethodGet, "/v1/campaigns/%s/coupons", campaign)
	return c.download(ctx, request.with("format", cmp.Or(format, "csv"), "state", state), w)
}

// WithdrawCodes removes a pool's unissued codes, and returns them. After an error, repeat it [WithKey] and
// [Error.Key] within a day, to learn of the codes that it had removed.
func (c *Client) WithdrawCodes(ctx context.Context, campaign string, options ...Option) (wire.Withdrawal, error) {
	request := newCall(http.MethodDelete, "/v1/campaigns/%s/codes", campaign).long()
	request.needsKey = true
	result, err := write[wire.Withdrawal](ctx, c, request, options)
	return result.Value, err
}

// WithdrawCode removes one unissued code, and the pool's last code takes its place.
func (c *Client) WithdrawCode(ctx context.Context, campaign, code string) (wire.Campaign, error) {
	return fetch[wire.Campaign](ctx, c, newCall(http.MethodDelete, "/v1/campaigns/%s/codes/%s", campaign, code).once())
}
