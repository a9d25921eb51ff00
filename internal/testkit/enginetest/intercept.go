package enginetest

import (
	"slices"
	"strconv"
	"strings"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// Command is a script call as the proxy sees it.
type Command []string

// Argv returns the script's arguments: the batch number, its time limit, the channel, its link,
// its epoch, its notes, and then the steps.
func (c Command) Argv() []string {
	keys, _ := strconv.Atoi(c[2])
	return c[3+keys:]
}

// BatchNumber is "read" for a read.
func (c Command) BatchNumber() string { return c.Argv()[0] }

// Follows returns the number of the batch that a chained one follows, which is "0" for the first.
func (c Command) Follows() string {
	follows, _, _ := strings.Cut(c.Argv()[3], " ")
	return follows
}

// Late returns the call as if it had been delayed past its time limit.
func (c Command) Late() Command {
	late := slices.Clone(c)
	late.Argv()[1] = "1"
	return late
}

// FailWith returns a command that Redis answers with this error.
func FailWith(message string) Command { return Command{"eval", "return {err = ARGV[1]}", "0", message} }

// Intercept has the nth script call from now on, counting from 0, replaced. It records the calls as they were sent.
func (f *Fixture) Intercept(replace func(n int, sent Command) Command) *Journal[Command] {
	calls := &Journal[Command]{}
	f.Proxy.Rewrite(func(sent []string) []string { return replace(calls.Add(sent), sent) })
	return calls
}

// Record notes the script calls from now on.
func (f *Fixture) Record() *Journal[Command] {
	return f.Intercept(func(_ int, sent Command) Command { return sent })
}

// InjectNext applies a fault to the next script call.
func (f *Fixture) InjectNext(fault redistest.Fault) {
	f.Proxy.Inject(func([]byte) redistest.Fault {
		next := fault
		fault = redistest.Pass
		return next
	})
}

// PretendToLoad has Redis refuse every script call, as in an outage.
func (f *Fixture) PretendToLoad() *Journal[Command] {
	return f.Intercept(func(int, Command) Command { return FailWith("LOADING Redis is loading the dataset") })
}
