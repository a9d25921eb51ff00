package coupon

import (
	"cmp"
	"context"
	"regexp"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/store"
)

// PublicCampaigns is [Issuer.Campaigns] for a shopper: neither a page nor its cursor names a campaign that is
// not public. A page is empty, and has a cursor, if thousands of private campaigns come before the next public one.
func (i *Issuer) PublicCampaigns(ctx context.Context, q CampaignQuery) (page store.Page[Campaign], err error) {
	ctx, span := i.trace(ctx, "coupon.PublicCampaigns")
	defer span.End(&err)
	at := parsePublicCursor(q.Cursor)
	limit, err := check.Limit(q.Limit)
	if err := cmp.Or(err, check.Optional("cursor", at.after, check.MaxNameBytes)); err != nil {
		return store.Page[Campaign]{}, err
	}
	for range maxReadsInPage {
		read := couponscript.Offered{After: at.after, Passed: at.passed, Limit: int64(min(limit, maxCampaignPage))}
		items, passed, err := engine.ReadPage(ctx, i.scope, readCampaign, read.Step())
		if err != nil || passed == "" {
			return store.Page[Campaign]{Items: items}, err
		}
		if len(items) > 0 {
			next := publicCursor{after: items[len(items)-1].ID}
			return store.Page[Campaign]{Items: items, Next: next.text()}, nil
		}
		at.passed = passed
	}
	return store.Page[Campaign]{Next: at.text()}, nil
}

// publicCursor is a place in the list of public campaigns.
type publicCursor struct {
	// after is the id of the last campaign that was shown.
	after string
	// passed, if set, is the gen of a later campaign, up to which there is nothing to show.
	passed string
}

// passedMark comes between the two parts of a cursor. The first release takes a whole cursor for an id. As the
// mark sorts before nearly any other text, that release goes on from the last campaign that was shown.
const passedMark = "  !"

var markedCursor = regexp.MustCompile(`^(.*)` + passedMark + `([0-9]{0,14})$`)

func parsePublicCursor(text string) publicCursor {
	parts := markedCursor.FindStringSubmatch(text)
	if parts == nil {
		return publicCursor{after: text}
	}
	return publicCursor{after: parts[1], passed: parts[2]}
}

// text is the id alone, unless there is more to say or the id would be mistaken for a marked cursor.
func (c publicCursor) text() string {
	if c.passed == "" && !markedCursor.MatchString(c.after) {
		return c.after
	}
	return c.after + passedMark + c.passed
}
