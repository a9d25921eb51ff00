package integration

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/importfile"
	"github.com/firstcome-go/firstcome/internal/testkit/fixture"
)

// This file has every way in which this build means to differ from a fixture's release.
// Add to it only for a change that CHANGELOG.md or the manual describes.

// renamedMethods has the present names of recorded methods.
var renamedMethods = map[string]string{
	"coupon.Delete":   "coupon.DeleteCampaign",
	"coupon.Update":   "coupon.UpdateCampaign",
	"coupon.Withdraw": "coupon.WithdrawCodes",
}

// presentArgs returns a call's arguments as this build takes them: an import takes rows, and not a reader.
func presentArgs(call fixture.Call) []any {
	if call.Method != "coupon.ImportCodes" && call.Method != "ticket.Import" {
		return call.Args
	}
	file := strings.NewReader(call.Args[0].(string))
	return []any{importfile.Rows(file), call.Args[1]}
}

// amend changes a transcript's answers to those that this build must give.
func amend(t *testing.T, f fixture.Fixture, transcript fixture.Transcript) {
	if f == fixture.Format1 {
		answerAsFormat2(t, transcript)
		return
	}
	for i := range transcript.Calls {
		call := &transcript.Calls[i]
		nameLapsedWorker(call)
		expireDeletedReservation(call)
	}
}

// answerAsFormat2 takes three kinds of answer from the release of format 2, which had the same calls on the same data.
func answerAsFormat2(t *testing.T, transcript fixture.Transcript) {
	later := transcriptOf(t, fixture.Format2).Calls
	for i, call := range transcript.Calls {
		recorded := fixture.Leaves(call.Answer)
		isReplay := call.Topic == "old keys get their first results"
		replaysUndoneRedemption := isReplay && call.Method == "coupon.Redeem" && argOf(call, "Order") == "O2"
		replaysDeletedCampaign := isReplay && call.Namespace == "v1-deleting"
		previewsImport := call.Method == "coupon.ImportCodes" && recorded[".Replayed"] == ""
		if !replaysUndoneRedemption && !replaysDeletedCampaign && !previewsImport {
			continue
		}
		same := slices.IndexFunc(later, func(other fixture.Call) bool {
			return other.Method == call.Method && other.Namespace == call.Namespace &&
				reflect.DeepEqual(other.Args, call.Args)
		})
		require.NotEqual(t, -1, same, call)
		transcript.Calls[i] = later[same]
	}
}

// nameLapsedWorker expects the error that a ticket gets when its claim expires.
func nameLapsedWorker(call *fixture.Call) {
	if call.Method == "ticket.Claim" && argOf(*call, "Queue") == "lapsed" {
		claim := call.Answer.([]any)[0].(map[string]any)
		claim["Ticket"].(map[string]any)["Error"] = "the claim of an unnamed worker expired"
	}
}

// expireDeletedReservation expects a deleted campaign's reservation to show as expired, and not to vanish.
func expireDeletedReservation(call *fixture.Call) {
	if call.Namespace != "v2-deleting-raised" {
		return
	}
	expired := map[string]any{
		"State": "expired", "Cause": "campaign_deleted", "User": "cat",
		"ID": fixture.Varies, "CreatedAt": fixture.Varies, "ExpiresAt": fixture.Varies,
	}
	switch call.Method {
	case "coupon.Reservation":
		call.Answer, call.Refusal = expired, ""
	case "coupon.Reservations":
		call.Answer = map[string]any{"Items": []any{expired}}
	}
}

// argOf returns a field of a call's first argument.
func argOf(call fixture.Call, field string) string {
	return fixture.Leaves(call.Args[0])["."+field]
}
