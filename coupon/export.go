package coupon

import (
	"cmp"
	"context"
	"io"
	"strconv"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/codefile"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/pager"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/internal/table"
)

// exportPage takes Redis about as long as a batch of requests.
const exportPage = 192

// ExportRequest selects what to write out.
type ExportRequest struct {
	Campaign string
	// Format is "csv", the default, or "jsonl". CSV has a byte order mark for
	// Excel, and an apostrophe before any text that could be taken for a formula.
	Format string
	// State, for coupons, keeps only those in that state.
	State State
}

var couponHeadings = []string{
	"campaign", "code", "user", "rank", "state", "issued_at", "order", "redeemed_at", "revoked_at",
	"expires_at", "expired", "wave", "name", "metadata",
}

func cellsOf(c Coupon) []string {
	wave := ""
	if c.Wave > 0 {
		wave = codec.Int(c.Wave)
	}
	return []string{
		c.Campaign, c.Code, c.User, codec.Int(c.Rank), string(c.State), table.Time(c.IssuedAt),
		c.Order, table.Time(c.RedeemedAt), table.Time(c.RevokedAt),
		table.Time(c.ExpiresAt), strconv.FormatBool(c.Expired), wave, c.Name, string(c.Metadata),
	}
}

// ExportCoupons streams a campaign's coupons in rank order, and returns how many
// it wrote. Each page is read at its own moment.
func (i *Issuer) ExportCoupons(ctx context.Context, w io.Writer, req ExportRequest) (rows int64, err error) {
	ctx, span := i.trace(ctx, "coupon.ExportCoupons", req.Campaign)
	defer span.End(&err)
	if w == nil {
		return 0, fault.Field("w", "must not be nil")
	}
	// An unknown campaign is refused before the header is written.
	if _, err := i.readSettled(ctx, couponscript.Campaign{Name: req.Campaign}); err != nil {
		return 0, err
	}
	return table.Export[Coupon]{
		Format: cmp.Or(req.Format, table.CSV),
		Header: couponHeadings,
		Cells:  cellsOf,
	}.Write(w, pager.Walk(func(cursor string) ([]Coupon, string, error) {
		page, err := i.Coupons(ctx, Query{Campaign: req.Campaign, State: req.State, Cursor: cursor, Limit: exportPage})
		return page.Items, page.Next, err
	}))
}

// ExportCodes streams a pool's unissued codes, in the order in which they would
// be issued and in a form that [Issuer.ImportCodes] reads. It returns how many it wrote.
// They stay on offer: to take codes out for use elsewhere, call [Issuer.WithdrawCodes].
func (i *Issuer) ExportCodes(ctx context.Context, w io.Writer, req ExportRequest) (rows int64, err error) {
	ctx, span := i.trace(ctx, "coupon.ExportCodes", req.Campaign)
	defer span.End(&err)
	if w == nil {
		return 0, fault.Field("w", "must not be nil")
	}
	c, err := i.pool(ctx, req.Campaign)
	if err != nil {
		return 0, err
	}
	return codefile.Write(w, cmp.Or(req.Format, table.CSV), pager.Walk(func(cursor string) ([]string, string, error) {
		read := couponscript.Unissued{Name: c.ID, Gen: c.gen, After: codec.ParseInt(cursor), Limit: 4 * exportPage}
		return engine.ReadPage(ctx, i.scope, func(f codec.Fields) string { return f.Text() }, read.Step())
	}))
}
