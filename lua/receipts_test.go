package lua_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/lua"
)

func TestOnlyASuccessSpendsAReceipt(t *testing.T) {
	t.Parallel()
	s := newScope(t, lua.Ticket)
	destroy := func(request string) codec.Step {
		return ticketscript.Destroy{Receipt: digest.Of("key") + codec.FieldSeparator + digest.Of(request)}.Step()
	}
	answer := func(step codec.Step) string { return wordOf(s.run(step)[0]) }
	assert.Equal(t, "not_found", answer(destroy("one")))
	s.succeed(initSequence)
	assert.Equal(t, "ok", answer(destroy("one")))

	s.succeed(initSequence)
	assert.Equal(t, "replayed", answer(destroy("one")))
	assert.Equal(t, "key_reused", answer(destroy("another")))
	assert.Contains(t, s.hash("main"), "meta", "neither touched the new sequence")
}
