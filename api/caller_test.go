package api_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
)

func TestACallerIsToldOfExactlyTheOperationsThatAcceptIt(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	// A request for the sequence {seq} names the sequence "seq".
	for _, reach := range []string{
		"", `, "namespaces": ["default"]`, `, "sequences": ["seq"]`,
		`, "namespaces": ["default"], "sequences": ["seq"]`,
	} {
		roles := []string{"reader", "support", "service", "admin"}
		var entries []string
		for _, role := range roles {
			entries = append(entries, entry(role, reach))
		}
		guarded := s.another(api.Config{KeysFile: keysFile(t, entries...)})
		for _, role := range roles {
			caller := as[wire.Caller](guarded.do("GET /v1/caller", "", asNamed(role)).is(200))
			assert.Equal(t, []string{"the " + role, role}, []string{caller.Name, caller.Role})
			assert.Equal(t, reach != "", caller.Confined)
			assert.False(t, caller.Open)
			// The id of a lease names its namespace, and a made-up one is refused before that is checked.
			isOfALease := func(operation string) bool { return strings.Contains(operation, "/v1/leases/{id}") }
			assert.ElementsMatch(t, slices.DeleteFunc(guarded.acceptedOperations(asNamed(role)), isOfALease),
				slices.DeleteFunc(caller.Operations, isOfALease), role+reach)
		}
	}
}

// acceptedOperations tries every operation of the specification.
func (s *site) acceptedOperations(credential string) []string {
	var accepted []string
	for _, operation := range apitest.Operations() {
		line := strings.NewReplacer("{", "", "}", "").Replace(operation.Route())
		status := s.do(line, "", credential).status
		if status == http.StatusForbidden && operation.ID == "acceptLoss" {
			status = s.do(line, `{"sequence":"seq"}`, credential).status
		}
		if status != http.StatusForbidden {
			accepted = append(accepted, operation.Route())
		}
	}
	return accepted
}

func TestACallerIsToldOnlyOfItself(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	open := as[wire.Caller](s.do("GET /v1/caller", "").is(200))
	assert.True(t, open.Open)
	assert.Len(t, open.Operations, api.RouteCount())

	keys := keysFile(t, entry("reader", `, "namespaces": ["shop"], "sequences": ["mail"]`), entry("admin", ""))
	got := s.another(api.Config{KeysFile: keys}).do("GET /v1/caller", "", asNamed("reader")).is(200)
	caller := as[wire.Caller](got)
	assert.Equal(t, [][]string{{"shop"}, {"mail"}}, [][]string{caller.Namespaces, caller.Sequences})
	assert.NotContains(t, got.text, keyStem)
	assert.NotContains(t, got.text, "admin")
}

func TestEachServerCountsWhatItTurnedAway(t *testing.T) {
	t.Parallel()
	config := secured()
	config.Limits.UserRate = 1
	s := newSite(t, config)
	var throttled int64
	for throttled < 3 {
		if s.do("GET /v1/coupons", "", asShopper("u")).status == http.StatusTooManyRequests {
			throttled++
		}
	}
	here := as[wire.Admission](s.do("GET /v1/admission", "", asAdmin).is(200))
	assert.Equal(t, map[string]int64{"user_rate": throttled}, here.TurnedAway)
	there := as[wire.Admission](s.another(config).do("GET /v1/admission", "", asAdmin).is(200))
	assert.Empty(t, there.TurnedAway)
	assert.True(t, there.Since.After(here.Since))
}

func TestAHistorySaysWhoAndWhyInPages(t *testing.T) {
	t.Parallel()
	s := newSite(t, secured())
	s.do("PUT /v1/campaigns/a?namespace=shop&reason=launch", `{"stock":1}`, asAdmin).is(201)
	s.do("POST /v1/campaigns/a/stock?namespace=shop&reason=more", `{"add":1}`, asAdmin).is(200)
	const read = "GET /v1/campaigns/a/history?namespace=shop&limit=1"
	first := as[wire.EventPage](s.do(read, "", asService).is(200))
	last := as[wire.EventPage](s.do(read+"&cursor="+first.Next, "", asService).is(200))
	require.Len(t, last.Items, 1)
	assert.Equal(t, []string{"admin", "more", "launch", ""},
		[]string{first.Items[0].Actor, first.Items[0].Reason, last.Items[0].Reason, last.Next})
	s.do("GET /v1/campaigns/a/history", "", asService).refused(404, "not_found")
}
