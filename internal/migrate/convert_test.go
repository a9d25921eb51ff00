package migrate_test

import (
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// The integration tests use what the releases stored. These are the cases that those cannot show.

func TestABundledLeaseKeepsOnlyTheTimeThatItsBundleHadLeft(t *testing.T) {
	server := redistest.Start(t)
	lease := func(marks, deadline string) string {
		return record("key", "5", "", marks, "channel", "owner", "", "10000", deadline)
	}
	const main = crowdedLocks + "main"
	server.Do("hset", main, "meta", record("2", "5"),
		"BLIVE", record("2000", "2", "2"), "BDAMAGED", "?",
		"llive", lease("abLIVE", "9000"), "lbounded", lease("abLIVE", "1500"),
		"llapsed", lease("abGONE", "9000"), "lunknown", lease("abDAMAGED", "9000"))
	server.Do("zadd", crowdedLocks+"timers", 2000, "BLIVE")
	require.NoError(t, migrateAll(t, server))

	assert.Equal(t, map[string]string{
		"meta":  record("3", "5"),
		"llive": lease("a", "2000"), "lbounded": lease("a", "1500"),
		"llapsed": lease("a", "1"), "lunknown": lease("a", "9000"),
	}, server.Client.HGetAll(t.Context(), main).Val())
	assert.Equal(t, []redis.Z{
		{Score: 1, Member: "lapsed"}, {Score: 1500, Member: "bounded"},
		{Score: 2000, Member: "live"}, {Score: 9000, Member: "unknown"},
	}, server.Client.ZRangeWithScores(t.Context(), crowdedLocks+"deadlines", 0, -1).Val())
	keys := server.Client.Keys(t.Context(), crowdedLocks+"*").Val()
	assert.ElementsMatch(t, []string{main, crowdedLocks + "deadlines"}, keys)
}

func TestOfOneKeysReceiptsTheLiveCampaignsIsKept(t *testing.T) {
	key, request := digest.Of("key"), digest.Of("request")
	for _, gens := range [][]string{{"1", "2", "3"}, {"3", "1", "2"}, {"1", "3", "2"}} {
		server := redistest.Start(t)
		server.Do("hset", crowdedCoupons+"main", "meta", "1", "g3", "sale")
		for _, gen := range gens {
			server.Do("hset", crowdedCoupons+"temporary", "r"+gen+key, request)
			server.Do("zadd", crowdedCoupons+"sweep", gen+"000000000001", "r"+gen+key)
		}
		require.NoError(t, migrateAll(t, server))
		assert.Equal(t, map[string]string{"r" + key: request + "3"},
			server.Client.HGetAll(t.Context(), crowdedCoupons+"temporary").Val())
		assert.Equal(t, []redis.Z{{Score: 3000000000001, Member: "r" + key}},
			server.Client.ZRangeWithScores(t.Context(), crowdedCoupons+"sweep", 0, -1).Val())
	}
}

func TestARewrittenHashStillExpires(t *testing.T) {
	server := redistest.Start(t)
	addCrowd(t, server.Client, crowd)
	require.NoError(t, migrateAll(t, server))
	assert.InDelta(t, 48, server.Client.PTTL(t.Context(), crowdedCoupons+"temporary").Val().Hours(), 0.5)
	assert.Negative(t, server.Client.PTTL(t.Context(), crowdedCoupons+"main").Val())
}

func TestADamagedRecordIsKept(t *testing.T) {
	server := redistest.Start(t)
	damaged := map[string]string{
		"c": "", "csale": "?", "kkey": record("1", "0", "", "sharing"), "lsecret": record("key", "1"),
		"qdefault": record("1", "2"), "r7": "short", "unknown": "x",
	}
	damaged[" user"] = "\x80:,="
	hashes := []string{
		"firstcome:{coupon:a}:main", "firstcome:{coupon:a}:temporary", "firstcome:{coupon:a}:reservations",
		"firstcome:{lock:a}:main", "firstcome:{ticket:a}:main",
	}
	for _, hash := range hashes {
		require.NoError(t, server.Client.HSet(t.Context(), hash, damaged).Err())
		server.Do("hset", hash, "meta", "2")
	}
	require.NoError(t, migrateAll(t, server))
	for _, hash := range hashes {
		stored := server.Client.HGetAll(t.Context(), hash).Val()
		delete(stored, "meta")
		assert.Equal(t, damaged, stored, hash)
	}
}
