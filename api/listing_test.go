package api_test

import (
	"fmt"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/coupon"
)

// withSecrets returns a site that has private campaigns, whose ids start with "secret", and some public ones.
func withSecrets(t *testing.T, private int, public ...string) *site {
	t.Parallel()
	config := secured()
	config.Limits.UserRate = api.Unlimited
	s := newSite(t, config)
	st := s.redis.Store()
	issuer, err := coupon.New(st, coupon.Config{})
	require.NoError(t, err)
	var group sync.WaitGroup
	create := func(id string, spec coupon.CampaignSpec) {
		group.Go(func() {
			_, _, err := issuer.CreateCampaign(t.Context(), id, spec)
			assert.NoError(t, err)
		})
	}
	for n := range private {
		create(fmt.Sprintf("secret-%04d", n), coupon.CampaignSpec{Stock: 1})
	}
	for _, id := range public {
		create(id, coupon.CampaignSpec{Stock: 1, Public: true})
	}
	group.Wait()
	require.NoError(t, st.Close())
	return s
}

func (s *site) shopperPage(cursor string, limit int) wire.CampaignPage {
	s.t.Helper()
	line := fmt.Sprintf("GET /v1/campaigns?limit=%d&cursor=%s", limit, url.QueryEscape(cursor))
	page := s.do(line, "", asShopper("u")).is(200)
	if !strings.Contains(cursor, "secret") {
		require.NotContains(s.t, page.text, "secret")
	}
	return as[wire.CampaignPage](page)
}

func (s *site) shopperList(cursor string, limit int) (ids []string) {
	s.t.Helper()
	for range 20 {
		page := s.shopperPage(cursor, limit)
		require.LessOrEqual(s.t, len(page.Items), limit)
		for _, c := range page.Items {
			ids = append(ids, c.ID)
		}
		if page.Next == "" {
			return ids
		}
		cursor = page.Next
	}
	s.t.Fatal("the list does not end")
	return nil
}

func TestAShoppersPageAmongPrivateCampaignsReadsOnlyWhatItShows(t *testing.T) {
	s := withSecrets(t, 5000, "z")
	// A server's background work runs scripts too, at any moment. A mounted API does none.
	s.stop()
	server, err := api.New(s.redis.Store(), secured())
	require.NoError(t, err)
	mounted := httptest.NewServer(server)
	defer mounted.Close()
	s.url = mounted.URL

	var page wire.CampaignPage
	work := s.redis.WorkOf(func() { page = s.shopperPage("", 1) })
	require.Len(t, page.Items, 1)
	assert.Empty(t, page.Next)
	assert.EqualValues(t, 1, work.Scripts)
	assert.Less(t, work.MostFields, 5)
}

func TestAShopperPagesPastAnyNumberOfPrivateCampaigns(t *testing.T) {
	long := "b" + strings.Repeat("x", 127)
	public := []string{"a", "a  !1", "a 2", long, "y", "z"}
	s := withSecrets(t, 1000, public...)
	for _, limit := range []int{1, 2, 1000} {
		assert.Equal(t, public, s.shopperList("", limit))
	}

	// A made-up cursor must not show how it sorts among the private ids.
	for _, cursor := range []string{"c", "secret-0100"} {
		assert.Equal(t, "y", s.shopperPage(cursor, 1).Next)
	}

	s.do("DELETE /v1/campaigns/"+long, "", asAdmin).is(204)
	assert.Equal(t, []string{"y", "z"}, s.shopperList(long, 1))
}

func TestAShoppersListFollowsEveryChangeOfWhatIsPublic(t *testing.T) {
	s := withSecrets(t, 0, "a", "b", "c")
	s.do("PUT /v1/campaigns/d", `{"stock":1}`, asAdmin).is(201)
	s.do("PATCH /v1/campaigns/d", `{"public":true}`, asAdmin).is(200)
	s.do("PATCH /v1/campaigns/a", `{"public":false}`, asAdmin).is(200)
	s.do("DELETE /v1/campaigns/b", "", asAdmin).is(204)
	s.do("PUT /v1/campaigns/b", `{"stock":1}`, asAdmin).is(201)

	page := s.shopperPage("", 1)
	assert.Equal(t, "c", page.Next, "a cursor names no private campaign")
	assert.Equal(t, []string{"c", "d"}, s.shopperList("", 1))
}
