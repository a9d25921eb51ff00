package redistest

import (
	"fmt"
	"slices"
	"strings"
)

// DataFields returns the fields of a scope's main hash, less those that say which processes have
// had waiters and how far its lines have come. Those outlast the last waiter.
func (s *Server) DataFields(mainKey string) []string {
	return slices.DeleteFunc(s.Client.HKeys(s.t.Context(), mainKey).Val(), func(field string) bool {
		return field == "Liveness" || field == "Ends" || strings.HasPrefix(field, "W")
	})
}

// Data returns what is stored, as text by key. It leaves out the agenda, the primary's record and the
// batch records, which a process writes by itself at any time.
func (s *Server) Data() map[string]string {
	ctx, data := s.t.Context(), map[string]string{}
	for _, key := range s.Client.Keys(ctx, "*").Val() {
		switch {
		case strings.Contains(key, "{agenda}"), strings.Contains(key, "{primary:"), strings.Contains(key, "}:batch:"):
		case s.Client.Type(ctx, key).Val() == "hash":
			data[key] = fmt.Sprint(s.Client.HGetAll(ctx, key).Val()) // a dump's order of fields can change
		default:
			data[key] = s.Client.Dump(ctx, key).Val()
		}
	}
	return data
}
