package engine

import (
	"slices"

	"github.com/firstcome-go/firstcome/internal/codec"
)

// lane is a class of calls. Each lane keeps its order, and a batch empties one before it takes from the next.
// So whatever frees a thing, or keeps it alive, never waits behind the crowd that wants it.
type lane int

const (
	// urgent has the steps marked [codec.Step.Urgent].
	urgent lane = iota
	// turns has the later steps of those who already have a place in a line.
	turns
	arrivals
	laneCount
)

// queue is the calls that wait for a batch.
type queue [laneCount][]*call

func (q *queue) length() int { return len(q[urgent]) + len(q[turns]) + len(q[arrivals]) }

func (q *queue) add(c *call) { q[c.lane] = append(q[c.lane], c) }

// addAtFront returns calls to the head of their lanes, in the order given.
func (q *queue) addAtFront(calls []*call) {
	var front queue
	for _, c := range calls {
		front.add(c)
	}
	for l := range q {
		if len(front[l]) > 0 {
			q[l] = slices.Concat(front[l], q[l])
		}
	}
}

// takeBatch takes as many calls as fit in a batch.
func (q *queue) takeBatch() []*call {
	batch := make([]*call, 0, min(q.length(), codec.BatchWeight))
	weight := 0
	for l, calls := range q {
		passed := 0
		for _, c := range calls {
			own := max(c.step.Weight, 1)
			if weight > 0 && weight+own > codec.BatchWeight {
				break
			}
			passed++
			if c.take() {
				batch = append(batch, c)
				weight += own
			}
		}
		clear(calls[:passed])
		if passed < len(calls) {
			q[l] = calls[passed:]
			break
		}
		q[l] = calls[:0]
	}
	return batch
}

// removeIf removes the calls for which remove reports true.
func (q *queue) removeIf(remove func(*call) bool) {
	for l := range q {
		q[l] = slices.DeleteFunc(q[l], remove)
	}
}
