package batch

import (
	"slices"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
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
type queue struct {
	lanes  [laneCount][]*call
	weight int
}

func (q *queue) length() int {
	return len(q.lanes[urgent]) + len(q.lanes[turns]) + len(q.lanes[arrivals])
}

func (q *queue) add(c *call) {
	q.lanes[c.lane] = append(q.lanes[c.lane], c)
	q.weight += c.weight()
}

// addAtFront returns calls to the head of their lanes, in the order given.
func (q *queue) addAtFront(calls []*call) {
	var front queue
	for _, c := range calls {
		front.add(c)
	}
	for l, first := range front.lanes {
		if len(first) > 0 {
			q.lanes[l] = slices.Concat(first, q.lanes[l])
		}
	}
	q.weight += front.weight
}

// takeBatch takes as many calls as fit in a batch.
func (q *queue) takeBatch() (batch []*call, weight int) {
	batch = make([]*call, 0, min(q.length(), codec.BatchWeight))
	for l, calls := range q.lanes {
		passed := 0
		for _, c := range calls {
			own := c.weight()
			if weight > 0 && weight+own > codec.BatchWeight {
				break
			}
			passed++
			q.weight -= own
			if c.take() {
				batch = append(batch, c)
				weight += own
			}
		}
		clear(calls[:passed])
		if passed < len(calls) {
			q.lanes[l] = calls[passed:]
			break
		}
		q.lanes[l] = calls[:0]
	}
	return batch, weight
}

// removeIf removes the calls for which remove reports true. It may have answered them.
func (q *queue) removeIf(remove func(*call) bool) {
	for l := range q.lanes {
		q.lanes[l] = slices.DeleteFunc(q.lanes[l], func(c *call) bool {
			own := c.weight()
			removed := remove(c)
			if removed {
				q.weight -= own
			}
			return removed
		})
	}
}

// refuseAll empties the queue.
func (q *queue) refuseAll(refusal *fault.Error) {
	q.removeIf(func(c *call) bool {
		c.refuse(refusal)
		return true
	})
}
