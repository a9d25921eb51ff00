package bench

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

func reserveAs(issuer *coupon.Issuer, campaign string, n int64, ttl time.Duration) (coupon.Reservation, error) {
	result, err := issuer.Reserve(background, coupon.ReserveRequest{
		User: uuidOf(n), Campaigns: []string{campaign}, IdempotencyKey: numbered("key-", n), TTL: ttl, Waitlist: true,
	})
	return result.Reservation, err
}

// newList makes a sold-out campaign, and returns the ids on its list.
func newList(b *testing.B, issuer *coupon.Issuer, campaign string, length int64) []string {
	_, _, err := issuer.CreateCampaign(background, campaign, coupon.CampaignSpec{})
	require.NoError(b, err)
	ids := make([]string, length)
	repeat(b, callers, length, func(_ int, n int64) error {
		r, err := reserveAs(issuer, campaign, n, 0)
		if err == nil {
			ids[r.Position-1] = r.ID
		}
		return err
	})
	return ids
}

func checkoutRival(b *testing.B, server *redistest.Server, st *store.Store, crowd int) rival {
	return rival{"reserving and confirming", func() float64 {
		issuer := newDrop(b, server, st, coupon.CampaignSpec{Stock: plenty})
		rate, count := saturate(b, crowd, func(_ int, n int64) error {
			r, err := reserveAs(issuer, drop[0], n, 0)
			if err == nil {
				_, err = issuer.Confirm(background, coupon.ConfirmRequest{ID: r.ID})
			}
			return err
		})
		audited(b, issuer, count)
		return rate
	}}
}

func BenchmarkReservationRate(b *testing.B) {
	server := redistest.Start(b)
	for distance, crowd := range map[time.Duration]int{0: callers, time.Millisecond: manyCallers} {
		st := redistest.Open(b, urlAt(b, server, distance), store.Config{})
		beside := rival{"issuing, beside a list of 100,000 on another campaign", func() float64 {
			issuer := newDrop(b, server, st, coupon.CampaignSpec{Stock: plenty})
			newList(b, issuer, "listed", 100_000)
			rate, _ := saturate(b, crowd, issueTo(issuer))
			return rate
		}}
		rates := race(fmt.Sprint(crowd, " callers, with Redis ", distance, " away"),
			issueRival(b, "issuing", server, st, crowd), beside, checkoutRival(b, server, st, crowd))
		atLeast("issuing beside a list", rates[1], 0.95)
		atLeast("reserving and confirming", rates[2], 0.3)
	}
}

// longList is a waiting list on a Redis of its own.
type longList struct {
	issuer *coupon.Issuer
	ids    []string
	joined int64
}

// listOperations are each done once by a lone caller. Joining and offering keep the list near its length.
var listOperations = []struct {
	name string
	do   func(list *longList, n int64) error
}{
	{"joining", func(list *longList, _ int64) error {
		list.joined++
		_, err := reserveAs(list.issuer, drop[0], list.joined, 0)
		return err
	}},
	{"a position", func(list *longList, n int64) error {
		id := list.ids[n*7919%int64(len(list.ids))]
		r, err := list.issuer.Reservation(background, coupon.ReservationLookup{ID: id})
		if err == nil && r.Position == 0 {
			return errors.New("it has no position")
		}
		return err
	}},
	{"an offer", func(list *longList, _ int64) error {
		result, err := list.issuer.TopUp(background, coupon.TopUpRequest{Campaign: drop[0], Add: 1})
		if err == nil && result.Campaign.Remaining != 0 {
			return errors.New("no offer was made")
		}
		return err
	}},
}

func BenchmarkReservationList(b *testing.B) {
	var lists []*longList
	for _, length := range []int64{10_000, 1_000_000} {
		server := redistest.Start(b)
		issuer, err := coupon.New(server.Store(), coupon.Config{})
		require.NoError(b, err)
		empty := usedMemory(b, server)
		lists = append(lists, &longList{issuer, newList(b, issuer, drop[0], length), length})
		if length == 1_000_000 {
			fmt.Println("\nA waiting list of a million, with UUIDs, keys and events")
			atMost("bytes an entry", (usedMemory(b, server)-empty)/float64(length), 400)
		}
	}
	for _, operation := range listOperations {
		on := func(name string, list *longList) rival {
			return rival{name, func() float64 {
				return repeat(b, 1, 300, func(_ int, n int64) error { return operation.do(list, n) })
			}}
		}
		rates := race(operation.name, on("ten thousand on the list", lists[0]), on("a million", lists[1]))
		atMost("its cost with a million", 1/rates[1], 1.5)
	}
}

// Each lapse is in a namespace of its own, which no server has heard of before.
func BenchmarkReservationOffer(b *testing.B) {
	server := redistest.Start(b)
	serve(b, nil, "--redis", server.URL())
	st := server.Store()
	var delays []time.Duration
	for n, ttl := range slices.Repeat([]time.Duration{100 * time.Millisecond, time.Second}, 8) {
		issuer, err := coupon.New(st, coupon.Config{Namespace: numbered("n", int64(n))})
		require.NoError(b, err)
		_, _, err = issuer.CreateCampaign(background, drop[0], coupon.CampaignSpec{Stock: 1})
		require.NoError(b, err)
		held, err := reserveAs(issuer, drop[0], 1, ttl)
		require.NoError(b, err)
		_, err = reserveAs(issuer, drop[0], 2, 0)
		require.NoError(b, err)
		// Waiting for events settles nothing, so this is the server's doing.
		var events []coupon.Event
		for after := 3; len(events) == 0 || events[0].Type != coupon.EventReservationOffered; after++ {
			events, err = issuer.Events(background, coupon.EventQuery{After: strconv.Itoa(after), Wait: time.Minute})
			require.NoError(b, err)
			require.NotEmpty(b, events)
		}
		delays = append(delays, events[0].At.Sub(held.ExpiresAt))
	}
	fmt.Printf("\nFrom a lapse to its offer, with nobody calling: a median of %v\n", median(delays))
	atMost("seconds at the longest", slices.Max(delays).Seconds(), 1)
}
