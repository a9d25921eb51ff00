package migrate

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/lua"
)

const (
	// maxPageRecords and maxPageBytes keep a script to a few milliseconds. A larger record has a page to itself.
	maxPageRecords = 500
	maxPageBytes   = 256 << 10
	// maxCommandArgs is even, to keep pairs together, and well under the 8,000 values that Lua can unpack.
	maxCommandArgs = 1000
)

// record is a field of a hash.
type record struct{ field, value string }

// page is some old records of one hash, and the commands that replace them.
type page struct {
	scope    Scope
	hash     string
	records  []record
	commands []*command
}

type command struct {
	name, key string
	args      []string
}

// readPage returns records that wait aside, and the cursor after them. The cursor only saves time: whatever a scan
// misses, as it may after a restart of Redis, is still there for the next scan.
func (s Scope) readPage(ctx context.Context, hash string, cursor uint64) (*page, uint64, error) {
	pairs, next, err := s.Node.HScan(ctx, s.aside(hash), cursor, "", maxPageRecords).Result()
	if err != nil {
		return nil, 0, err
	}
	p := &page{scope: s, hash: hash}
	size := 0
	for pair := range slices.Chunk(pairs, 2) {
		if size > maxPageBytes {
			return p, cursor, nil
		}
		p.records = append(p.records, record{field: pair[0], value: pair[1]})
		size += len(pair[0]) + len(pair[1])
	}
	return p, next, nil
}

// put stores a record in the page's own hash.
func (p *page) put(field, value string) { p.add("HSET", p.scope.key(p.hash), field, value) }

// add appends arguments to a command that takes any number of them.
func (p *page) add(name, key string, args ...string) {
	for _, c := range p.commands {
		if c.name == name && c.key == key && len(c.args)+len(args) <= maxCommandArgs {
			c.args = append(c.args, args...)
			return
		}
	}
	p.addAlone(name, key, args...)
}

// addAlone adds a whole command. A page must not use both this and [page.add] for one name and key.
func (p *page) addAlone(name, key string, args ...string) {
	p.commands = append(p.commands, &command{name: name, key: key, args: args})
}

// lookUp reads fields of a hash. One that does not exist is left out.
func (p *page) lookUp(ctx context.Context, key string, fields []string) (map[string]string, error) {
	found := map[string]string{}
	if len(fields) == 0 {
		return found, nil
	}
	values, err := p.scope.Node.HMGet(ctx, key, fields...).Result()
	for i, value := range values {
		if text, exists := value.(string); exists {
			found[fields[i]] = text
		}
	}
	return found, err
}

var advance = redis.NewScript(lua.AdvanceMigration)

// store runs the page's commands, deletes its old records, and replaces the field 'meta'. It reports false, having
// changed nothing, if that field no longer is what it was before the page was read.
func (p *page) store(ctx context.Context, before, after string) (bool, error) {
	s := p.scope
	for _, r := range p.records {
		p.add("HDEL", s.aside(p.hash), r.field)
	}
	keys := []string{s.key("main"), s.key(p.hash), s.aside(p.hash)}
	args := []any{before, after}
	for _, c := range p.commands {
		keys = append(keys, c.key)
		args = append(args, c.name, len(c.args))
		for _, arg := range c.args {
			args = append(args, arg)
		}
	}
	return advance.Run(ctx, s.Node, keys, args...).Bool()
}
