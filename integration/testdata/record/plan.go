package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/testkit/fixture"
	"github.com/firstcome-go/firstcome/store"
)

const (
	reads        = "everything reads as it did"
	public       = "public campaigns are listed"
	feed         = "the feed goes on from ids and marks"
	audits       = "audits pass"
	creations    = "creating again is no conflict"
	replays      = "old keys get their first results"
	unchanged    = "replays had no effect"
	codes        = "old codes are redeemed"
	rules        = "limits, stock and settings hold"
	reservations = "reservations are confirmed and places get offers"
	fingerprints = "fingerprints find their tickets"
	claims       = "claims are extended and finished"
	queues       = "tickets keep their order and numbers"
	leases       = "leases are renewed and released"
	tokens       = "later tokens are higher"
	waiters      = "dead waiters block nobody"
	newEvents    = "new events follow the old"
)

// topics are in the order of their calls.
var topics = []string{
	reads, public, feed, audits, creations, replays, unchanged, codes, rules, reservations, fingerprints, claims,
	queues, leases, tokens, waiters, newEvents,
}

type planned struct {
	fixture.Call
	LastToken int64
}

var plan []planned

func readPlan() {
	if text, err := os.ReadFile(os.Getenv("PLAN")); err == nil {
		decoder := json.NewDecoder(strings.NewReader(string(text)))
		decoder.UseNumber()
		check(decoder.Decode(&plan))
	}
	slices.SortStableFunc(plan, func(a, b planned) int {
		return cmp.Compare(slices.Index(topics, a.Topic), slices.Index(topics, b.Topic))
	})
}

func writePlan() {
	check(os.WriteFile(os.Getenv("PLAN"), must(json.Marshal(plan)), 0o600))
}

// answerPlan makes the planned calls, and prints their transcript.
func answerPlan() {
	readPlan()
	transcript := fixture.Transcript{Fields: map[string][]string{}}
	for _, next := range plan {
		call := next.Call
		kind, name, _ := strings.Cut(call.Method, ".")
		method := scope{kind, call.Namespace, mainProcess(), ctx}.method(name)
		limited, cancel := context.WithTimeout(ctx, 20*time.Second)
		answer, err := fixture.Invoke(limited, method, call.Args)
		cancel()
		call.Answer = answer
		if refusal, ok := errors.AsType[*store.Error](err); ok {
			call.Refusal = string(refusal.Code)
		} else {
			check(err)
		}
		transcript.Calls = append(transcript.Calls, call)
		paths := []string{}
		for result := range method.Type().NumOut() - 1 {
			paths = append(paths, pathsOf("", method.Type().Out(result))...)
		}
		transcript.Fields[call.Method] = paths
	}
	check(json.NewEncoder(os.Stdout).Encode(transcript))
}

func pathsOf(path string, t reflect.Type) (paths []string) {
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		return pathsOf(path, t.Elem())
	}
	if t.Kind() != reflect.Struct || t == reflect.TypeFor[time.Time]() {
		return []string{path}
	}
	for _, field := range reflect.VisibleFields(t) {
		if field.IsExported() && !field.Anonymous {
			paths = append(paths, pathsOf(path+"."+field.Name, field.Type)...)
		}
	}
	return paths
}

// merge prints what two transcripts of different dates agree on, with a line for each call.
func merge(firstPath, secondPath string) {
	readPlan()
	first, second := must(fixture.ReadTranscript(firstPath)), must(fixture.ReadTranscript(secondPath))
	var fields, calls []string
	for _, method := range slices.Sorted(maps.Keys(first.Fields)) {
		fields = append(fields, jsonOf(method)+":"+jsonOf(first.Fields[method]))
	}
	for i, call := range first.Calls {
		call.Answer = mask("", call.Answer, fixture.Leaves(second.Calls[i].Answer), plan[i].LastToken)
		for _, other := range []fixture.Call{first.Calls[i], second.Calls[i]} {
			differences := first.Differences(call, other.Answer)
			if differences != nil || other.Refusal != call.Refusal {
				panic(fmt.Sprint(call, differences, other.Refusal))
			}
		}
		calls = append(calls, jsonOf(call))
	}
	fmt.Printf("{\"Fields\":{\n%s\n},\"Calls\":[\n%s\n]}\n", strings.Join(fields, ",\n"), strings.Join(calls, ",\n"))
}

// mask returns a copy of an answer that has patterns for new tokens, and for what another answer does not share.
func mask(path string, answer any, other map[string]string, lastToken int64) any {
	switch answer := answer.(type) {
	case nil:
		return nil
	case obj:
		masked := obj{}
		for name, field := range answer {
			masked[name] = mask(path+"."+name, field, other, lastToken)
		}
		return masked
	case list:
		masked := list{}
		for i, item := range answer {
			masked = append(masked, mask(fmt.Sprintf("%s[%d]", path, i), item, other, lastToken))
		}
		return masked
	}
	if lastToken > 0 && strings.HasPrefix(path, ".Token") {
		return fmt.Sprint(fixture.Above, lastToken)
	}
	if fmt.Sprint(answer) != other[path] {
		return fixture.Varies
	}
	return answer
}

func jsonOf(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	check(encoder.Encode(value))
	return strings.TrimSpace(text.String())
}
