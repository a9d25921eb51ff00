package integration

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// pageAfter asks a server for the one item that follows a cursor.
func pageAfter[T any](t *testing.T, listURL, cursor string) (page T) {
	t.Helper()
	address := listURL + "&limit=1&cursor=" + url.QueryEscape(cursor)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	response, err := apitest.HTTPClient(t).Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	require.Equal(t, http.StatusOK, response.StatusCode)
	require.NoError(t, json.UnmarshalRead(response.Body, &page))
	return page
}

func TestListsAndTheirCursorsWorkAcrossTheReleaseAndThisBuild(t *testing.T) {
	redistest.SkipIfShort(t)
	ctx, server := t.Context(), redistest.Start(t)
	served := apitest.ServeRelease(t, nil, "--redis", server.URL())
	release := clientOf(t, served)
	issuer := must(coupon.New(server.Store(), coupon.Config{}))
	inParallel(8000, 128, func(n int) {
		_, _, err := issuer.CreateCampaign(ctx, fmt.Sprintf("m%04d", n), coupon.CampaignSpec{Stock: 9})
		assert.NoError(t, err)
	})
	for _, id := range []string{"a", "z"} {
		createCampaign(t, release, id, 1)
		must(release.UpdateCampaign(ctx, id, wire.CampaignUpdate{Public: new(true)}))
	}

	first := must(issuer.PublicCampaigns(ctx, coupon.CampaignQuery{}))
	require.Len(t, first.Items, 1)
	empty := must(issuer.PublicCampaigns(ctx, coupon.CampaignQuery{Cursor: first.Next}))
	require.Empty(t, empty.Items)
	last := must(issuer.PublicCampaigns(ctx, coupon.CampaignQuery{Cursor: empty.Next}))
	require.Len(t, last.Items, 1)
	assert.Equal(t, []string{"a", "z"}, []string{first.Items[0].ID, last.Items[0].ID})
	campaigns := pageAfter[wire.CampaignPage](t, served.URL+"/v1/campaigns?namespace=default", empty.Next)
	assert.Equal(t, "m0000", campaigns.Items[0].ID, "the release goes on from the last campaign shown")

	inParallel(200, 16, func(n int) {
		_, err := issuer.Issue(ctx, coupon.Request{User: "u", Campaigns: []string{fmt.Sprintf("m%04d", n)}})
		assert.NoError(t, err)
	})
	owned := collect(t, release.UserCoupons(ctx, "u"))
	require.Len(t, owned, 200)
	// The first script ends with the 128th campaign, so this cursor is one that points past a campaign.
	page := must(issuer.UserCoupons(ctx, coupon.UserQuery{User: "u", Limit: 128}))
	coupons := pageAfter[wire.CouponPage](t, served.URL+"/v1/coupons?user=u", page.Next)
	assert.Equal(t, owned[128:129], coupons.Items)
}
