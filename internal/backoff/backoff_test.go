package backoff_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/internal/backoff"
)

func TestPausesDoubleUpToTheLimitAndStartOverOnReset(t *testing.T) {
	pauses := backoff.Backoff{First: 10, Max: 50}
	for _, want := range []time.Duration{10, 20, 40, 50, 50} {
		assert.Equal(t, want, pauses.Next())
	}
	pauses.Reset()
	assert.Equal(t, time.Duration(10), pauses.Next())
}

func TestJitterSpreadsAPauseOverItsSecondHalf(t *testing.T) {
	pauses, seen := backoff.Backoff{First: 8, Max: 8}, map[time.Duration]bool{}
	for range 1000 {
		seen[pauses.Jittered()] = true
	}
	assert.Equal(t, map[time.Duration]bool{4: true, 5: true, 6: true, 7: true}, seen)
}
