package redisenv

import (
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
)

func TestAClientKeepsItsFirstValueUntilItIsCollected(t *testing.T) {
	var all PerClient[redis.Client, []int]
	client, other := new(redis.Client), new(redis.Client)
	first, isNew := all.Attach(client, &[]int{1})
	assert.True(t, isNew)
	again, isNew := all.Attach(client, &[]int{2})
	assert.False(t, isNew)
	assert.Same(t, first, again)
	assert.Same(t, first, all.Of(client))
	assert.Nil(t, all.Of(other))

	value := weak.Make(first)
	assert.Eventually(t, func() bool {
		runtime.GC()
		return value.Value() == nil
	}, 30*time.Second, time.Millisecond)
	runtime.KeepAlive(&all)
}
