package model_test

import (
	jsonv1 "encoding/json"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/model"
)

var noon = time.Date(2030, 3, 1, 12, 0, 0, 0, time.UTC)

// assertJSON checks both ways, with the package that the server uses and with the one that most programs do.
func assertJSON[T any](t *testing.T, value T, want string) {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	assert.Equal(t, want, string(text))
	text, err = jsonv1.Marshal(value)
	require.NoError(t, err)
	assert.Equal(t, want, string(text))

	var read, readByV1 T
	require.NoError(t, json.Unmarshal([]byte(want), &read))
	require.NoError(t, jsonv1.Unmarshal([]byte(want), &readByV1))
	assert.Equal(t, value, read)
	assert.Equal(t, value, readByV1)
}

func TestACampaignHasTheJSONOfTheAPI(t *testing.T) {
	campaign := model.Campaign{
		AsOf: noon, CreatedAt: noon, ID: "a", Codes: model.CodesPool, State: model.CampaignOpen, Stock: 9,
		Metadata: `{"b":1,"a":2}`, PerUserLimit: 2, ReservationTTL: 90 * time.Second, ValidFor: 48 * time.Hour,
		Wave: model.CurrentWave{Number: 1, OpensAt: noon, ClosesAt: noon},
	}
	const at = `"2030-03-01T12:00:00Z"`
	assertJSON(t, campaign, `{"as_of":`+at+`,"codes":"pool","created_at":`+at+`,"id":"a","issued":0,"locked":false,`+
		`"metadata":{"b":1,"a":2},"paused":false,"pending":0,"per_user_limit":2,"public":false,"redeemed":0,`+
		`"refused":{"busy":0,"closed":0,"limit_reached":0,"not_open":0,"paused":0,"sold_out":0},"remaining":0,`+
		`"reservation_ttl":"1m30s","reserved":0,"restocked":0,"revoked":0,"state":"open","stock":9,`+
		`"valid_for":"48h0m0s","waiting":0,"waitlisted":0,`+
		`"wave":{"closes_at":`+at+`,"number":1,"opens_at":`+at+`,"remaining":0,"stock":0,"taken":0}}`)
}

func TestEveryDurationIsTextInJSON(t *testing.T) {
	assertJSON(t, model.Backoff{Initial: time.Second, Max: time.Hour}, `{"initial":"1s","max":"1h0m0s"}`)
	assertJSON(t, model.Lock{
		Key: "k", TTL: time.Second,
		Holders: []model.Holder{{Mode: model.LockShared, Since: noon, TTL: 1500 * time.Millisecond}},
		Queue:   []model.Waiter{{Waited: time.Minute}},
	}, `{"held":false,"holders":[{"held_for":"0s","mode":"shared","owner":"","since":"2030-03-01T12:00:00Z",`+
		`"token":0,"ttl":"1.5s"}],"key":"k","queue":[{"owner":"","waited":"1m0s"}],"ttl":"1s","waiting":0}`)
	assert.Error(t, json.Unmarshal([]byte(`{"initial":"soon"}`), &model.Backoff{}))
}

func TestUnlimitedIsZeroInJSONAndStaysInTheValue(t *testing.T) {
	campaign := &model.Campaign{PerUserLimit: model.Unlimited}
	sequence := &model.Sequence{MaxAttempts: model.Unlimited}
	text, err := json.Marshal([]any{campaign, sequence})
	require.NoError(t, err)
	assert.Contains(t, string(text), `"per_user_limit":0,`)
	assert.Contains(t, string(text), `"max_attempts":0,`)
	assert.Equal(t, model.Unlimited, campaign.PerUserLimit)
	assert.Equal(t, model.Unlimited, sequence.MaxAttempts)
}
