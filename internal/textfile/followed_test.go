package textfile_test

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/textfile"
)

func TestALoadThatHangsStopsNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		values := make(chan int, 1)
		var loads atomic.Int64
		values <- 1
		followed, err := textfile.Follow(func() (int, error) {
			loads.Add(1)
			return <-values, nil
		}, nil)
		require.NoError(t, err)

		time.Sleep(time.Hour)
		values <- 2
		assert.Equal(t, 2, followed.Get(), "the first caller after a quiet spell gets the new value")

		for range 3 {
			time.Sleep(time.Hour)
			assert.Equal(t, 2, followed.Get())
		}
		assert.EqualValues(t, 3, loads.Load(), "one hung load is not joined by more")
		values <- 3
		synctest.Wait()
		assert.Equal(t, 3, followed.Get())
	})
}
