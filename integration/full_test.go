package integration

import (
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// fillTo sets maxmemory so that a percentage of it is in use. Some ballast keeps buffers from moving that much.
func fillTo(node *redistest.Server, percent int) {
	node.Do("config", "set", "maxmemory", 0)
	node.Do("setrange", "ballast", 20<<20, "x")
	used := must(strconv.Atoi(node.Info("Memory", "used_memory")))
	node.Do("config", "set", "maxmemory", used*100/percent)
}

func TestDoctorSaysThatRedisIsFullAndWarnsBefore(t *testing.T) {
	t.Parallel()
	node := redistest.StartDurable(t, "--appendonly", "yes", "--appendfsync", "always")
	for _, stage := range []struct {
		percent, status int
		finding         string
	}{{70, 0, `ok +memory`}, {90, 1, `WARNING +memory +it is nearly full`}, {105, 1, `WARNING +memory +it is full`}} {
		fillTo(node, stage.percent)
		output, status := apitest.Run(t, nil, "doctor", "--redis", node.URL())
		assert.Equal(t, stage.status, status, output)
		assert.Regexp(t, stage.finding, output)
	}
}

func TestAServerSaysThatRedisIsFullAndWarnsBefore(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	node := redistest.StartDurable(t, "--appendonly", "yes", "--appendfsync", "always")
	server := apitest.Serve(t, nil, "--redis", node.URL())
	awaitMetrics := func(nearlyFull, full string) {
		redistest.Eventually(t, "the metrics", func() bool {
			response, err := apitest.HTTPClient(t).Get(server.URL + "/metrics")
			require.NoError(t, err)
			defer func() { _ = response.Body.Close() }()
			text := string(must(io.ReadAll(response.Body)))
			time.Sleep(50 * time.Millisecond) // between scrapes
			return strings.Contains(text, `firstcome_alarms{name="redis_nearly_full"} `+nearlyFull) &&
				strings.Contains(text, `firstcome_alarms{name="redis_full"} `+full)
		})
	}
	fillTo(node, 90)
	server.Await("it is nearly full") // with nobody asking
	awaitMetrics("1", "0")
	c := clientOf(t, server)
	earlier := must(c.Alarms(t.Context())).Items[0].Message
	node.Do("config", "set", "maxmemory", must(strconv.Atoi(node.Info("Memory", "maxmemory")))/100*97)
	redistest.Eventually(t, "another check", func() bool {
		time.Sleep(50 * time.Millisecond) // between requests
		return must(c.Alarms(t.Context())).Items[0].Message != earlier
	})

	node.Do("config", "set", "maxmemory", 1<<20)
	awaitMetrics("0", "1")
	server.Await("it is full")
	alarms := must(c.Alarms(t.Context())).Items
	require.Len(t, alarms, 1)
	assert.True(t, alarms[0].Critical)
	assert.Contains(t, alarms[0].Message, "Raise maxmemory")

	node.Do("config", "set", "maxmemory", 0)
	awaitMetrics("0", "0")
	assert.Equal(t, 1, strings.Count(server.Output(), "it is nearly full"), "an alarm is logged once")
	redistest.Eventually(t, "both alarms to end", func() bool {
		return strings.Count(server.Output(), "has ended") == 2
	})
}

func TestTheConsoleSaysThatRedisIsFullAndWarnsBefore(t *testing.T) {
	c := openConsole(t)
	createCampaign(t, c.admin, "spring", 100)
	c.signIn("helpdesk")
	c.awaitText("#status", "Live")
	fillTo(c.redis, 90)
	c.awaitText("#alarms", "it is nearly full")
	c.look("nearly-full")

	c.redis.Do("config", "set", "maxmemory", 16<<20)
	c.awaitText("#alarms .critical", "it is full")
	c.awaitText("#status", "Needs attention")
	c.look("full")

	c.redis.Do("config", "set", "maxmemory", 0)
	c.awaitText("#status", "Live")
	assert.Empty(t, c.texts("#alarms p"))
}
