//go:build unix

package inprocess

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// miniredis's TTLs stand still. So each key is given its expiry time, in milliseconds since 1970, as its TTL.
// miniredis carries that through RENAME, KEEPTTL and the rest, and no key goes until the engine deletes it, in a
// journaled write. A replay therefore gives the same data however much later it runs, as it does in Redis.

// latestExpiry, in the year 2262, is the most that miniredis can hold as a TTL.
const latestExpiry = math.MaxInt64 / int64(time.Millisecond)

// timeForm is how a command or an option of SET gives a time.
type timeForm struct {
	unitMS   int64
	relative bool
}

var timeForms = map[string]timeForm{
	"EXPIRE": {1000, true}, "PEXPIRE": {1, true}, "EXPIREAT": {1000, false}, "PEXPIREAT": {1, false},
	"EX": {1000, true}, "PX": {1, true}, "EXAT": {1000, false}, "PXAT": {1, false},
	"TTL": {1000, true}, "PTTL": {1, true}, "EXPIRETIME": {1000, false}, "PEXPIRETIME": {1, false},
}

// timePlace returns where a write has the word that gives a time, and where it has the time.
func timePlace(args []string) (word, value int, found bool) {
	if args[0] != "SET" {
		_, found = timeForms[args[0]]
		return 0, 2, found && len(args) > 2
	}
	for at := 3; at < len(args)-1; at++ {
		if _, found := timeForms[strings.ToUpper(args[at])]; found {
			return at, at + 1, true
		}
	}
	return 0, 0, false
}

// withAbsoluteTime returns a write as the journal keeps it. A time that is not valid stays, for miniredis to refuse.
func withAbsoluteTime(args []string, now time.Time) []string {
	word, value, found := timePlace(args)
	if !found {
		return args
	}
	given, err := strconv.ParseInt(args[value], 10, 64)
	if err != nil || given <= 0 && args[0] == "SET" {
		return args
	}
	form := timeForms[strings.ToUpper(args[word])]
	expiry := min(max(given, 0), latestExpiry) * form.unitMS
	if form.relative {
		expiry += now.UnixMilli()
	}
	if args[0] != "SET" && len(args) == 3 && expiry <= now.UnixMilli() {
		return []string{"DEL", args[1]}
	}
	args = slices.Clone(args)
	args[word] = "PXAT"
	if word == 0 {
		args[word] = "PEXPIREAT"
	}
	args[value] = strconv.FormatInt(min(max(expiry, 1), latestExpiry), 10)
	return args
}

// withTimeAsTTL turns a write of the journal into the one that miniredis runs.
func withTimeAsTTL(args []string) []string {
	word, _, found := timePlace(args)
	if !found {
		return args
	}
	args = slices.Clone(args)
	args[word] = strings.TrimSuffix(args[word], "AT")
	return args
}

// timeReply answers a timed command about a key that expires. One that is about to be swept has 1 ms left.
func timeReply(command string, expiry int64, now time.Time) int64 {
	form := timeForms[command]
	if form.relative {
		expiry = max(expiry-now.UnixMilli(), 1)
	}
	return (expiry + form.unitMS/2) / form.unitMS
}
