//go:build !unix

package admission

// Descriptors returns a million: this system has no such limit to ask about.
func Descriptors() int { return 1 << 20 }
