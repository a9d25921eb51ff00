package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestImportingThePackageLeavesGinsModeAlone(t *testing.T) {
	assert.NotEqual(t, gin.ReleaseMode, modeOnImport)
}

func (s *site) awaitReadiness(status int) {
	s.t.Helper()
	redistest.Eventually(s.t, http.StatusText(status), func() bool { return s.do("GET /readyz", "").status == status })
	s.do("HEAD /readyz", "").is(status)
	s.do("HEAD /healthz", "").is(200)
}

func TestAServerThatCannotWriteIsAliveButNotReady(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	s.awaitReadiness(200)
	s.redis.Do("config", "set", "min-replicas-to-write", "1")
	s.awaitReadiness(503)
	s.redis.Do("config", "set", "min-replicas-to-write", "0")
	s.awaitReadiness(200)
	s.redis.Do("replicaof", "127.0.0.1", redistest.FreePort(t))
	s.awaitReadiness(503)
	assert.Contains(t, s.do("GET /readyz", "").text, "refuses writes")
	s.redis.Do("replicaof", "no", "one")
	s.awaitReadiness(200)
}

func TestADrainTooLongIsRefused(t *testing.T) {
	_, err := api.New(redistest.Start(t).Store(), api.Config{Drain: time.Hour})
	assert.ErrorContains(t, err, "drain")
}
