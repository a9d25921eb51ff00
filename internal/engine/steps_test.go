package engine_test

import (
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
)

func initSequence() codec.Step { return ticketscript.Init{Prefix: "T", Start: 1}.Step() }

func create(payload string) codec.Step {
	return ticketscript.Create{State: "w", Queue: "q", Payload: payload}.Step()
}

func createdNumber(reply codec.Reply) int64 {
	return codec.ParseInt(ticketscript.ReadBriefView(reply.Part()).Number)
}

func acquireStep(secret string) func(string, time.Duration) codec.Step {
	return func(phase string, wait time.Duration) codec.Step {
		return lockscript.Acquire{Phase: phase, Secret: secret, Keys: []string{"k"}, TTL: time.Hour, Wait: wait}.Step()
	}
}
