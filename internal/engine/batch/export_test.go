package batch

import "github.com/firstcome-go/firstcome/internal/engine/link"

const MaxQueued = maxQueued

// Count returns how many batchers have a goroutine.
func (all *Batchers) Count() (count int) {
	for range all.byKey.Range {
		count++
	}
	return count
}

// QueueCancelled queues a call whose caller has given up, which fills a place but is never sent.
func (all *Batchers) QueueCancelled(scope link.Scope) error {
	c := newCall(&Request{})
	c.take()
	return all.enqueue(batcherKey{scope, Calls}, c, false)
}
