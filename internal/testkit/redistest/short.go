package redistest

import "testing"

// SkipIfShort leaves a slow test out of `go test -short`, which has to stay under a minute on two cores.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}
