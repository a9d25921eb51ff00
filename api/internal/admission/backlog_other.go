//go:build !linux

package admission

// EmptyBacklog does nothing: only Linux can stop a listener from taking connections without closing it.
func (*Listener) EmptyBacklog() error { return nil }
