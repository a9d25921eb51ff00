//go:build unix

package inprocess

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/aof"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// everyWrite uses each journaled command, and leaves a trace of each.
const everyWrite = `SET flushed 1; FLUSHALL; SET flushed 2; FLUSHDB
	SET d 1; DEL d; SET u 1; UNLINK u; SET g 1; GETDEL g; GETSET gs 1; SETNX nx 1; SETNX nx 2; MSET m 1 n 2; MSETNX o 3
	APPEND text ab; SETRANGE text 1 cd; SETBIT text 6 1; INCR i; INCRBY i 10; DECR i; DECRBY i 3
	SET px 1 px 3600000 GET; SET px 2 KEEPTTL; SET px 3 NX; SET ex 1 EX 3600; SET exat 1 EXAT 7000000000
	SET pxat 1 PXAT 7000000000123; SET cleared 1 EX 3600; SET cleared 2; SET p 1 EX 3600; PERSIST p
	EXPIRE m 3600; PEXPIRE m 5 GT; PEXPIRE n 3600000; EXPIREAT o 7000000000; PEXPIREAT i 7000000000123; RENAME n n2
	SET gone 1; PEXPIRE gone 0; SET word PX; PEXPIRE absent 3600000
	HSET h a 1 b 2; HSETNX h a 3; HMSET h c 4; HDEL h b; HINCRBY h a 5; PEXPIRE h 3600000
	HSET emptied a 1; PEXPIRE emptied 3600000; HDEL emptied a; HSET emptied b 2
	RPUSH l a b c d e f; LPUSH l z; LPOP l; RPOP l; LSET l 0 y; LREM l 1 c; LTRIM l 0 2; SADD s a b c; SREM s b
	ZADD z 1 a 2 b 3 c 4 d 5 e 6 f 7 g 1799999999999999 micros 0.1 tenth +inf never -inf always; ZADD z LT 9 d
	ZINCRBY z 2 e; ZREM z a; ZREMRANGEBYSCORE z 2 2; ZREMRANGEBYRANK z 2 2
	ZADD lex 0 a 0 b 0 c 0 d 0 e; ZREMRANGEBYLEX lex [b [b; ZPOPMIN lex; ZPOPMAX lex
	XADD x 1-0 b 1 a 2; XADD x MINID 2 2-* k v; XADD x MAXLEN = 9 * k *; XADD none NOMKSTREAM * k v
	XADD staged 41-7 k v; XTRIM staged MINID 42; RENAME staged trimmed`

func split(commands string) (all [][]any) {
	for _, command := range strings.FieldsFunc(commands, func(r rune) bool { return r == ';' || r == '\n' }) {
		var args []any
		for word := range strings.FieldsSeq(command) {
			args = append(args, word)
		}
		all = append(all, args)
	}
	return all
}

// writeEverything fills a new directory, and returns it and what the engine had.
func writeEverything(t *testing.T) (string, map[string]string) {
	dir := newDirectory(t)
	engine := run(t, configOf(dir))
	defer engine.stop()
	for _, args := range split(everyWrite) {
		if err := engine.Do(t.Context(), args...).Err(); err != nil {
			require.ErrorIs(t, err, redis.Nil, args)
		}
	}
	const failsHalfway = `redis.pcall('INCR', 'h'); redis.pcall('INFO', 'replication')
		for i = 1, 300 do redis.call('HSET', 'big', i, '\r\n\0') end
		redis.call('INCR', 'h')`
	require.ErrorContains(t, engine.Eval(t.Context(), failsHalfway, nil).Err(), "WRONGTYPE")
	require.EqualValues(t, 300, engine.HLen(t.Context(), "big").Val())
	return dir, contents(t, engine.Client)
}

func TestEveryJournaledCommandIsTried(t *testing.T) {
	for name, treatment := range treatments {
		if treatment == journaled {
			assert.Regexp(t, `\b`+name+`\b`, everyWrite)
		}
	}
}

func TestTheDataIsWholeAtEveryPointOfACompactionHereAndInRedis(t *testing.T) {
	t.Parallel()
	dir, want := writeEverything(t)
	crash := func(point string) {
		reopened := copyOf(t, dir)
		for range 2 {
			engine := run(t, configOf(reopened))
			require.Equal(t, want, contents(t, engine.Client), point)
			engine.stop()
		}
		listed, err := aof.ReadManifest(reopened)
		require.NoError(t, err)
		entries, err := os.ReadDir(reopened)
		require.NoError(t, err)
		require.Len(t, entries, len(listed)+1, "nothing is left over "+point)

		server := inRedis(t, copyOf(t, dir))
		defer server.Kill()
		require.Equal(t, want, contents(t, server.Client), point)
		require.Equal(t, "41-7", server.Client.XInfoStream(t.Context(), "trimmed").Val().LastGeneratedID, point)
	}
	listed, err := aof.ReadManifest(dir)
	require.NoError(t, err)
	f, err := openFiles(dir, listed, (*os.File).Sync)
	require.NoError(t, err)
	defer func() { _ = f.last.Close() }()
	for range 2 { // the second has a base to replace
		unlisted := f.path(aof.Next(f.listed, aof.Increment))
		require.NoError(t, os.WriteFile(unlisted, nil, 0o600))
		crash("with an increment that is not listed")
		require.NoError(t, os.Remove(unlisted))

		require.NoError(t, f.startIncrement())
		require.NoError(t, f.append(aof.Frame(aof.AppendCommand(nil, "APPEND", "late", "x"))))
		appended := strings.Count(want["late"], "x") + 1
		want["late"] = fmt.Sprintf("string %q until -1", strings.Repeat("x", appended))
		require.NoError(t, os.WriteFile(f.path(aof.Next(f.listed, aof.Base))+".1.partial", []byte("*1"), 0o600))
		crash("with half of a base")

		require.NoError(t, writeBase(t.Context(), dir, f.sealed()))
		crash("with a base that is not listed")

		replaced := f.path(f.listed[0])
		content, err := os.ReadFile(replaced)
		require.NoError(t, err)
		require.NoError(t, f.adoptBase())
		require.NoFileExists(t, replaced)
		require.NoError(t, os.WriteFile(replaced, content, 0o600))
		crash("with a replaced file that is not deleted")
	}
}

func TestTheEngineGoesOnFromRedisUnlessThatWroteWhatItCannotRead(t *testing.T) {
	t.Parallel()
	dir, _ := writeEverything(t)
	server := inRedis(t, dir)
	server.Do("eval", `redis.call('HINCRBY', 'h', 'a', 1); redis.call('SET', 'r', 1, 'PX', 3600000)
		redis.call('PEXPIRE', 'l', 3600000); return redis.call('XADD', 'x', 'MINID', '3', '*', 'k', 'v')`, 0)
	want := contents(t, server.Client)
	assert.Equal(t, want, contents(t, run(t, configOf(copyOf(t, dir))).Client))

	server.Do("pfadd", "foreign", "a")
	_, err := start(t.Context(), configOf(copyOf(t, dir)))
	assert.ErrorIs(t, err, ErrNeedsRedis)
	assert.ErrorContains(t, err, "PFADD")

	server.Do("del", "foreign")
	server.Do("bgrewriteaof")
	redistest.Eventually(t, "the rewrite", func() bool {
		manifest, _ := os.ReadFile(filepath.Join(dir, aof.Manifest))
		return strings.Contains(string(manifest), ".rdb")
	})
	server.Kill()
	_, err = start(t.Context(), configOf(dir))
	assert.ErrorIs(t, err, ErrNeedsRedis)
}

func TestAWriteThatCannotBeJournaledIsRefusedAndChangesNothing(t *testing.T) {
	t.Parallel()
	dir, want := writeEverything(t)
	engine := run(t, configOf(dir))
	for _, args := range split("SPOP s; SELECT 1; PFADD new a; SETEX new 9 v; XTRIM x MAXLEN ~ 0; BLPOP l 0") {
		assert.ErrorContains(t, engine.Do(t.Context(), args...).Err(), "cannot journal", args)
	}
	assert.ErrorContains(t, engine.Eval(t.Context(), "redis.call('SPOP', 's')", nil).Err(), "cannot journal")
	_, err := engine.TxPipelined(t.Context(), func(pipe redis.Pipeliner) error {
		return pipe.Del(t.Context(), "s").Err()
	})
	assert.Error(t, err)

	stranger := redis.NewClient(&redis.Options{Addr: engine.Options().Addr})
	defer func() { _ = stranger.Close() }()
	assert.ErrorContains(t, stranger.Del(t.Context(), "s").Err(), "NOAUTH")

	assert.Equal(t, want, contents(t, engine.Client))
	engine.stop()
	assert.Equal(t, want, contents(t, run(t, configOf(dir)).Client))
}

// If this fails, add the command to treatments and to everyWrite, or use another.
func TestTheJournalKnowsEveryWriteOfTheScripts(t *testing.T) {
	t.Parallel()
	known, err := redistest.Start(t).Client.Command(t.Context()).Result()
	require.NoError(t, err)
	quoted := regexp.MustCompile(`['"]([A-Z]+)['"]|redis\.p?call\(['"](\w+)['"]`)
	scripts := os.DirFS("../../lua")
	writes := 0
	require.NoError(t, fs.WalkDir(scripts, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".lua" {
			return err
		}
		source, err := fs.ReadFile(scripts, path)
		for _, match := range quoted.FindAllStringSubmatch(string(source), -1) {
			name := strings.ToUpper(match[1] + match[2])
			if info := known[strings.ToLower(name)]; info != nil && slices.Contains(info.Flags, "write") {
				writes++
				assert.Equal(t, journaled, treatments[name], "%s has %s, which the journal does not know", path, name)
			}
		}
		return err
	}))
	assert.Greater(t, writes, 20)
}

func TestAKeyExpiresAtItsTimeWhateverTheRestarts(t *testing.T) {
	t.Parallel()
	dir, ctx := newDirectory(t), t.Context()
	engine := run(t, configOf(dir))
	before := time.Now().Add(time.Hour).UnixMilli()
	require.NoError(t, engine.Set(ctx, "hour", 1, time.Hour).Err())
	expiry := engine.PExpireTime(ctx, "hour").Val().Milliseconds()
	assert.GreaterOrEqual(t, expiry, before)
	assert.LessOrEqual(t, expiry, time.Now().Add(time.Hour).UnixMilli())
	assert.InDelta(t, time.Hour, engine.PTTL(ctx, "hour").Val(), float64(time.Minute))

	const briefly = `redis.call('HSET', KEYS[1], 'old', 1); return redis.call('PEXPIRE', KEYS[1], 1)`
	require.NoError(t, engine.Eval(ctx, briefly, []string{"reborn"}).Err())
	redistest.Eventually(t, "the sweep", func() bool { return engine.Exists(ctx, "reborn").Val() == 0 })
	require.NoError(t, engine.HSet(ctx, "reborn", "new", 1).Err())
	require.NoError(t, engine.Eval(ctx, briefly, []string{"lapsed"}).Err())
	lapses := time.Now().Add(time.Millisecond)
	require.NoError(t, engine.Eval(ctx, `redis.call('SET', 'saved', 1, 'PX', 1); return redis.call('PERSIST', 'saved')`,
		nil).Err())
	engine.stop()
	redistest.Eventually(t, "the time to pass", func() bool { return time.Now().After(lapses) })

	want := map[string]string{
		"hour":   fmt.Sprintf(`string "1" until %d`, expiry),
		"reborn": `hash "map[new:1]" until -1`,
		"saved":  `string "1" until -1`,
	}
	assert.Equal(t, want, contents(t, inRedis(t, copyOf(t, dir)).Client))
	assert.Equal(t, want, contents(t, run(t, configOf(dir)).Client))
}
