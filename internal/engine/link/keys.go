package link

import "net/url"

// Scope is a program on one set of keys, all in one Cluster slot.
type Scope struct {
	Program *Program
	Name    string
}

// KeyStem returns what a scope's keys start with. The name is escaped, as a
// brace in it would cut the hash tag short.
func KeyStem(prefix, kind, name string) string {
	return prefix + ":{" + kind + ":" + url.PathEscape(name) + "}:"
}

// Keys returns the KEYS of a scope's scripts. The first is the record of this
// process's latest batch, and ends with series, as a process can have several.
func (l *Link) Keys(s Scope, series string) []string {
	stem := KeyStem(l.options.Prefix, s.Program.kind, s.Name)
	keys := make([]string, 0, len(s.Program.keys)+1)
	keys = append(keys, stem+"batch:"+l.id+series)
	for _, key := range s.Program.keys {
		keys = append(keys, stem+key)
	}
	return keys
}
