//go:build unix

package backup

import (
	"context"
	"fmt"
	"strconv"

	"github.com/redis/go-redis/v9"
)

const (
	// A chunk aims at chunkBytes, so that Redis is never held for long, whatever the size of a value.
	chunkBytes    = 256 << 10
	minChunkItems = 4
	maxChunkItems = 1000
)

// chunk is a piece of a key, and what a backup stores as gob. Each row is the arguments,
// after the key, of one command that writes it: see keyTypes.
type chunk struct{ Rows [][]string }

func (c chunk) bytes() (total int) {
	for _, row := range c.Rows {
		for _, text := range row {
			total += len(text)
		}
	}
	return total
}

// keyType is how to copy a type of Redis key.
type keyType struct {
	sizeCommand, writeCommand string
	// read starts at the empty cursor, and returns that at the end.
	read func(ctx context.Context, tx *redis.Tx, key, cursor string, count int) (chunk, string, error)
}

var keyTypes = map[string]keyType{
	"hash":   {"hlen", "hset", readHash},
	"zset":   {"zcard", "zadd", readSortedSet},
	"stream": {"xlen", "xadd", readStream},
}

// walk gives each chunk of a key.
func (t keyType) walk(ctx context.Context, tx *redis.Tx, key string, take func(chunk) error) error {
	cursor := ""
	count := minChunkItems
	for {
		piece, next, err := t.read(ctx, tx, key, cursor, count)
		if err != nil {
			return err
		}
		if err := take(piece); err != nil || next == "" {
			return err
		}
		cursor = next
		fitting := count * chunkBytes / max(piece.bytes(), 1)
		count = max(min(fitting, 2*count, maxChunkItems), minChunkItems)
	}
}

func scanPosition(cursor string) uint64 {
	position, _ := strconv.ParseUint(cursor, 10, 64)
	return position
}

func scanned(command *redis.ScanCmd) (piece chunk, next string, err error) {
	pairs, position, err := command.Result()
	if len(pairs) > 0 {
		piece.Rows = [][]string{pairs}
	}
	if position != 0 {
		next = strconv.FormatUint(position, 10)
	}
	return piece, next, err
}

func readHash(ctx context.Context, tx *redis.Tx, key, cursor string, count int) (chunk, string, error) {
	return scanned(tx.HScan(ctx, key, scanPosition(cursor), "", int64(count)))
}

func readSortedSet(ctx context.Context, tx *redis.Tx, key, cursor string, count int) (chunk, string, error) {
	piece, next, err := scanned(tx.ZScan(ctx, key, scanPosition(cursor), "", int64(count)))
	for _, pairs := range piece.Rows {
		for i := 0; i < len(pairs); i += 2 {
			pairs[i], pairs[i+1] = pairs[i+1], pairs[i] // ZADD takes the score first
		}
	}
	return piece, next, err
}

// readStream parses the reply itself. The driver would put an entry's values in a map, and their order matters.
func readStream(ctx context.Context, tx *redis.Tx, key, cursor string, count int) (chunk, string, error) {
	start := "-"
	if cursor != "" {
		start = "(" + cursor
	}
	command := redis.NewSliceCmd(ctx, "xrange", key, start, "+", "count", count)
	if err := tx.Process(ctx, command); err != nil {
		return chunk{}, "", err
	}
	var piece chunk
	last := ""
	for _, entry := range command.Val() {
		row := flatten(nil, entry)
		piece.Rows = append(piece.Rows, row)
		last = row[0]
	}
	return piece, last, nil
}

func flatten(row []string, reply any) []string {
	list, isList := reply.([]any)
	if !isList {
		return append(row, fmt.Sprint(reply))
	}
	for _, item := range list {
		row = flatten(row, item)
	}
	return row
}

// write queues the commands that add a chunk to a key.
func (t keyType) write(ctx context.Context, pipe redis.Pipeliner, key string, piece chunk) {
	for _, row := range piece.Rows {
		command := append(make([]any, 0, 2+len(row)), t.writeCommand, key)
		for _, text := range row {
			command = append(command, text)
		}
		pipe.Do(ctx, command...)
	}
}
