package agenda_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, redistest.DriverGoroutines...) }

const agendaKey = enginetest.Prefix + ":{agenda}:due"

// takeListing reports whether the sequence is on the agenda, and takes it off.
func takeListing(f *enginetest.Fixture) bool {
	return f.Redis.Client.ZRem(f.T.Context(), agendaKey, "ticket:"+f.Tickets.Name()).Val() == 1
}

func TestAScopeIsListedAgainAfterEachUse(t *testing.T) {
	f := enginetest.New(t)
	require.True(t, takeListing(f), "the engine that made the sequence has closed without listing it")
	for range 3 {
		f.Do(f.Tickets, enginetest.CreateStep())
		redistest.Eventually(t, "the listing", func() bool { return takeListing(f) })
	}
	f.Do(f.Tickets, enginetest.CreateStep())
	require.NoError(t, f.Engine.Close())
	assert.True(t, takeListing(f))
}

func TestATickDoesNotListItsScope(t *testing.T) {
	f := enginetest.New(t)
	takeListing(f)
	_, err := f.Batchers.Tick(t.Context(), f.Tickets.ID())
	require.NoError(t, err)
	require.NoError(t, f.Engine.Close())
	assert.False(t, takeListing(f))
}
