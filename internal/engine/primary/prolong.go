package primary

import "time"

const (
	// graceLead is how much of a grace a process keeps ahead of it while it reasserts leases. It outlasts two looks.
	graceLead = 1250 * time.Millisecond
	// maxProlonging bounds what one process adds to a grace.
	maxProlonging = 20 * time.Second
)

// NoteReasserting is for a batch that puts leases back. While those keep coming, a grace does not end.
func (w *Watcher) NoteReasserting() { w.isReasserting.Store(true) }

// prolongGrace changes a record that is about to be stored. Every process reads that again before it leaves a grace,
// so they all wait. One that has ended is never taken up again. The caller has the turn.
func (w *Watcher) prolongGrace(r *record, clock time.Time) {
	isReasserting := w.isReasserting.Swap(false)
	left := time.UnixMilli(r.GraceUntil).Sub(clock)
	if left <= 0 {
		w.prolonged = 0
		return
	}
	added := min(graceLead-left, maxProlonging-w.prolonged)
	if isReasserting && added > 0 {
		r.GraceUntil += added.Milliseconds()
		w.prolonged += added
	}
}
