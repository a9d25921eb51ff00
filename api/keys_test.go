package api_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

const keyStem = "a long enough key of "

func asNamed(role string) string { return bearer(keyStem + role) }

// entry is a key of a role, with more fields.
func entry(role, more string) string {
	return fmt.Sprintf(`{"name": "the %s", "role": "%[1]s", "key": "%[2]s%[1]s"%[3]s}`, role, keyStem, more)
}

func list(entries ...string) string { return "[\n" + strings.Join(entries, ",\n") + "\n]\n" }

func saved(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "keys.json")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func keysFile(t *testing.T, entries ...string) string { return saved(t, list(entries...)) }

func TestKeysChangeWithoutARestartAndABadFileChangesNothing(t *testing.T) {
	t.Parallel()
	var log lines
	path := keysFile(t, entry("reader", ""))
	s := newSite(t, api.Config{KeysFile: path, Logger: log.logger()})
	status := func(role string) int { return s.do("GET /v1/campaigns", "", asNamed(role)).status }
	assert.Equal(t, []int{200, 401}, []int{status("reader"), status("support")})

	require.NoError(t, os.WriteFile(path, []byte(list(entry("support", ""), "{")), 0o600))
	redistest.Eventually(t, "the complaint", func() bool {
		require.Equal(t, []int{200, 401}, []int{status("reader"), status("support")})
		return strings.Contains(log.String(), "keys stay as they were")
	})
	assert.NotContains(t, log.String(), keyStem)

	require.NoError(t, os.WriteFile(path, []byte(list(entry("support", ""))), 0o600))
	redistest.Eventually(t, "the new key", func() bool { return status("support") == 200 })
	assert.Equal(t, 401, status("reader"))

	require.NoError(t, os.WriteFile(path, []byte("[]"), 0o600))
	redistest.Eventually(t, "no key", func() bool { return status("support") == 401 })
	s.do("GET /v1/campaigns", "").is(401)
}

func TestAKeyWithdrawnDuringALongPollGetsNoEvents(t *testing.T) {
	t.Parallel()
	config := secured()
	config.KeysFile = keysFile(t, entry("reader", ""))
	s := newSite(t, config)
	poll := s.later("GET /v1/events?wait=1m", "", asNamed("reader"))
	redistest.Eventually(t, "the poll", func() bool {
		return strings.Contains(s.do("GET /metrics", "", asAdmin).text,
			`inflight{class="waiting",listener="public"} 1`)
	})
	require.NoError(t, os.WriteFile(config.KeysFile, []byte("[]"), 0o600))
	redistest.Eventually(t, "the withdrawal", func() bool {
		return s.do("GET /v1/events", "", asNamed("reader")).status == 401
	})
	s.do("PUT /v1/campaigns/a", `{"stock":1}`, asAdmin).is(201)
	(<-poll).is(401)
}

func TestAMarkIsOnlyForTheEventThatItCameWith(t *testing.T) {
	s := newSite(t, api.Config{})
	for _, id := range []string{"a", "b", "c"} {
		s.do("PUT /v1/campaigns/"+id, `{"stock":1}`).is(201)
	}
	mark := as[wire.EventPage](s.do("GET /v1/events", "")).Items[0].Mark
	page := as[wire.EventPage](s.do("GET /v1/events?limit=1&after=1&mark="+mark, "").is(200))
	s.do("GET /v1/events?limit=1&after=1&mark="+mark+"&cursor="+page.Next, "").is(200)
	s.do("GET /v1/events?after=2&mark="+mark, "").refused(410, "cursor_expired")
}

func TestAKeysFileAsPeopleSaveIt(t *testing.T) {
	clean := list(entry("reader", ""))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	s := newSite(t, api.Config{})
	for _, text := range []string{
		"\ufeff" + clean, wide, strings.ReplaceAll(clean, "\n", "\r\n"), strings.TrimSpace(clean),
		"\n\n" + clean + "\n",
		strings.Replace(clean, keyStem, " "+keyStem, 1),
	} {
		s.another(api.Config{KeysFile: saved(t, text)}).do("GET /v1/campaigns", "", asNamed("reader")).is(200)
	}
}

func TestABadKeysFileNamesItsLineAndNoSecret(t *testing.T) {
	st := redistest.Start(t).Store()
	good := entry("reader", "")
	for text, want := range map[string]string{
		"":                        "line 1: it must be a JSON list",
		good:                      "line 1: it must be a JSON list",
		list(good) + list(good):   "more after the list",
		list(good, ""):            "not valid JSON",
		"[\n" + good:              "line 2: this is not valid JSON",
		list(good, "// "+keyStem): "line 3: this is not valid JSON",
		list(strings.ReplaceAll(good, `"`, "”")): "line 2: this is not valid JSON",
		list(good, good):                                   "line 3: key is the same as another",
		list(good, entry("Admin", "")):                     "line 3: role must be reader, support, service or admin",
		list(entry("admin", `, "namespace": ["a"]`)):       "line 2: an entry has only",
		list(entry("admin", `, "namespaces": "a"`)):        "line 2: an entry has only",
		list(entry("admin", `, "namespaces": [""]`)):       "line 2: a namespace or sequence",
		list(`{"` + keyStem + `": "admin"}`):               "line 2: an entry has only",
		list(`{"name": "a", "role": "admin", "key": "x"}`): "line 2: key must be 16 to",
		list(strings.Replace(good, "the reader", "", 1)):   "line 2: name",
	} {
		_, err := api.New(st, api.Config{KeysFile: saved(t, text)})
		require.ErrorContains(t, err, want, text)
		assert.NotContains(t, err.Error(), keyStem)
	}
}

func TestAConfinedKeyReachesNothingElse(t *testing.T) {
	config := secured()
	config.KeysFile = keysFile(t,
		entry("admin", `, "namespaces": ["shop"], "sequences": ["c", "a", "missing"]`),
		entry("reader", `, "namespaces": []`),
		entry("support", `, "namespaces": null`),
	)
	s := newSite(t, config)
	confined := asNamed("admin")
	eachOperation(func(operation, line string) {
		hasOwnTest := slices.Contains(
			[]string{"getCaller", "listSequences", "renewLease", "releaseLease", "acceptLoss"}, operation)
		if strings.Contains(acceptedRoles()[operation], "nobody") || hasOwnTest {
			return
		}
		for _, query := range []string{"", "?namespace=other", "?namespace=Shop", "?namespace=other&namespace=shop"} {
			assert.Equal(t, 403, s.do(line+query, "", confined).status, line+query)
		}
	})
	s.do("PUT /v1/campaigns/a?namespace=shop&namespace=other", `{"stock":1}`, confined).is(400)
	s.do("PUT /v1/campaigns/a?namespace=shop", `{"stock":1}`, confined).is(201)
	s.do("GET /v1/campaigns", "", asNamed("reader")).is(403)
	s.do("GET /v1/campaigns", "", asNamed("support")).is(403)

	own := as[wire.Lease](s.do("POST /v1/leases?namespace=shop", `{"keys":["k"]}`, confined).is(201))
	other := as[wire.Lease](s.do("POST /v1/leases", `{"keys":["k"]}`, asService).is(201))
	s.do("POST /v1/leases/"+own.ID+"/renew", "", confined).is(200)
	s.do("POST /v1/leases/"+other.ID+"/renew?namespace=shop", "", confined).is(403)
	s.do("DELETE /v1/leases/"+other.ID+"?namespace=shop", "", confined).is(403)

	s.do("POST /v1/leases?namespace=shop", `{"keys":["l"],"parent":"`+other.ID+`"}`, confined).is(403)

	s.do("PUT /v1/sequences/a", "", confined).is(201)
	s.do("PUT /v1/sequences/b", "", asAdmin).is(201)
	s.do("PUT /v1/sequences/c", "", asAdmin).is(201)
	s.do("GET /v1/sequences/b?namespace=shop", "", confined).is(403)
	first := as[wire.SequencePage](s.do("GET /v1/sequences?limit=1", "", confined).is(200))
	rest := as[wire.SequencePage](s.do("GET /v1/sequences?cursor="+first.Next, "", confined).is(200))
	require.Len(t, rest.Items, 1)
	assert.Equal(t, []string{"a", "c", ""}, []string{first.Items[0].ID, rest.Items[0].ID, rest.Next})
}

func TestAdministrativeEventsSayWhoAndWhy(t *testing.T) {
	config := secured()
	config.KeysFile = keysFile(t, entry("admin", ""), entry("support", ""))
	s := newSite(t, config)
	owner, helper := asNamed("admin"), asNamed("support")
	s.do("PUT /v1/campaigns/a?reason=launch", `{"stock":1}`, owner).is(201)
	s.do("POST /v1/campaigns/a/stock", `{"add":1}`, asAdmin).is(200)
	s.do("PATCH /v1/campaigns/a?reason=%EC%A0%90%EA%B2%80", `{"public":true}`, owner).is(200)
	code := as[wire.Grant](s.do("POST /v1/coupons?campaign=a", `{"user":"u"}`, asService).is(201)).Coupons[0].Code
	s.do("POST /v1/coupons/"+code+"/redeem", `{"order":"1"}`, asService).is(200)
	s.do("POST /v1/coupons/"+code+"/unredeem?reason=refund", `{"order":"1"}`, helper).is(200)
	for _, reason := range []string{"a%1Fb", "a%1Eb", "a%0Ab", "%FF", strings.Repeat("x", 1025), "a&reason=b"} {
		assert.Equal(t, "reason", s.do("POST /v1/coupons/"+code+"/revoke?reason="+reason, "", helper).refused(400,
			"invalid").Field)
	}
	s.do("POST /v1/coupons/"+code+"/revoke?reason=fraud", "", helper).is(200)
	s.do("DELETE /v1/campaigns/a?reason=over", "", owner).is(204)
	s.do("PUT /v1/campaigns/p", `{"codes":"pool"}`, owner).is(201)
	s.do("POST /v1/campaigns/p/codes?reason=batch", "CODE-1\nCODE-2\n", owner).is(200)
	s.do("DELETE /v1/campaigns/p/codes?reason=leak", "", owner).is(200)

	var told []string
	for _, e := range as[wire.EventPage](s.do("GET /v1/events", "", asService).is(200)).Items {
		told = append(told, string(e.Type)+"|"+e.Actor+"|"+e.Reason)
	}
	assert.Equal(t, []string{
		"campaign.created|the admin|launch", "campaign.stocked|admin|", "campaign.updated|the admin|점검",
		"coupon.issued||", "coupon.redeemed||", "coupon.unredeemed|the support|refund",
		"coupon.revoked|the support|fraud",
		"campaign.deleted|the admin|over",
		"campaign.created|the admin|", "campaign.stocked|the admin|batch", "campaign.stocked|the admin|leak",
	}, told)
}
