package main

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/fixture"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

// Requests are written as JSON, so that this builds with every release's types.
type (
	obj  = map[string]any
	list = []any
)

func with(request, more obj) obj {
	request = maps.Clone(request)
	maps.Copy(request, more)
	return request
}

// process is a store that can be stopped in the middle of its work.
type process struct {
	store *store.Store
	// Once it is stopped, it never writes to Redis again.
	stopped atomic.Bool
	// stopBefore is the name of the step that stops it.
	stopBefore string
}

func newProcess(stopBefore string) *process {
	p := &process{stopBefore: stopBefore}
	dial := func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := net.Dial(network, address)
		return stoppable{conn, p}, err
	}
	client := redis.NewClient(&redis.Options{Addr: os.Getenv("REDIS"), Dialer: dial})
	p.store = must(store.New(ctx, client, store.Config{}))
	return p
}

var mainProcess = sync.OnceValue(func() *process { return newProcess("") })

type stoppable struct {
	net.Conn
	process *process
}

func (c stoppable) Write(data []byte) (int, error) {
	if step := c.process.stopBefore; step != "" && bytes.Contains(data, []byte("\r\n"+step+"\r\n")) {
		c.process.stopped.Store(true)
	}
	if c.process.stopped.Load() {
		select {}
	}
	return c.Conn.Write(data)
}

// scope makes calls in one namespace, or on tickets.
type scope struct {
	kind, namespace string
	process         *process
	ctx             context.Context
}

func coupons(namespace string) scope { return scope{"coupon", namespace, mainProcess(), ctx} }
func locks(namespace string) scope   { return scope{"lock", namespace, mainProcess(), ctx} }
func tickets() scope                 { return scope{"ticket", "", mainProcess(), ctx} }

func (s scope) in(p *process) scope {
	s.process = p
	return s
}

func (s scope) receiver() any {
	switch s.kind {
	case "coupon":
		return must(coupon.New(s.process.store, coupon.Config{Namespace: s.namespace, TTL: 24 * time.Hour}))
	case "lock":
		return must(lock.New(s.process.store, lock.Config{Namespace: s.namespace, Owner: "fixture"}))
	case "quorum":
		return must(lock.NewQuorum(quorumNodes(), lock.QuorumConfig{Namespace: s.namespace}))
	}
	return must(ticket.New(s.process.store, ticket.Config{}))
}

func (s scope) method(name string) reflect.Value {
	return reflect.ValueOf(s.receiver()).MethodByName(name)
}

// lastToken has the highest fencing token that each scope has given.
var lastToken = map[string]int64{}

// do makes a call that must succeed, and returns the values of its answer by their paths.
func (s scope) do(method string, args ...any) map[string]string {
	answer, err := fixture.Invoke(s.ctx, s.method(method), args)
	if err != nil {
		panic(fmt.Sprint(s.namespace, " ", method, args, ": ", err))
	}
	leaves := fixture.Leaves(answer)
	for path, value := range leaves {
		if strings.HasPrefix(path, ".Token") {
			s.noteToken(must(strconv.ParseInt(value, 10, 64)))
		}
	}
	return leaves
}

func (s scope) noteToken(token int64) {
	lastToken[s.kind+s.namespace] = max(lastToken[s.kind+s.namespace], token)
}

// refused makes a call that must fail.
func (s scope) refused(method string, args ...any) {
	if _, err := fixture.Invoke(s.ctx, s.method(method), args); err == nil {
		panic(fmt.Sprint(s.namespace, " ", method, args, " succeeded"))
	}
}

// start makes a call that will not return, and gives it the time to reach Redis.
func (s scope) start(method string, args ...any) {
	go fixture.Invoke(s.ctx, s.method(method), args)
	time.Sleep(300 * time.Millisecond)
}

// keyed makes a call whose last argument gets a new idempotency key, and plans its replay.
func (s scope) keyed(method string, args ...any) map[string]string {
	last := len(args) - 1
	args[last] = with(args[last].(obj), obj{"IdempotencyKey": fmt.Sprint("key-", len(plan))})
	s.plan(replays, method, args...)
	return s.do(method, args...)
}

// create makes a campaign or a sequence, and plans to make it again.
func (s scope) create(id string, spec obj) {
	method := map[string]string{"coupon": "CreateCampaign", "ticket": "CreateSequence"}[s.kind]
	s.do(method, id, spec)
	s.plan(creations, method, id, spec)
	s.plan(audits, "Audit", id)
}

// plan notes a call that is to be made on the finished fixture.
// A new grant's tokens must be above all that the scope has given so far.
func (s scope) plan(topic, method string, args ...any) {
	call := fixture.Call{Topic: topic, Method: s.kind + "." + method, Namespace: s.namespace, Args: args}
	next := planned{Call: call}
	if topic != replays && method != "Renew" && method != "Inspect" {
		next.LastToken = max(lastToken[s.kind+s.namespace], 1)
	}
	plan = append(plan, next)
}
