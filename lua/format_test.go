package lua_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/lua"
)

func steps(list ...codec.Step) []codec.Step { return list }

func acquireToRead(secret, key string) codec.Step {
	return lockscript.Request{
		Phase: engine.Arrive, Secret: secret, Keys: []string{key}, TTL: time.Second,
		Weights: []string{"1"}, Limits: []string{"0"},
	}.Step()
}

func TestARecordWithUndeclaredFieldsIsDamaged(t *testing.T) {
	t.Parallel()
	ticketed := steps(initSequence, createTicket("1"))
	for _, c := range []struct {
		record  string
		program lua.Program
		before  []codec.Step
		field   string
		reader  codec.Step
	}{
		{"queue", lua.Ticket, ticketed, "qq", createTicket("2")},
		{"campaign", lua.Coupon, steps(createCampaign("a")), "ca", issue("a", "u")},
		{"sharing", lua.Lock, steps(acquireToRead("first", "k")), "kk", acquireToRead("second", "k")},
	} {
		s := newScope(t, c.program)
		s.succeed(c.before...)
		undeclared := strings.Repeat(codec.FieldSeparator+"0", 40) // more than any record's later fields
		s.set("main", c.field, s.hash("main")[c.field]+undeclared)
		assert.Contains(t, s.run(c.reader)[0], "a "+c.record+" record is damaged")
	}
}

func TestALockHasItsSharingOnlyWhileItIsShared(t *testing.T) {
	t.Parallel()
	s := newScope(t, lua.Lock)
	fields := func() []string { return strings.Split(s.hash("main")["kk"], codec.FieldSeparator) }
	s.succeed(acquireToRead("reader", "k"), acquire("writer", "k"))
	assert.Equal(t, []string{"", "1", "", "1", "0", "", ""}, fields())

	s.succeed(lockscript.Release{Secret: "reader", Keys: []string{"k"}}.Step())
	assert.Equal(t, []string{"0", "writer"}, fields()[1:])
}
