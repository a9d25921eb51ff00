// Package findings collects an audit's problems, up to a bound.
package findings

import "fmt"

const (
	maxListed = 100
	// maxCounted stops an audit that a corrupt counter would keep going for ever.
	maxCounted = 100_000
)

// List is a bounded list of problems. The zero value is empty.
type List struct {
	listed []string
	count  int
}

// Add records a problem.
func (l *List) Add(format string, args ...any) {
	if l.count++; l.count <= maxListed {
		l.listed = append(l.listed, fmt.Sprintf(format, args...))
	}
}

// None reports whether nothing was found.
func (l *List) None() bool { return l.count == 0 }

// Overwhelmed reports whether so much is wrong that looking further adds nothing.
func (l *List) Overwhelmed() bool { return l.count >= maxCounted }

// List returns the first problems, and a count of the rest.
func (l *List) List() []string {
	if l.count > maxListed {
		return append(l.listed[:maxListed:maxListed], fmt.Sprintf("and %d more", l.count-maxListed))
	}
	return l.listed
}
