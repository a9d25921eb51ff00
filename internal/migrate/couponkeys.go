package migrate

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
)

// digestBytes is the length of a digest. Each of its bytes is past ASCII.
const digestBytes = 14

func startsWithDigest(text string) bool { return len(text) >= digestBytes && text[0] >= utf8.RuneSelf }

// movedReceipt is a receipt that formats 1 and 2 store under a campaign's gen, and format 3 does not.
type movedReceipt struct {
	record
	oldField, gen string
}

var genPattern = regexp.MustCompile(`^r(\d+)`)

// moveReceipt reads 'r<gen><key's digest>', which holds the request's digest and then the result.
func moveReceipt(r record) (movedReceipt, bool) {
	match := genPattern.FindStringSubmatch(r.field)
	if match == nil || !startsWithDigest(r.value) {
		return movedReceipt{}, false
	}
	gen := match[1]
	key := r.field[len(match[0]):]
	result := r.value[digestBytes:]
	campaign, _, isCampaignView := strings.Cut(result, codec.FieldSeparator)
	moved := movedReceipt{oldField: r.field, gen: gen}
	switch {
	case result == "": // of a change to a coupon
		moved.record = record{field: "r" + key, value: r.value + gen}
	case isCampaignView: // of a top-up
		moved.record = record{field: "rn" + campaign + key, value: r.value}
	default: // of a campaign's lock
		return movedReceipt{}, false
	}
	return moved, true
}

func putMovedReceipts(ctx context.Context, p *page, moved []movedReceipt) error {
	if len(moved) == 0 {
		return nil
	}
	var oldFields, genFields []string
	for _, receipt := range moved {
		oldFields = append(oldFields, receipt.oldField)
		genFields = append(genFields, "g"+receipt.gen)
	}
	sweep := p.scope.key("sweep")
	expiries, err := p.scope.Node.ZMScore(ctx, sweep, oldFields...).Result()
	if err != nil {
		return err
	}
	liveGens, err := p.lookUp(ctx, p.scope.key("main"), genFields)
	if err != nil {
		return err
	}
	for i, receipt := range moved {
		// One key may have been used on a campaign, and again on a later one with the same name or the same code.
		// Format 3 keeps one receipt for both. The live campaign's is the one that prevents a second effect.
		if _, isLive := liveGens[genFields[i]]; isLive {
			p.put(receipt.field, receipt.value)
		} else {
			p.addAlone("HSETNX", p.scope.key(p.hash), receipt.field, receipt.value)
		}
		p.addAlone("ZADD", sweep, "GT", strconv.FormatFloat(expiries[i], 'f', 0, 64), receipt.field)
		p.add("ZREM", sweep, receipt.oldField)
	}
	return nil
}

// convertReservationKeys lets each stored key answer a shopper too. Format 2 does not say who sent a key, and
// format 3 keeps a shopper's keys apart from the backend's. See lua/coupon/reservation/storage.lua for a user's entry.
func convertReservationKeys(p *page, r record) {
	if !strings.HasPrefix(r.field, " ") {
		p.put(r.field, r.value)
		return
	}
	var aliases strings.Builder
	for item := range strings.SplitSeq(r.value, ",") {
		end := strings.IndexAny(item, ":=")
		if end < digestBytes || !startsWithDigest(item) {
			continue
		}
		key, id := item[:digestBytes], item[digestBytes:end]
		aliases.WriteString(digest.Of("shopper", key) + id + "=,")
	}
	p.put(r.field, r.value+aliases.String())
}
