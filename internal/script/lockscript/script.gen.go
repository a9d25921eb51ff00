// Code generated from internal/schema. DO NOT EDIT.

// Package lockscript builds the steps of lua/lock, and reads their replies.
package lockscript

import (
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
)

// Acquire holds the arguments of lua/lock/steps/acquire.lua.
type Acquire struct {
	Phase   string
	Secret  string
	Keys    []string
	TTL     time.Duration
	Wait    time.Duration
	Number  string
	Owner   string
	Parent  string
	Receipt string
}

// Step encodes the call.
func (v Acquire) Step() codec.Step {
	return codec.Step{
		Name: "acquire",
		Args: []string{
			v.Phase,
			v.Secret,
			codec.List(v.Keys),
			codec.Duration(v.TTL),
			codec.Duration(v.Wait),
			v.Number,
			v.Owner,
			v.Parent,
			v.Receipt,
		},
	}
}

// Request holds the arguments of lua/lock/steps/request.lua.
type Request struct {
	Phase   string
	Secret  string
	Keys    []string
	TTL     time.Duration
	Wait    time.Duration
	Number  string
	Owner   string
	Parent  string
	Receipt string
	Weights []string
	Limits  []string
	MaxHold time.Duration
	MinHold time.Duration
}

// Step encodes the call.
func (v Request) Step() codec.Step {
	return codec.Step{
		Name: "request",
		Args: []string{
			v.Phase,
			v.Secret,
			codec.List(v.Keys),
			codec.Duration(v.TTL),
			codec.Duration(v.Wait),
			v.Number,
			v.Owner,
			v.Parent,
			v.Receipt,
			codec.List(v.Weights),
			codec.List(v.Limits),
			codec.Duration(v.MaxHold),
			codec.Duration(v.MinHold),
		},
	}
}

// Evict holds the arguments of lua/lock/steps/evict.lua.
type Evict struct {
	Key     string
	Token   int64
	Force   bool
	Receipt string
}

// Step encodes the call.
func (v Evict) Step() codec.Step {
	return codec.Step{
		Name:   "evict",
		Weight: 4,
		Urgent: true,
		Args: []string{
			v.Key,
			codec.Int(v.Token),
			codec.Bool(v.Force),
			v.Receipt,
		},
	}
}

// Release holds the arguments of lua/lock/steps/release.lua.
type Release struct {
	Secret string
	Keys   []string
}

// Step encodes the call.
func (v Release) Step() codec.Step {
	return codec.Step{
		Name:   "release",
		Urgent: true,
		Args: []string{
			v.Secret,
			codec.List(v.Keys),
		},
	}
}

// Renew holds the arguments of lua/lock/steps/renew.lua.
type Renew struct {
	Secret   string
	Describe bool
}

// Step encodes the call.
func (v Renew) Step() codec.Step {
	return codec.Step{
		Name:   "renew",
		Urgent: true,
		Renews: true,
		Args: []string{
			v.Secret,
			codec.Bool(v.Describe),
		},
	}
}

// Reassert holds the arguments of lua/lock/steps/reassert.lua.
type Reassert struct {
	Secret  string
	Left    time.Duration
	Record  string
	Keys    []string
	Tokens  []string
	TTL     time.Duration
	Owner   string
	Weights []string
	Limits  []string
}

// Step encodes the call.
func (v Reassert) Step() codec.Step {
	return codec.Step{
		Name: "reassert",
		Args: []string{
			v.Secret,
			codec.Duration(v.Left),
			v.Record,
			codec.List(v.Keys),
			codec.List(v.Tokens),
			codec.Duration(v.TTL),
			v.Owner,
			codec.List(v.Weights),
			codec.List(v.Limits),
		},
	}
}

// Join holds the arguments of lua/lock/steps/join.lua.
type Join struct {
	Secret   string
	Bundle   int64
	Joins    int64
	Releases int64
}

// Step encodes the call.
func (v Join) Step() codec.Step {
	return codec.Step{
		Name:   "join",
		Urgent: true,
		Renews: true,
		Args: []string{
			v.Secret,
			codec.Int(v.Bundle),
			codec.Int(v.Joins),
			codec.Int(v.Releases),
		},
	}
}

// Prolong holds the arguments of lua/lock/steps/prolong.lua.
type Prolong struct {
	Bundle   int64
	Joins    int64
	Releases int64
	TTL      time.Duration
}

// Step encodes the call.
func (v Prolong) Step() codec.Step {
	return codec.Step{
		Name:   "prolong",
		Urgent: true,
		Renews: true,
		Args: []string{
			codec.Int(v.Bundle),
			codec.Int(v.Joins),
			codec.Int(v.Releases),
			codec.Duration(v.TTL),
		},
	}
}

// Reinstate holds the arguments of lua/lock/steps/reinstate.lua.
type Reinstate struct {
	Secret string
}

// Step encodes the call.
func (v Reinstate) Step() codec.Step {
	return codec.Step{
		Name:   "reinstate",
		Urgent: true,
		Renews: true,
		Args: []string{
			v.Secret,
		},
	}
}

// Branch holds the arguments of lua/lock/steps/branch.lua.
type Branch struct {
	Parent    string
	Namespace string
	Secret    string
	Receipt   string
	Within    time.Duration
}

// Step encodes the call.
func (v Branch) Step() codec.Step {
	return codec.Step{
		Name: "branch",
		Args: []string{
			v.Parent,
			v.Namespace,
			v.Secret,
			v.Receipt,
			codec.Duration(v.Within),
		},
	}
}

// Expect holds the arguments of lua/lock/steps/expect.lua.
type Expect struct {
	Root      string
	Namespace string
	Secret    string
	Receipt   string
	Within    time.Duration
}

// Step encodes the call.
func (v Expect) Step() codec.Step {
	return codec.Step{
		Name:   "expect",
		Urgent: true,
		Args: []string{
			v.Root,
			v.Namespace,
			v.Secret,
			v.Receipt,
			codec.Duration(v.Within),
		},
	}
}

// Prune holds the arguments of lua/lock/steps/prune.lua.
type Prune struct {
	Root  string
	Stamp int64
}

// Step encodes the call.
func (v Prune) Step() codec.Step {
	return codec.Step{
		Name: "prune",
		Args: []string{
			v.Root,
			codec.Int(v.Stamp),
		},
	}
}

// Settle holds the arguments of lua/lock/steps/settle.lua.
type Settle struct {
	Key string
}

// Step encodes the call.
func (v Settle) Step() codec.Step {
	return codec.Step{
		Name:   "settle",
		Weight: 128,
		Args: []string{
			v.Key,
		},
	}
}

// Family holds the arguments of lua/lock/reads/family.lua.
type Family struct {
	Secret string
}

// Step encodes the call.
func (v Family) Step() codec.Step {
	return codec.Step{
		Name: "family",
		Args: []string{
			v.Secret,
		},
	}
}

// Inspect holds the arguments of lua/lock/reads/inspect.lua.
type Inspect struct {
	Key string
}

// Step encodes the call.
func (v Inspect) Step() codec.Step {
	return codec.Step{
		Name: "inspect",
		Args: []string{
			v.Key,
		},
	}
}

// Leader holds the arguments of lua/lock/reads/leader.lua.
type Leader struct {
	Key   string
	Known int64
}

// Step encodes the call.
func (v Leader) Step() codec.Step {
	return codec.Step{
		Name: "leader",
		Args: []string{
			v.Key,
			codec.Int(v.Known),
		},
	}
}

// Held holds the arguments of lua/lock/reads/held.lua.
type Held struct {
	Cursor string
	Fields int64
}

// Step encodes the call.
func (v Held) Step() codec.Step {
	return codec.Step{
		Name: "held",
		Args: []string{
			v.Cursor,
			codec.Int(v.Fields),
		},
	}
}

// FamilyView is whether a family has a live lease, and its branch if it has one.
type FamilyView struct {
	Root      string
	Live      bool
	Namespace string
	Secrets   []string
	Expected  bool
	Stamp     int64
}

// ReadFamilyView reads a FamilyView.
func ReadFamilyView(f codec.Fields) (v FamilyView) {
	v.Root = f.Text()
	v.Live = f.Bool()
	v.Namespace = f.Text()
	v.Secrets = f.List()
	v.Expected = f.Bool()
	v.Stamp = f.Int()
	return v
}

// LeaseView is a granted lease.
type LeaseView struct {
	Secret string
	Left   time.Duration
	Tokens []string
	Keys   []string
}

// ReadLeaseView reads a LeaseView.
func ReadLeaseView(f codec.Fields) (v LeaseView) {
	v.Secret = f.Text()
	v.Left = f.Duration()
	v.Tokens = f.List()
	v.Keys = f.List()
	return v
}

// GrantedView is the message to a waiter that holds all its keys, for its ttl.
type GrantedView struct {
	Tokens []string
	Stamp  int64
}

// ReadGrantedView reads a GrantedView.
func ReadGrantedView(f codec.Fields) (v GrantedView) {
	v.Tokens = f.List()
	v.Stamp = f.Int()
	return v
}

// StatusView is a key's holders, the length of its queue, and its first waiters.
type StatusView struct {
	Key           string
	Token         int64
	Left          time.Duration
	Owner         string
	Waiting       int64
	WaiterOwners  []string
	WaiterMillis  []string
	WaiterWeights []string
	WaiterLimits  []string
	Used          int64
	Capacity      int64
	Limit         int64
	HolderOwners  []string
	HolderTokens  []string
	HolderWeights []string
	HolderLefts   []string
	HolderMillis  []string
	HolderMarks   []string
	Unsettled     bool
}

// ReadStatusView reads a StatusView.
func ReadStatusView(f codec.Fields) (v StatusView) {
	v.Key = f.Text()
	v.Token = f.Int()
	v.Left = f.Duration()
	v.Owner = f.Text()
	v.Waiting = f.Int()
	v.WaiterOwners = f.List()
	v.WaiterMillis = f.List()
	v.WaiterWeights = f.List()
	v.WaiterLimits = f.List()
	v.Used = f.Int()
	v.Capacity = f.Int()
	v.Limit = f.Int()
	v.HolderOwners = f.List()
	v.HolderTokens = f.List()
	v.HolderWeights = f.List()
	v.HolderLefts = f.List()
	v.HolderMillis = f.List()
	v.HolderMarks = f.List()
	v.Unsettled = f.Bool()
	return v
}

// LeaderView is the exclusive holder of a key; its token is 0 if there is none.
type LeaderView struct {
	Token int64
	Owner string
}

// ReadLeaderView reads a LeaderView.
func ReadLeaderView(f codec.Fields) (v LeaderView) {
	v.Token = f.Int()
	v.Owner = f.Text()
	return v
}
