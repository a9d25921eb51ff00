package lua_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/schema"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
)

func modulesOf(texts map[string]string) fstest.MapFS {
	modules := fstest.MapFS{}
	for path, text := range texts {
		modules[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return modules
}

func TestTheLinkerRefusesCyclesAndMissingModules(t *testing.T) {
	modules := modulesOf(map[string]string{
		"a.lua":    "return require 'in.b'",
		"in/b.lua": "return function() return require('a') end",
		"c.lua":    "return require 'in.d'",
	})
	_, err := lua.Link(modules, "a")
	assert.ErrorContains(t, err, "require each other: a -> in.b -> a")
	_, err = lua.Link(modules, "c")
	assert.ErrorContains(t, err, "missing: c -> in.d")
}

func TestAModuleRunsOnceAndOnlyIfItIsRequired(t *testing.T) {
	script, err := lua.Link(modulesOf(map[string]string{
		"main.lua":   "if ARGV[1] then require 'unused' end return { require('count')(), require('count')() }",
		"count.lua":  "local n = 0 return function() n = n + 1 return n end -- no line break follows",
		"unused.lua": "error('it ran')",
	}), "main")
	require.NoError(t, err)
	client := redistest.Start(t).Client
	assert.Equal(t, []any{int64(1), int64(2)}, client.Eval(t.Context(), script.Source, nil).Val())
	assert.ErrorContains(t, client.Eval(t.Context(), script.Source, nil, "1").Err(), "it ran")
}

func TestAProgramHasNoLimitOnItsNames(t *testing.T) {
	texts := map[string]string{"main.lua": "return 0"}
	for n := range 100 {
		texts[fmt.Sprintf("m%d.lua", n)] = fmt.Sprintf("local a, b, c, d, e = 1, 0, 0, 0, 'm%d' return a", n)
		texts["main.lua"] += fmt.Sprintf(" + require 'm%d'", n)
	}
	script, err := lua.Link(modulesOf(texts), "main")
	require.NoError(t, err)
	for _, client := range []*redis.Client{redistest.Start(t).Client, inProcess(t)} {
		assert.Equal(t, int64(100), client.Eval(t.Context(), script.Source, nil).Val())
	}
}

func TestAnErrorNamesItsOwnFileAndLine(t *testing.T) {
	script, err := lua.Link(modulesOf(map[string]string{
		"main.lua":    "-- one\nlocal result = require('in.deep')()\nreturn result\n",
		"in/deep.lua": "-- one\nreturn function()\n  local x = nil + 1\n  return x\nend\n",
	}), "main")
	require.NoError(t, err)
	for _, client := range []*redis.Client{redistest.Start(t).Client, inProcess(t)} {
		err = client.Eval(t.Context(), script.Source, nil).Err()
		require.Error(t, err)
		assert.Contains(t, script.Locate(err.Error()), "lua/in/deep.lua:3:")
	}
}

var programs = []lua.Program{lua.Coupon, lua.Lock, lua.Ticket}

// Scripts are linked on first use, so this is also what finds a bad require.
func TestEveryModuleIsInSomeProgram(t *testing.T) {
	var all string
	for _, program := range programs {
		all += program.Write().Source + program.Read().Source
	}
	for path := range lua.Modules() {
		name := strings.ReplaceAll(strings.TrimSuffix(path, ".lua"), "/", ".")
		assert.True(t, strings.Contains(all, "if name == '"+name+"' then\n"), "nothing requires %s", path)
	}
}

// redisCall matches a call to Redis, and captures its command if that is written out.
var redisCall = regexp.MustCompile(`redis\.p?call\((?:'(\w+)')?`)

func TestOnlyTheBufferWritesDataAndOnlyTheContextReadsTheClock(t *testing.T) {
	reads := strings.Fields("GET HGET HMGET HLEN HSCAN XRANGE ZCARD ZLEXCOUNT ZRANGEBYLEX ZRANGEBYSCORE ZSCORE")
	reads = append(reads, "PUBSUB")
	allowed := map[string][]string{
		"core/store/buffer.lua":  {""},
		"core/store/context.lua": {"TIME"},
		// These two write only the batch record.
		"core/batch/guard.lua": {"SET", "PEXPIRE", "INFO"},
		"core/batch/read.lua":  {"SET", "PEXPIRE"},
		// This writes only the stream of a process's replies.
		"core/batch/chain.lua": {"XADD", "PEXPIRE"},
		// These write what must stand whatever the steps do: that a batch has run, and that one has been lost.
		"core/store/history.lua": {"HSET"},
		"core/store/epochs.lua":  {"EXISTS", "HGETALL", "HSET", "HDEL"},
		"core/batch/notes.lua":   {"HSET"},
		"core/batch/resent.lua":  {"HSET", "ZADD", "PEXPIRE"},
	}
	for path, file := range lua.Modules() {
		for _, call := range redisCall.FindAllSubmatch(file.Data, -1) {
			assert.Contains(t, slices.Concat(reads, allowed[path]), string(call[1]), path)
		}
	}
}

func TestEveryStepsHeaderNamesItsArgumentsAndReplies(t *testing.T) {
	modules := lua.Modules()
	check := func(path string, step schema.Step) {
		header, _, _ := strings.Cut(string(modules[path].Data), "\n\n")
		assert.True(t, strings.HasPrefix(header, "-- "+step.Name+": "), path)
		_, header, _ = strings.Cut(header, "\n-- Arguments  ")
		arguments, _, hasReplies := strings.Cut(header, "\n-- Replies    ")
		assert.True(t, hasReplies, path)
		for _, argument := range step.Args {
			assert.Regexp(t, `\b`+argument.Name+`\b`, arguments, path)
		}
	}
	for _, program := range append([]schema.Program{schema.Core}, schema.Programs...) {
		for _, step := range program.Writes {
			check(program.Kind+"/steps/"+step.Name+".lua", step)
		}
		for _, step := range program.Reads {
			check(program.Kind+"/reads/"+step.Name+".lua", step)
		}
	}
}
