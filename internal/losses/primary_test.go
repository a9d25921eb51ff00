package losses_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func awaitAlarm(t *testing.T, c *client.Client, name string) {
	redistest.Eventually(t, "the alarm "+name, func() bool {
		raised := must(c.Alarms(t.Context())).Items
		return len(raised) == 1 && raised[0].Name == name
	})
}

func TestALostReplicaRaisesAnAlarmUntilItIsForgotten(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	s.redis.Do("config", "set", "repl-diskless-sync-delay", 0)
	replica := redistest.StartDurable(t, "--replicaof", "127.0.0.1", strconv.Itoa(s.redis.Port))
	c := s.connect()
	s.makeSequence()
	redistest.Eventually(t, "the replica to count", func() bool {
		s.create(1)
		return must(s.engine().Acks(ctx, "")) == 1
	})
	replica.Kill()
	awaitAlarm(t, c, "too_few_acks")
	assert.Equal(t, 1, must(c.ForgetReplicas(ctx)).Forgotten)
	assert.Empty(t, must(c.Alarms(ctx)).Items)
	must(c.CreateTicket(ctx, "s", wire.TicketRequest{}))
}

func TestAPrimaryThatIsNoLongerDurableRaisesAnAlarm(t *testing.T) {
	t.Parallel()
	s := &site{t: t, redis: redistest.Start(t, "--appendonly", "yes")}
	s.redis.Do("config", "set", "appendfsync", "always") // which a restart forgets
	c := s.connect()
	s.redis.Restart()
	awaitAlarm(t, c, "not_durable")
}
