package bench

import (
	"log/slog"
	"testing"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

// BenchmarkRewindCheck shows what a lone Redis pays for having its lost writes noticed. A user who is
// denied INFO has no epoch, so its batches neither check one nor keep a position.
func BenchmarkRewindCheck(b *testing.B) {
	server := redistest.Start(b)
	server.Do("acl", "setuser", "blind", "on", "nopass", "~*", "&*", "+@all", "-info")
	quiet := store.Config{Logger: slog.New(slog.DiscardHandler)}
	blind := redistest.Open(b, "redis://blind:any@"+server.Addr(), quiet)
	for _, crowd := range []int{manyCallers, 1} {
		rates := raceOver(3**rounds, numbered("Issuing on a lone Redis, callers: ", int64(crowd)),
			issueRival(b, "with no check", server, blind, crowd),
			issueRival(b, "by default", server, server.Store(), crowd))
		atLeast("rate kept", rates[1]/rates[0], 0.98)
	}
}

func BenchmarkAcks(b *testing.B) {
	primary := redistest.StartDurable(b)
	primary.AddReplicas(b, 2)
	unacknowledged := redistest.OpenAsGiven(b, primary.URL(), store.Config{MaxReplicas: store.NoReplicas})
	rates := race("Issuing with two replicas, all syncing, 2,048 callers",
		issueRival(b, "acks off", primary, unacknowledged, manyCallers),
		issueRival(b, "by default", primary, redistest.OpenAsGiven(b, primary.URL(), store.Config{}), manyCallers))
	atLeast("rate kept", rates[1]/rates[0], 0.6)
}

func BenchmarkSync(b *testing.B) {
	plain, synced := redistest.Start(b), redistest.StartDurable(b)
	rates := race("Issuing through the library, by storage",
		issueRival(b, "in memory", plain, plain.Store(), callers),
		issueRival(b, "appendfsync always", synced, synced.Store(), callers))
	atLeast("rate kept", rates[1]/rates[0], 0.5)
}
