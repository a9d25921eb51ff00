package line_test

import (
	"testing"

	"go.uber.org/goleak"

	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, redistest.DriverGoroutines...) }

// fixture adds the helpers that only this package's tests need.
type fixture struct{ *enginetest.Fixture }

func newFixture(t *testing.T) *fixture { return &fixture{enginetest.New(t)} }
