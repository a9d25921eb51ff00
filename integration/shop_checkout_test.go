package integration

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
)

var checkoutAnnouncement = regexp.MustCompile(`The checkout sells campaign (\S+)\n`)

// visitCheckout starts a shop whose checkout has one unit, which no slow machine can hold for too long.
func visitCheckout(t *testing.T) *shopVisit {
	v := visitShopOnRedis(t, "--checkout-stock", "1")
	v.campaign = checkoutAnnouncement.FindStringSubmatch(v.process.Output())[1]
	v.update(coupon.CampaignUpdate{ReservationTTL: new(50 * time.Minute)})
	return v
}

// anotherShopper opens the same shop in a browser with its own cookies.
func (v *shopVisit) anotherShopper() *shopVisit {
	other := *v
	other.browser = newBrowser(v.t)
	other.open()
	return &other
}

func (v *shopVisit) choose(button string) {
	v.t.Helper()
	v.await(fmt.Sprintf(`(b => !b.hidden && b.ariaDisabled === "false")(document.querySelector(%q))`, button))
	v.press(button)
}

func (v *shopVisit) awaitPlace(place string) {
	v.t.Helper()
	v.awaitText("#checkout-label", "Your place")
	v.await(fmt.Sprintf(`document.querySelector("#checkout-figure").innerText === %q`, place))
}

func (v *shopVisit) reservations(state coupon.ReservationState) []coupon.Reservation {
	query := coupon.ReservationsQuery{Campaign: v.campaign, State: state}
	return must(v.issuer.Reservations(v.t.Context(), query)).Items
}

// postPayment calls the backend with the visitor's cookie, and returns the status.
func (v *shopVisit) postPayment(id string, shouldFail bool) int {
	script := fmt.Sprintf(`{
		const request = new XMLHttpRequest();
		request.open("POST", "/reservations/%s/payment?fail=%t", false);
		request.send();
		request.status;
	}`, id, shouldFail)
	return must(chromedp.Run(v.ctx, chromedp.Evaluate[int](script)))
}

func TestShopOffersTheUnitOfAFailedPaymentToTheNextShopper(t *testing.T) {
	first := visitCheckout(t)
	first.awaitText("#checkout-name", "Tasting pass")
	first.shoot("checkout-start", 375, 700)
	first.do(chromedp.Evaluate[chromedp.Void](`faults = ["lose reply"]`))
	first.choose("#reserve")
	first.awaitText("#checkout-state", "Reserved for you")
	keys := first.sentKeys()
	require.Len(t, keys, 2)
	assert.Equal(t, keys[0], keys[1])
	first.do(chromedp.Reload())
	first.awaitText("#checkout-label", "Time left to pay")
	assert.True(t, first.holds(`/^[45]\d:\d\d$/.test(document.querySelector("#checkout-figure").innerText)`),
		"the time left must follow the server's clock")
	first.shoot("checkout-held", 375, 700)

	second := first.anotherShopper()
	second.awaitText("#reserve", "Join the waiting list")
	second.choose("#reserve")
	second.awaitPlace("1")
	assert.True(t, second.holds(`document.querySelector("#pay").ariaDisabled === "true"`))
	second.shoot("checkout-waiting", 320, 700)

	held := first.reservations(coupon.ReservationHeld)[0]
	waiting := first.reservations(coupon.ReservationWaiting)[0]
	assert.Equal(t, 404, second.postPayment(held.ID, false), "paying for another's reservation")
	assert.Equal(t, 404, second.postPayment(held.ID, true), "failing another's payment")
	assert.Equal(t, 404, second.postPayment("NOSUCH", false))
	assert.Equal(t, 409, second.postPayment(waiting.ID, false), "paying from the list")
	require.Equal(t, []coupon.Reservation{held}, first.reservations(coupon.ReservationHeld))
	require.Empty(t, first.issued())

	first.choose("#fail")
	first.awaitText("#checkout-message", "The payment failed")
	first.awaitText("#checkout-state", "cancelled")
	first.shoot("checkout-failed", 375, 700)
	second.awaitText("#checkout-state", "Reserved for you")
	second.choose("#pay")
	second.awaitText("#checkout-state", "Paid")
	assert.Equal(t, 200, second.postPayment(waiting.ID, false), "paying again")
	coupons := second.issued()
	require.Len(t, coupons, 1)
	assert.Equal(t, waiting.User, coupons[0].User)
	second.awaitText("#coupons .code", coupons[0].Code)
	second.shoot("checkout-paid", 1280, 720)
}

func TestShopFollowsAReservationUpTheListAndToItsEnd(t *testing.T) {
	v := visitCheckout(t)
	var ahead []coupon.ReleaseReservationRequest
	for _, user := range []string{"holder", "head"} {
		request := coupon.ReserveRequest{User: user, Campaigns: []string{v.campaign}, Waitlist: true}
		result := must(v.issuer.Reserve(t.Context(), request))
		ahead = append(ahead, coupon.ReleaseReservationRequest{ID: result.Reservation.ID})
	}
	v.choose("#reserve")
	v.awaitPlace("2")
	v.do(chromedp.Reload())
	v.awaitPlace("2")
	check(v.issuer.ReleaseReservation(t.Context(), ahead[1]))
	v.awaitPlace("1")
	v.choose("#cancel")
	v.awaitText("#checkout-state", "You have left the waiting list")

	check(v.issuer.ReleaseReservation(t.Context(), ahead[0]))
	v.choose("#reserve")
	v.awaitText("#checkout-state", "Reserved for you")
	v.choose("#cancel")
	v.awaitText("#checkout-state", "cancelled")
	v.await(`document.querySelector("#reserve").ariaDisabled === "false"`)
	assert.True(t, v.holds(`document.querySelector("#checkout-message").innerText === ""`), "a 204 is a success")

	const hostile = `<img src=x onerror="window.owned=1">`
	v.update(coupon.CampaignUpdate{Name: new(hostile), ReservationTTL: new(time.Second)})
	v.choose("#reserve")
	v.awaitText("#checkout-state", "has expired")
	v.awaitText("#checkout-name", hostile)
	assert.True(t, v.holds(`!window.owned && !document.querySelector("img")`))
	v.shoot("checkout-expired", 320, 700)
	assert.Equal(t, 409, v.postPayment(v.reservations(coupon.ReservationExpired)[0].ID, false))
	assert.Empty(t, v.issued())
}
