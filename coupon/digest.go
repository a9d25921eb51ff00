package coupon

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/rawjson"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// A request to make or change a campaign is known again by its digest. Digests are stored, so the same request must
// always have the same one: some settings come first by position, and the others follow by name if they are given.
//
// A request with metadata has two digests, one with the metadata as it is written and one with its members sorted.
// Both are stored, and a repeat need only match one. So it may have the members in any order.

// digestParts returns what follows the positional settings in each of a request's digests.
func (u CampaignUpdate) digestParts() (written, sorted []string) {
	partsWith := func(metadata string) []string {
		args := u.settingsArgs()
		if args.Metadata != nil {
			args.Metadata = &metadata
		}
		parts := namedSettings(args)
		if u.Waves != nil {
			parts = append(parts, "waves", codec.List(encodeWaves(*u.Waves)))
		}
		if u.Daily != nil {
			parts = append(parts, u.Daily.identity()...)
		}
		return parts
	}
	compact := jsontext.Value(orZero(u.Metadata))
	_ = compact.Compact() // it fails only if there is none
	return partsWith(string(compact)), partsWith(rawjson.Canonical(compact))
}

// creationDigests returns a creation's digests, or the one if they are equal.
func creationDigests(create couponscript.Create, u CampaignUpdate) []string {
	args := create.Settings
	positional := []string{
		codec.Bool(create.Pool),
		codec.Bool(orZero(args.Public)),
		codec.Int(orZero(args.Limit)),
		codec.Time(orZero(args.OpensAt)),
		codec.Time(orZero(args.ClosesAt)),
		codec.Time(orZero(args.ExpiresAt)),
		codec.Int(create.Stock),
	}
	written, sorted := u.digestParts()
	return slices.Compact([]string{
		digest.Of(slices.Concat(positional, written)...),
		digest.Of(slices.Concat(positional, sorted)...),
	})
}

// receipts returns the receipt for each of an update's digests. Without metadata, the sorted one is empty.
func (req UpdateRequest) receipts() (written, sorted string) {
	args := req.settingsArgs()
	positional := []string{
		codec.Nullable(args.Paused, codec.Bool),
		codec.Nullable(args.Public, codec.Bool),
		codec.Nullable(args.Limit, codec.Int),
		codec.Nullable(args.OpensAt, codec.Time),
		codec.Nullable(args.ClosesAt, codec.Time),
		codec.Nullable(args.ExpiresAt, codec.Time),
	}
	receipt := func(purpose string, parts []string) string {
		path := []string{purpose, req.Campaign}
		return digest.Receipt(req.IdempotencyKey, path, slices.Concat(positional, parts)...)
	}
	writtenParts, sortedParts := req.digestParts()
	if orZero(req.Metadata) == "" {
		return receipt("update", writtenParts), ""
	}
	return receipt("update", writtenParts), receipt("update, sorted", sortedParts)
}
