// Package wiring gives library values their wire form, where both the server and the command line show them.
package wiring

import (
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/lock"
)

// Lock returns the wire form of a key's status.
func Lock(s lock.Status) wire.Lock {
	l := wire.Lock{Key: s.Key, Held: s.Held, Owner: s.Owner, Token: s.Token, TTL: wire.Duration(s.TTL), Waiting: s.Waiting}
	for _, w := range s.Queue {
		l.Queue = append(l.Queue, wire.Waiter{Owner: w.Owner, Waited: wire.Duration(w.Waited)})
	}
	return l
}
