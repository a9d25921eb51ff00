package redisenv

import (
	"runtime"
	"sync"
	"weak"
)

// PerClient keeps one value for each go-redis client, until that client is collected. A value must not point to its
// client, or neither ever is. The zero value is ready for use.
type PerClient[Client, Value any] struct {
	values sync.Map // weak.Pointer[Client] → *Value
}

// Attach gives a client a value, unless it has one. It returns the one that the client has now.
func (all *PerClient[Client, Value]) Attach(client *Client, value *Value) (_ *Value, isNew bool) {
	key := weak.Make(client)
	found, known := all.values.LoadOrStore(key, value)
	if !known {
		runtime.AddCleanup(client, func(key weak.Pointer[Client]) { all.values.Delete(key) }, key)
	}
	return found.(*Value), !known
}

// Of returns a client's value, or nil.
func (all *PerClient[Client, Value]) Of(client *Client) *Value {
	found, _ := all.values.Load(weak.Make(client))
	value, _ := found.(*Value)
	return value
}
