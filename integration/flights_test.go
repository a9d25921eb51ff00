package integration

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
	"github.com/firstcome-go/firstcome/store"
)

func TestBatchesOnTheirWayTogetherFollowASlotThatHasMoved(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	const batches, bodies = 4, "firstcome:{ticket:s}:bodies"
	d := newCluster(t, redistest.Options{}, 0).expectNoFaults()
	e := (*engine.Engine)(redistest.Open(t, d.url, store.Config{}))
	scope := e.Scope(engine.Compile(lua.Ticket), "s")
	_, err := scope.Do(t.Context(), ticketscript.Init{Prefix: "T", Start: 1}.Step())
	require.NoError(t, err)

	// Each batch is held once it is formed, until its gate is closed.
	gates := make(chan chan struct{})
	e.Observe(func(int) {
		gate := make(chan struct{})
		select {
		case gates <- gate:
		case <-t.Context().Done():
		}
		select {
		case <-gate:
		case <-t.Context().Done():
		}
	})
	create := ticketscript.Create{State: "w", Queue: "default"}.Step().WithWeight(codec.BatchWeight)
	numbers := make([]string, batches)
	var held []chan struct{}
	var group sync.WaitGroup
	for n := range batches {
		group.Go(func() {
			reply, err := scope.Do(t.Context(), create)
			if assert.NoError(t, err) {
				numbers[n] = ticketscript.ReadBriefView(reply.Part()).Number
			}
		})
		held = append(held, <-gates)
	}
	close(held[0])
	d.migrate(bodies) // which first waits for the first ticket
	for _, gate := range held[1:] {
		close(gate)
	}
	group.Wait()

	assert.Equal(t, []string{"1", "2", "3", "4"}, numbers)
	assert.EqualValues(t, batches, d.primary(bodies).Client.HLen(t.Context(), bodies).Val())
}
