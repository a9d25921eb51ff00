package api_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

const (
	largeBytes  = 250_000
	postTicket  = "POST /v1/sequences/s/tickets"
	heldBodies  = `budget_bytes{budget="body",listener="public"}`
	heldReplies = `budget_bytes{budget="reply",listener="public"}`
)

func newShop(t *testing.T, limits api.Limits) *site {
	s := newSite(t, api.Config{Limits: limits})
	s.do("PUT /v1/campaigns/a", `{"stock":99}`).is(201)
	s.do("PUT /v1/sequences/s", "").is(201)
	return s
}

func ticketOf(size int) string { return fmt.Sprintf(`{"payload":"%s"}`, strings.Repeat("x", size)) }

func head(line string, length int) string {
	return fmt.Sprintf("%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n", line, length)
}

func withLength(line, body string) string { return head(line, len(body)) + body }

func inChunks(line, body string) string {
	const layout = "%s HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n"
	return fmt.Sprintf(layout, line, len(body), body)
}

// open sends some text on a new connection, and reads nothing.
func (s *site) open(text string) net.Conn {
	s.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	_, err = io.WriteString(conn, text)
	require.NoError(s.t, err)
	return conn
}

func (s *site) answerOn(conn net.Conn) answer {
	s.t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(s.t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return answer{s.t, response.StatusCode, response.Header, string(text)}
}

// metric returns 0 for a series that has yet to appear.
func (s *site) metric(series string) int {
	pattern := regexp.MustCompile(regexp.QuoteMeta("firstcome_"+series) + ` (\S+)`)
	found := pattern.FindStringSubmatch(s.admin().do("GET /metrics", "").text)
	if found == nil {
		return 0
	}
	value, err := strconv.ParseFloat(found[1], 64)
	require.NoError(s.t, err)
	return int(value)
}

func (s *site) awaitValue(series string, value int) {
	s.t.Helper()
	redistest.Eventually(s.t, series, func() bool { return s.metric(series) == value })
}

func TestBodiesPastTheBudgetAreRefusedWhileRedisStalls(t *testing.T) {
	for name, frame := range map[string]func(line, body string) string{"length": withLength, "chunks": inChunks} {
		t.Run(name, func(t *testing.T) {
			const fit = 3
			s := newShop(t, api.Limits{BodyBudgetMiB: 1})
			body := ticketOf(largeBytes)
			s.redis.Signal(syscall.SIGSTOP)
			var held []net.Conn
			for range 2 * fit {
				held = append(held, s.open(frame(postTicket, body)))
			}
			answers := make(chan answer, len(held))
			for _, conn := range held {
				go func() { answers <- s.answerOn(conn) }()
			}
			for range fit {
				refusal := <-answers
				refusal.refused(503, "overloaded")
				assert.NotEmpty(t, refusal.header.Get("Retry-After"))
			}
			s.redis.Signal(syscall.SIGCONT)
			var created int64
			for range fit {
				if (<-answers).status == 201 {
					created++
				}
			}
			s.awaitIdle()
			assert.Positive(t, created)
			assert.Equal(t, created, as[wire.Sequence](s.do("GET /v1/sequences/s", "")).Counts.Waiting)
			s.answerOn(s.open(frame(postTicket, body))).is(201)
		})
	}
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// No budget counts a request that has ended, so nothing else may keep its body.
func TestTheBodiesOfClientsThatHangUpAreFreedWhileRedisStalls(t *testing.T) {
	const clients = 100
	s := newShop(t, api.Limits{})
	request := withLength(postTicket, ticketOf(largeBytes))
	before := liveHeap()
	s.redis.Signal(syscall.SIGSTOP)
	defer s.redis.Signal(syscall.SIGCONT)
	for range clients {
		conn := s.open(request)
		require.NoError(t, conn.(*net.TCPConn).CloseWrite())
		s.answerOn(conn).is(503)
	}
	assert.Less(t, liveHeap()-before, clients*largeBytes/4)
}

func TestLargeBodiesCrowdOutNeitherSmallOnesNorResults(t *testing.T) {
	s := newShop(t, api.Limits{BodyBudgetMiB: 1})
	s.do(postTicket, "").is(201)
	claim := as[wire.Claim](s.do("POST /v1/sequences/s/claims", `{"ttl":"1m"}`).is(200))
	unfinished := func(line string, size int) net.Conn {
		before := s.metric(heldBodies)
		conn := s.open(head(line, size+1) + strings.Repeat(" ", size))
		s.awaitValue(heldBodies, before+size)
		return conn
	}
	var senders []net.Conn
	for range 3 {
		senders = append(senders, unfinished(postTicket, 256<<10))
	}
	s.do(postTicket, ticketOf(largeBytes)).refused(503, "overloaded")
	s.do(postTicket, ticketOf(50_000)).is(201)
	complete := "POST /v1/sequences/s/tickets/" + claim.Ticket.ID + "/complete"
	s.do(complete, fmt.Sprintf(`{"claim":%q,"result":"%s"}`, claim.Claim, strings.Repeat("x", largeBytes))).is(200)

	senders = append(senders, unfinished(complete, 256<<10))
	s.do(postTicket, ticketOf(50_000)).refused(503, "overloaded")
	s.win("u", "a")
	s.answerOn(s.open(inChunks("POST /v1/coupons?campaign=a", `{"user":"v"}`))).is(201)
	for _, conn := range senders {
		require.NoError(t, conn.Close())
	}
	s.awaitIdle()
}

func TestShoppersCannotTakeTheRoomThatIsKeptForResults(t *testing.T) {
	const shopperBytes = 16<<10 - 1
	config := secured()
	config.Limits.BodyBudgetMiB = 1
	s := newSite(t, config)
	s.do("PUT /v1/sequences/s", "", asService).is(201)
	s.do(postTicket, "", asService).is(201)
	claim := as[wire.Claim](s.do("POST /v1/sequences/s/claims", `{"ttl":"1m"}`, asService).is(200))
	const layout = "POST /v1/coupons HTTP/1.1\r\nHost: localhost\r\n%s\r\nContent-Length: %d\r\n\r\n%s"
	spaces := strings.Repeat(" ", shopperBytes)
	const fitting = 3 << 18 / shopperBytes
	for user := range fitting {
		s.open(fmt.Sprintf(layout, asShopper(strconv.Itoa(user)), shopperBytes+1, spaces))
	}
	s.awaitValue(heldBodies, fitting*shopperBytes)

	s.do("POST /v1/coupons", spaces, asShopper("late")).refused(503, "overloaded")
	result := fmt.Sprintf(`{"claim":%q,"result":"%s"}`, claim.Claim, strings.Repeat("x", largeBytes))
	s.do("POST /v1/sequences/s/tickets/"+claim.Ticket.ID+"/complete", result, asService).is(200)
}

func TestASlowSenderHoldsOnlyWhatItHasSent(t *testing.T) {
	const senders, sent = 20, 10_000
	s := newShop(t, api.Limits{BodyBudgetMiB: 1, MaxInflight: 1})
	for range senders {
		s.open(head(postTicket, 500_000) + strings.Repeat(" ", sent))
	}
	s.awaitValue(heldBodies, senders*sent)
	s.do(postTicket, ticketOf(largeBytes)).is(201)
	s.win("u", "a")
}

// neglect sends a request over and over on one connection, and reads nothing.
// The replies come to more than the kernel will hold, so the server is soon left with one.
func (s *site) neglect(line string) net.Conn {
	return s.open(strings.Repeat(withLength(line, ""), 64))
}

// awaitStuck waits until replies of so many bytes stay unwritten, and no request is at work.
func (s *site) awaitStuck(bytes int) {
	s.t.Helper()
	steady := 0
	redistest.Eventually(s.t, "the replies to stick", func() bool {
		steady++
		if s.metric(heldReplies) != bytes || s.metric(`inflight{class="work",listener="public"}`) > 0 {
			steady = 0
		}
		return steady == 10
	})
}

func TestClientsThatDoNotReadHoldNoWorkSlot(t *testing.T) {
	const slots = 16
	s := newShop(t, api.Limits{MaxInflight: slots})
	for range 4 {
		s.do(postTicket, ticketOf(largeBytes)).is(201)
	}
	page := len(s.do("GET /v1/sequences/s/tickets", "").is(200).text) - 1
	var readers []net.Conn
	for range slots {
		readers = append(readers, s.neglect("GET /v1/sequences/s/tickets"))
	}
	s.awaitStuck(slots * page)
	s.win("u", "a")
	assert.Len(t, as[wire.TicketPage](s.answerOn(readers[0]).is(200)).Items, 4)
	for _, conn := range readers {
		require.NoError(t, conn.Close())
	}
	s.awaitIdle()
}

func TestUnreadRepliesAreBoundedAndLeaveRoomForWrites(t *testing.T) {
	const getTicket = "GET /v1/sequences/s/tickets/"
	s := newShop(t, api.Limits{ReplyBudgetMiB: 1})
	id := as[wire.Ticket](s.do(postTicket, ticketOf(largeBytes)).is(201)).ID
	size := len(s.do(getTicket+id, "").is(200).text) - 1
	var readers []net.Conn
	for n := range 3 {
		readers = append(readers, s.neglect(getTicket+id))
		s.awaitStuck((n + 1) * size)
	}
	refusal := s.do(getTicket+id, "")
	refusal.refused(503, "overloaded")
	assert.NotEmpty(t, refusal.header.Get("Retry-After"))
	second := as[wire.Ticket](s.do(postTicket, ticketOf(largeBytes)).is(201)).ID

	// Each repeat of this write has the whole ticket for its reply.
	cancel := "POST /v1/sequences/s/tickets/" + second + "/cancel"
	cancelled := len(s.do(cancel, "").is(200).text) - 1
	readers = append(readers, s.neglect(cancel))
	s.awaitStuck(3*size + cancelled)
	s.do(postTicket, ticketOf(largeBytes), "Idempotency-Key: k").refused(503, "outcome_unknown")
	s.win("u", "a")
	for _, conn := range readers {
		require.NoError(t, conn.Close())
	}
	s.awaitIdle()
	assert.True(t, s.do(postTicket, ticketOf(largeBytes), "Idempotency-Key: k").is(201).replayed())
}

func TestShoppersCannotTakeTheRoomThatIsKeptForTheRepliesToWrites(t *testing.T) {
	const getTicket, getPage = "GET /v1/sequences/s/tickets/T1", "GET /v1/campaigns?limit=150"
	config := secured()
	config.Limits.ReplyBudgetMiB = 1
	s := newSite(t, config)
	for n := range 150 {
		s.do(fmt.Sprint("PUT /v1/campaigns/c", n), `{"stock":9,"public":true}`, asAdmin).is(201)
	}
	s.do("PUT /v1/sequences/s", "", asService).is(201)
	s.do(postTicket, ticketOf(largeBytes), asService).is(201)
	s.do(getPage, "", asShopper("u")).is(200)
	size := len(s.do(getTicket, "", asService).is(200).text) - 1
	for n := range 3 {
		s.open(strings.Repeat(getTicket+" HTTP/1.1\r\nHost: localhost\r\n"+asService+"\r\n\r\n", 64))
		s.awaitStuck((n + 1) * size)
	}

	s.do(getPage, "", asShopper("u")).refused(503, "overloaded")
	s.do("GET /v1/campaigns/c1", "", asShopper("u")).is(200)
	s.do(getPage, "", asService).is(200)
	s.do("POST /v1/sequences/s/claims", `{"ttl":"1m"}`, asService).is(200)
}
