package api_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/internal/schema"
)

// sampleValues has two values of each kind of setting, as the API writes them. No setting has the first by default.
var sampleValues = map[schema.SettingKind][2]string{
	schema.FlagSetting:     {`true`, `false`},
	schema.LimitSetting:    {`2`, `3`},
	schema.TimeSetting:     {`"2080-01-01T00:00:00Z"`, `"2081-01-01T00:00:00Z"`},
	schema.DurationSetting: {`"2s"`, `"3s"`},
	schema.TextSetting:     {`"one"`, `"two"`},
	schema.ObjectSetting:   {`{"n":1}`, `{"n":2}`},
}

type members map[string]jsontext.Value

func TestEverySettingIsStoredShownVersionedAndPartOfItsRequest(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	for _, setting := range schema.Settings {
		values, path := sampleValues[setting.Kind], " /v1/campaigns/"+setting.Name
		given := fmt.Sprintf("%q:%s", setting.Name, values[0])
		other := fmt.Sprintf("%q:%s", setting.Name, values[1])

		blank := as[members](s.do("PUT"+path, "{"+twoWaves+"}").is(201))
		s.do("PATCH"+path, "{"+given+"}", "Idempotency-Key: k").is(200)
		s.do("PATCH"+path, "{"+other+"}", "Idempotency-Key: k").refused(422, "key_reused")
		updated := as[members](s.do("GET"+path, "").is(200))
		assert.Equal(t, values[0], string(updated[setting.Name]), setting.Name)
		assert.NotEqual(t, blank["version"], updated["version"], setting.Name)
		if setting.UpdateOnly {
			continue
		}

		path += "-new"
		created := as[members](s.do("PUT"+path, "{"+given+","+twoWaves+"}").is(201))
		assert.Equal(t, values[0], string(created[setting.Name]), setting.Name)
		s.do("PUT"+path, "{"+given+","+twoWaves+"}").is(200)
		s.do("PUT"+path, "{"+other+","+twoWaves+"}").refused(409, "conflict")
	}
}

func TestTheConsoleHasEverySettingOfANewCampaign(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile("console/settings.js")
	require.NoError(t, err)
	for _, setting := range schema.Settings {
		if !setting.UpdateOnly {
			assert.Contains(t, string(source), "{ name: '"+setting.Name+"',")
		}
	}
}
