package line

import (
	"strings"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
)

const (
	// checksPerBeat bounds each of a beat's two lists of handles. A full one takes Redis about 3 ms.
	checksPerBeat = 512
	// firstPage is the cursor with which a listing of waiters starts.
	firstPage = "0"
)

// handleOf returns what names a waiter to its scope. The key is that of its latest "queued" reply.
func handleOf(id, key string) string {
	if key == "" {
		return id
	}
	return id + codec.FieldSeparator + key
}

func idIn(handle string) string {
	id, _, _ := strings.Cut(handle, codec.FieldSeparator)
	return id
}

// repair is what a heartbeat's beats have yet to check, so that whatever a failover or a restart loses is
// found and put right. See lua/core/waiting/repair.lua.
type repair struct {
	// previousStamp is that of the latest beat that was answered.
	previousStamp int64
	// placed and departed have the handles of waiters that have been told of a place, and that have gone.
	placed, departed []string
	// listCursor is set while the scope is listing this process's waiters.
	listCursor string
}

// ask adds the next checks to a beat.
func (r *repair) ask(beat *corescript.Beat) {
	beat.PreviousStamp = r.previousStamp
	beat.Placed = firstChecks(r.placed)
	beat.Departed = firstChecks(r.departed)
	if !beat.Active && r.isBehind() {
		beat.PreviousStamp = 0 // so that the scope knows of the checks that will not be made
	}
	if beat.Active {
		beat.ListCursor = r.listCursor
	}
}

func firstChecks(handles []string) string {
	return strings.Join(handles[:min(len(handles), checksPerBeat)], codec.PartSeparator)
}

// noteAnswer takes the answer to a beat, and the handles in it that no caller has.
func (r *repair) noteAnswer(stamp int64, answer corescript.BeatView, unknown []string) {
	r.previousStamp = stamp
	r.placed = r.placed[answer.PlacedChecked:]
	r.departed = append(r.departed[answer.DepartedChecked:], unknown...)
	// A listing that began in this beat came after the loss. A deleted sequence keeps no
	// beat, so beginning again would never end.
	if answer.Intact || r.listCursor == firstPage {
		r.listCursor = answer.ListCursor
	} else {
		r.listCursor = firstPage
	}
}

// isBehind reports whether there is more to check than one beat can take.
func (r *repair) isBehind() bool {
	return len(r.placed) > checksPerBeat || len(r.departed) > checksPerBeat || r.listCursor != ""
}

// isDone reports whether there is nothing to check.
func (r *repair) isDone() bool {
	return len(r.placed) == 0 && len(r.departed) == 0 && r.listCursor == ""
}
