package integration

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/client/outbox"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func init() {
	roles["bot"] = func(a *actor) {
		box := must(outbox.Open(a.args[0]))
		for n := range must(strconv.Atoi(a.args[2])) {
			must(box.AddTicket("s", wire.TicketRequest{Payload: []byte(strconv.Itoa(n + 1))}, ""))
		}
		server := must(client.New(client.Config{Servers: a.args[1:2]}))
		check(box.Flush(a.ctx, server, func(r outbox.Report) { fmt.Println(r.Ticket.ID, r.Err) }))
	}
}

func TestAThousandOrdersInTheOutboxGiveAThousandTicketsInOrder(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	servers, clients := fleet(t, 1, redistest.StartDurable(t).URL())
	must(clients[0].CreateSequence(t.Context(), "s", wire.SequenceSpec{}))
	// It adds no forwarding header, which a server without keys would refuse.
	target := must(url.Parse(servers[0].URL))
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
	var replies atomic.Int64
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	proxy.ModifyResponse = func(*http.Response) error {
		if replies.Add(1)%25 == 0 {
			return http.ErrAbortHandler
		}
		return nil
	}
	lossy := httptest.NewServer(proxy)
	defer lossy.Close()

	file := filepath.Join(t.TempDir(), "outbox")
	bot := play(t, "", "bot", file, lossy.URL, "1000")
	bot.Await("T100 ")
	servers[0].Kill()
	bot.Await("outcome_unknown")
	bot.Kill()
	servers[0].Restart()
	bot = play(t, "", "bot", file, lossy.URL, "0")
	bot.Await("T600 ")
	bot.Kill()
	finish(t, play(t, "", "bot", file, lossy.URL, "0"))

	tickets := collect(t, clients[0].Tickets(t.Context(), "s", client.Filter{}))
	require.Len(t, tickets, 1000)
	for _, each := range tickets {
		require.Equal(t, each.ID, "T"+string(each.Payload))
	}
}

func TestTheOutboxSetsRefusalsAside(t *testing.T) {
	_, clients := fleet(t, 1, redistest.StartDurable(t).URL())
	c, file := clients[0], filepath.Join(t.TempDir(), "outbox")
	createCampaign(t, c, "a", 1)
	box := must(outbox.Open(file))
	defer func() { _ = box.Close() }()
	_, err := outbox.Open(file)
	require.ErrorContains(t, err, "another process")
	for _, user := range strings.Fields("first second first") {
		must(box.AddIssue(ask(user, "a"), "order of "+user))
	}
	require.NoError(t, box.Flush(t.Context(), c, nil))
	refused := must(box.Refused(0))
	require.Len(t, refused, 1)
	assert.Equal(t, "second sold_out", refused[0].Issue.User+" "+refused[0].Refusal.Code)

	must(c.TopUp(t.Context(), "a", 5))
	must(box.Retry(refused[0]))
	require.NoError(t, box.Flush(t.Context(), c, nil))
	assert.Empty(t, append(must(box.Refused(0)), must(box.Pending(0))...))
	assert.EqualValues(t, 2, must(c.Campaign(t.Context(), "a")).Issued)
}

func TestARunningOutboxDeliversWhatIsAdded(t *testing.T) {
	_, clients := fleet(t, 1, redistest.StartDurable(t).URL())
	createCampaign(t, clients[0], "a", 1)
	box := must(outbox.Open(filepath.Join(t.TempDir(), "outbox")))
	defer func() { _ = box.Close() }()
	ctx, stop := context.WithCancel(t.Context())
	reports, ended := make(chan outbox.Report), make(chan error)
	go func() { ended <- box.Run(ctx, clients[0], func(r outbox.Report) { reports <- r }) }()
	must(box.AddIssue(ask("first", "a"), ""))
	assert.EqualValues(t, 1, (<-reports).Grant.Coupons[0].Rank)
	must(box.AddIssue(ask("second", "a"), ""))
	require.ErrorIs(t, (<-reports).Err, client.ErrSoldOut)
	stop()
	require.ErrorIs(t, <-ended, context.Canceled)
	require.NoError(t, box.Dismiss(must(box.Refused(0))[0]))
	assert.Empty(t, must(box.Refused(0)))
}
