package shoppers

import "time"

// Age makes the last fetch that much older, once it has ended.
func (v *Verifier) Age(by time.Duration) {
	p := v.provider
	p.mu.Lock()
	defer p.mu.Unlock()
	<-p.fetching
	p.tried = p.tried.Add(-by)
}
