package lock_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

func TestLapsedHoldsAreSweptFasterThanTheyAreLeft(t *testing.T) {
	const left = 1500
	p := newProcess(t, lock.Config{})
	for n := range left {
		_, err := p.Lock(t.Context(), lock.HoldRequest{Keys: []string{fmt.Sprint("once", n)}, TTL: 2 * time.Second})
		require.NoError(t, err)
	}
	redistest.Eventually(t, "the last hold to lapse", func() bool { return p.status(fmt.Sprint("once", left-1)).Token == 0 })
	for range left / 3 {
		p.release(p.take("other"))
	}
	p.clean()
}
