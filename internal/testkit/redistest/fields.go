package redistest

import (
	"slices"
	"strings"
)

// DataFields returns the fields of a scope's main hash, less those that say which processes have
// had waiters and how far its lines have come. Those outlast the last waiter.
func (s *Server) DataFields(mainKey string) []string {
	return slices.DeleteFunc(s.Client.HKeys(s.t.Context(), mainKey).Val(), func(field string) bool {
		return field == "Roll" || field == "Ends" || strings.HasPrefix(field, "W")
	})
}
