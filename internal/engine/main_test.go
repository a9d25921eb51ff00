package engine_test

import (
	"testing"

	"go.uber.org/goleak"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, redistest.DriverGoroutines...) }
