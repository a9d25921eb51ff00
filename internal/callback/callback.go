// Package callback calls the functions through which a caller is told of something.
package callback

import (
	"log/slog"
	"runtime/debug"
)

// Tell calls a function unless it is nil. A panic in it goes to the default logger, under
// the function's name, as the work that it only watches must go on.
func Tell[T any](name string, tell func(T), news T) {
	if tell == nil {
		return
	}
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("firstcome: "+name+" panicked", "panic", cause, "stack", string(debug.Stack()))
		}
	}()
	tell(news)
}
