package engine_test

import "github.com/firstcome-go/firstcome/internal/codec"

func initSequence() codec.Step { return codec.Step{Name: "init", Args: []string{"T", "1", "0"}} }

func create(payload string) codec.Step {
	return codec.Step{Name: "create", Args: []string{"w", "q", "", "", payload, "", "", ""}}
}

func createdNumber(reply codec.Reply) int64 {
	reply.Part()
	ticket := reply.Part()
	ticket.Text()
	return ticket.Int()
}

func acquireStep(secret string) func(phase, wait string) codec.Step {
	return func(phase, wait string) codec.Step {
		return codec.Step{Name: "acquire", Args: []string{phase, secret, "k", "3600000", wait, "", "o", "", ""}}
	}
}
