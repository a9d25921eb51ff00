package lua_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
	"github.com/firstcome-go/firstcome/lua"
)

// edit replaces text that occurs exactly once in a module.
type edit struct{ path, old, new string }

// movableClock has a batch take its time, in microseconds, from ARGV[2].
// Read as ms, that also keeps it from being late.
var movableClock = edit{
	"core/store/context.lua", "redis.call('TIME')", "{ string.sub(ARGV[2], 1, -7), ARGV[2] % 1000000 }",
}

// recordWakes stores what would be published, in order, so that it can be compared.
var recordWakes = edit{
	"core/store/buffer.lua", "redis.pcall(unpack(command))", "redis.call('RPUSH', KEYS[2] .. ':sent', command[3])",
}

// build is a program's scripts, after some edits.
type build struct {
	lua.Program
	write, read *redis.Script
}

func newBuild(t *testing.T, program lua.Program, edits ...edit) *build {
	t.Helper()
	modules := lua.Modules()
	for _, e := range append(edits, movableClock, recordWakes) {
		text := string(modules[e.path].Data)
		require.Equal(t, 1, strings.Count(text, e.old), "%s in %s", e.old, e.path)
		modules[e.path].Data = []byte(strings.Replace(text, e.old, e.new, 1))
	}
	program = lua.Relink(program, modules)
	return &build{program, redis.NewScript(program.Write().Source), redis.NewScript(program.Read().Source)}
}

// clock is the time of the scopes that share it.
type clock struct{ now time.Time }

func newClock() *clock { return &clock{time.Unix(1_900_000_000, 0)} }

func (c *clock) advance(d time.Duration) { c.now = c.now.Add(d) }

// scope sends batches to one scope, with no engine between.
type scope struct {
	*build
	t       *testing.T
	client  *redis.Client
	clock   *clock
	stem    string
	batches int
	// process names the calling process, and is its channel.
	process string
}

func (b *build) scope(t *testing.T, client *redis.Client, c *clock, name string) *scope {
	stem := engine.KeyStem("firstcome", b.Kind, name)
	return &scope{build: b, t: t, client: client, clock: c, stem: stem, process: "channel"}
}

// inProcess returns a client of the in-process engine, whose Lua is another implementation.
func inProcess(t *testing.T) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: miniredis.RunT(t).Addr(), ReadTimeout: time.Minute})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func (s *scope) call(script *redis.Script, first string, words []string) (string, error) {
	keys := []string{s.stem + "batch:test"}
	for _, key := range s.Keys {
		keys = append(keys, s.stem+key)
	}
	args := []any{first, s.clock.now.UnixMicro(), s.process, "", "", ""}
	for _, word := range words {
		args = append(args, word)
	}
	return script.Run(s.t.Context(), s.client, keys, args...).Text()
}

// send runs a batch that is already encoded, and returns the text of each reply.
func (s *scope) send(words []string) ([]string, error) {
	s.batches++
	text, err := s.call(s.write, codec.Int(s.batches), words)
	return strings.Split(text, codec.StepSeparator), err
}

func encode(steps ...codec.Step) (words []string) {
	for _, step := range steps {
		words = slices.Concat(words, []string{step.Name}, step.Args)
	}
	return words
}

// encodeRun encodes steps that agree in their shared arguments as one run.
func encodeRun(steps ...codec.Step) (words []string) {
	members := make([]*codec.Step, len(steps))
	for i := range steps {
		members[i] = &steps[i]
	}
	codec.EncodeRun(members, func(word *string) { words = append(words, *word) })
	return words
}

func (s *scope) run(steps ...codec.Step) []string {
	s.t.Helper()
	replies, err := s.send(encode(steps...))
	require.NoError(s.t, err, "%q", steps)
	require.Len(s.t, replies, len(steps))
	return replies
}

// succeed runs steps, none of which may be refused, and returns the last one's reply.
func (s *scope) succeed(steps ...codec.Step) (reply codec.Reply) {
	s.t.Helper()
	for i, text := range s.run(steps...) {
		var err error
		reply, err = codec.ParseReply(text)
		require.NoError(s.t, err, "%q: %s", steps[i], s.Write().Locate(text))
	}
	return reply
}

// settle lets everything lapse, and ticks until the scope has nothing left to do.
func (s *scope) settle() {
	s.t.Helper()
	for range 100 {
		s.clock.advance(48 * time.Hour)
		if reply := s.succeed(corescript.Tick{}.Step()); !reply.More() {
			return
		}
	}
	s.t.Fatalf("the scope never comes to rest: %s", s.dump())
}

func (s *scope) look(step codec.Step) codec.Reply {
	s.t.Helper()
	text, err := s.call(s.read, "read", encode(step))
	require.NoError(s.t, err)
	reply, err := codec.ParseReply(text)
	require.NoError(s.t, err, s.Read().Locate(text))
	return reply
}

func (s *scope) hash(key string) map[string]string {
	return s.client.HGetAll(s.t.Context(), s.stem+key).Val()
}

func (s *scope) set(key, field, value string) {
	require.NoError(s.t, s.client.HSet(s.t.Context(), s.stem+key, field, value).Err())
}

// dump lists everything that the scope stores, and the wake-ups that it has sent, in a set order.
func (s *scope) dump() (lines []string) {
	ctx := s.t.Context()
	add := func(parts ...string) { lines = append(lines, fmt.Sprintf("%q", parts)) }
	for _, key := range s.Keys {
		switch s.client.Type(ctx, s.stem+key).Val() {
		case "hash":
			for field, value := range s.hash(key) {
				add(key, field, value)
			}
		case "zset":
			for _, z := range s.client.ZRangeWithScores(ctx, s.stem+key, 0, -1).Val() {
				add(key, fmt.Sprint(z.Member), codec.Int(int64(z.Score)))
			}
		case "stream":
			for _, entry := range s.client.XRange(ctx, s.stem+key, "-", "+").Val() {
				add(key, entry.ID, fmt.Sprint(entry.Values))
			}
		}
	}
	for _, payload := range s.client.LRange(ctx, s.stem+"main:sent", 0, -1).Val() {
		for message := range strings.SplitSeq(payload, codec.PartSeparator) {
			add("sent", message)
		}
	}
	slices.Sort(lines)
	return lines
}

// stored is dump, less the keys with these names.
func (s *scope) stored(except ...string) []string {
	return slices.DeleteFunc(s.dump(), func(line string) bool {
		return slices.ContainsFunc(except, func(key string) bool { return strings.HasPrefix(line, `["`+key+`"`) })
	})
}

func wordOf(reply string) string {
	word, _, _ := strings.Cut(reply, codec.PartSeparator)
	return word
}

// dice makes a test's random choices.
type dice struct{ *rand.Rand }

func newDice(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 0))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, items ...T) T { return items[d.IntN(len(items))] }

// some returns from one to most of the items, sorted.
func (d dice) some(most int, items ...string) (chosen []string) {
	for range 1 + d.IntN(most) {
		chosen = append(chosen, pick(d, items...))
	}
	slices.Sort(chosen)
	return slices.Compact(chosen)
}

// pause is mostly short, and sometimes past a heartbeat.
func (d dice) pause() time.Duration {
	millis := pick(d, 0, 0, 1, 1, 5, 20, 20, 50, 100, 300, 300, 900, d.IntN(3000))
	return time.Duration(millis)*time.Millisecond + time.Duration(d.IntN(1000))*time.Microsecond
}

func (d dice) laterPhase() string {
	return pick(d, engine.Poll, engine.Poll, engine.Poll, engine.Poll, engine.Poll, engine.Leave, engine.Abandon)
}

// seeds is how many random histories a test runs.
func seeds() int {
	if testing.Short() {
		return 3
	}
	return 24
}

// tally counts the outcomes of steps, so that a random test can show that it reached them.
type tally map[string]int

func (counts tally) note(step codec.Step, reply string) { counts[step.Name+" "+wordOf(reply)]++ }

func (counts tally) require(t *testing.T, outcomes ...string) {
	t.Helper()
	for _, outcome := range outcomes {
		require.NotZero(t, counts[outcome], "no step ended as %q: %v", outcome, counts)
	}
	for outcome := range counts {
		require.NotContains(t, outcome, "failed")
	}
}

// twins are scopes that are sent the same steps, and must answer and store the same.
type twins []*scope

// run sends the first twin the batch as it is encoded, and the others one plain call for each step.
func (all twins) run(encoded []string, steps []codec.Step) []string {
	t := all[0].t
	t.Helper()
	replies, err := all[0].send(encoded)
	require.NoError(t, err)
	for _, other := range all[1:] {
		for i, reply := range other.run(steps...) {
			want := briefAsFull(steps[i], replies[i])
			require.Equal(t, want, briefAsFull(steps[i], reply), "%s: step %d of %q", other.stem, i, steps)
		}
	}
	return replies
}

// doChores sometimes has the process send a heartbeat, and catch up if it is awaited; or has a server tick.
func (all twins) doChores(d dice, counts tally) {
	step := pick(d, corescript.Beat{Stamp: 1, Active: !d.oneIn(10)}.Step(), corescript.Tick{}.Step())
	if d.oneIn(3) {
		return
	}
	text := all.run(encode(step), []codec.Step{step})[0]
	counts.note(step, text)
	reply, _ := codec.ParseReply(text)
	if grace := corescript.ReadBeatView(reply.Part()).Grace; step.Name == "beat" && grace != 0 {
		step = corescript.Resume{Grace: grace}.Step()
		counts.note(step, all.run(encode(step), []codec.Step{step})[0])
	}
}

func (all twins) requireSameData() {
	all[0].t.Helper()
	want := all[0].dump()
	for _, other := range all[1:] {
		require.Equal(all[0].t, want, other.dump(), other.stem)
	}
}
