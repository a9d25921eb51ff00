package line

import "github.com/firstcome-go/firstcome/internal/codec"

// LimitWaiters lowers the limit on waiting calls.
func (l *Lines) LimitWaiters(limit int) { l.maxWaiters = limit }

// FeignCrowd has n more callers counted, until the result is called.
func (l *Lines) FeignCrowd(n int) (disperse func()) {
	boxes := make([]*mailbox, n)
	for i := range boxes {
		boxes[i], _, _ = l.subscriber.open(codec.Int(i))
	}
	return func() {
		for i, box := range boxes {
			l.subscriber.close(codec.Int(i), box)
		}
	}
}
