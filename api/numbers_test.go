package api_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
)

func TestAWholeNumberMayBeWrittenAsAFloat(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	for n, stock := range []string{"1200.0", "1200.000", "1.2e3", "1.2E+3"} {
		created := s.do(fmt.Sprint("PUT /v1/campaigns/c", n), `{"per_user_limit":2.0,"stock":`+stock+`}`).is(201)
		assert.EqualValues(t, 1200, as[wire.Campaign](created).Stock)
		assert.EqualValues(t, 2, as[wire.Campaign](created).PerUserLimit)
	}
	const wave = `{"waves":[{"opens_at":"2130-01-01T00:00:00Z","closes_at":"2130-01-02T00:00:00Z","stock":7.0}]}`
	assert.EqualValues(t, 7, as[wire.Campaign](s.do("PUT /v1/campaigns/w", wave).is(201)).Stock)
	for _, stock := range []string{"1200.5", "1.00000000000000000001", "1e19", "1e999999999", "1e-999999999", `"12"`} {
		problem := s.do("PUT /v1/campaigns/x", `{"stock":`+stock+`}`).refused(400, "invalid")
		assert.Equal(t, "stock has a value that is not a whole number in range", problem.Detail)
	}
}
