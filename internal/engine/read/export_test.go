package read

// Slots returns how many reads can be with one node at once.
func (r *Reader) Slots() int { return r.perNode }

// FeignRereads has n more watches of a [Reread] counted, until the result is called.
func (r *Reader) FeignRereads(n int64) (disperse func()) {
	r.watches.rereads.Add(n)
	return func() { r.watches.rereads.Add(-n) }
}

// Watches counts the watches, and the pollers who are waiting on them.
func (r *Reader) Watches() (watches, pollers int) {
	r.watches.mu.Lock()
	defer r.watches.mu.Unlock()
	for _, w := range r.watches.byKey {
		for _, ofSubject := range w.pollers {
			pollers += len(ofSubject)
		}
	}
	return len(r.watches.byKey), pollers
}

// RunningRereads counts the goroutines that repeat a [Reread].
func (r *Reader) RunningRereads() int64 { return r.watches.rereads.Load() }
