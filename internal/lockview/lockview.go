// Package lockview gives locks the form that they have in JSON, for the HTTP API and the command line alike.
package lockview

import (
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/lock"
)

// Status converts a key's status.
func Status(s lock.Status) wire.Lock {
	shown := wire.Lock{
		Key: s.Key, Held: s.Held, Owner: s.Owner, Token: s.Token, TTL: wire.Duration(s.TTL),
		Used: s.Used, Limit: s.Limit, Waiting: s.Waiting,
	}
	for _, h := range s.Holders {
		shown.Holders = append(shown.Holders, wire.Holder{
			Owner: h.Owner, Token: h.Token, Mode: string(h.Mode), Weight: h.Weight,
			Broken: h.Broken, Released: h.Released,
			Since: h.Since, HeldFor: wire.Duration(h.HeldFor), TTL: wire.Duration(h.TTL),
		})
	}
	for _, w := range s.Queue {
		waiter := wire.Waiter{Owner: w.Owner, Waited: wire.Duration(w.Waited), Mode: string(w.Mode), Weight: w.Weight}
		shown.Queue = append(shown.Queue, waiter)
	}
	return shown
}

// Break converts the outcome of breaking, and says what force risks.
func Break(req lock.BreakRequest, result lock.BreakResult) wire.Break {
	shown := wire.Break{Within: wire.Duration(result.Within)}
	if req.Force {
		shown.Warning = "the old holder does not know until its next renewal, " +
			"and may go on working beside the new one; " +
			"only a resource that checks tokens is safe from it"
	}
	return shown
}
