package integration

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/internal/testkit/fixture"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// The release of format 1 made no backups. These two hold scopes of both formats.

func TestAFixturesBackupOfKeysIsRestoredWhole(t *testing.T) {
	server := redistest.StartDurable(t)
	tool(t, 0, "restore", "testdata/format2/keys.zip", "--redis", server.URL())
	assert.Contains(t, tool(t, 0, "accept-loss", "--all", "--redis", server.URL()), "restored from a backup")
	useFixture(t, fixture.Format2, server.URL())
}

func TestAFixturesBackupOfAPrivateRedisIsRestoredWhole(t *testing.T) {
	server := redistest.StartDurable(t)
	major, _, _ := strings.Cut(server.Info("Server", "redis_version"), ".")
	if must(strconv.Atoi(major)) < 7 {
		t.Skip("the backup holds the files of Redis 7.0")
	}
	tool(t, 0, "restore", "testdata/format2/private.zip", "--redis", server.URL())
	assert.Contains(t, tool(t, 0, "accept-loss", "--all", "--redis", server.URL()), "restored from a backup")
	useFixture(t, fixture.Format2, server.URL())
}
