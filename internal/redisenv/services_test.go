package redisenv

import (
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
)

// No connection is made: the advice depends on the name alone.
func TestAdviceFitsTheServiceThatAHostNames(t *testing.T) {
	for host, advice := range map[string]string{
		"shop.abc123.ng.0001.use1.cache.amazonaws.com":             "parameter group",
		"shop-abc123.serverless.use1.cache.amazonaws.com":          "The policy is fixed there",
		"clustercfg.shop.abc123.memorydb.us-east-1.amazonaws.com.": "parameter group",
		"SHOP.redis.cache.windows.net":                             "instance's eviction policy",
		"cache.amazonaws.com.shop.example":                         "on a managed service",
	} {
		client := redis.NewClient(&redis.Options{Addr: host + ":6379"})
		info := map[string]string{"maxmemory_policy": "volatile-lru", "maxmemory": "1000000"}
		finding := node{info: info, service: serviceOf(client, true)}.eviction()
		assert.Equal(t, Unsafe, finding.Level, host)
		assert.Contains(t, finding.Fix, advice, host)
		assert.NoError(t, client.Close())
	}
}
