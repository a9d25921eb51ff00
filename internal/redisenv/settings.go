package redisenv

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

func (n node) hosting() Finding {
	f := Finding{Topic: "service", Level: Note}
	f.Fact = "its name is one of " + n.service.name + ", on which firstcome has not been tested."
	if n.service.flaw != "" {
		f.Level = Warning
		f.MaybeUnsafe = true
		f.Fact = n.service.name + " cannot be made safe, as " + n.service.flaw + "."
		f.Fix = "Use another service for things that must not be handed out twice."
	}
	return f
}

func (n node) version() Finding {
	f := Finding{Topic: "version"}
	version := n.info["redis_version"]
	first, _, _ := strings.Cut(version, ".")
	major, err := strconv.Atoi(first)
	switch {
	case n.info["valkey_version"] != "":
		f.Fact = "Valkey " + n.info["valkey_version"] + " is supported."
	case err != nil:
		f.Level = Note
		f.Fact = "its version is hidden."
		f.Fix = "Make sure that it is Redis 7.0 or Valkey 8, or later."
	case major < 7:
		f.Level = Unsafe
		f.Fact = "version " + version + " is too old."
		f.Fix = cmp.Or(n.service.versionFix, upgradeFix)
	default:
		f.Fact = "Redis " + version + " is supported."
	}
	return f
}

func (n node) eviction() Finding {
	f := Finding{Topic: "eviction", Level: Warning, MaybeUnsafe: true}
	f.Fix = cmp.Or(n.service.evictionFix, unknownService.evictionFix)
	policy := cmp.Or(n.info["maxmemory_policy"], n.config["maxmemory-policy"])
	// A managed service has a limit whatever it reports, and an allkeys policy marks a Redis that is meant as a cache.
	unlimited := cmp.Or(n.info["maxmemory"], n.config["maxmemory"]) == "0" && n.service.name == ""
	switch {
	case policy == "noeviction":
		return Finding{Topic: f.Topic, Fact: "it never evicts keys."}
	case policy == "":
		f.Fact = "its eviction policy is hidden, and eviction can delete locks and receipts."
	case unlimited && strings.HasPrefix(policy, "volatile-"):
		f.Fact = "its maxmemory-policy is " + policy + ", which can delete locks and receipts once maxmemory is set."
	default:
		f.Level = Unsafe
		f.Fact = "its maxmemory-policy is " + policy + ", which can delete locks and receipts."
	}
	return f
}

func (n node) replication() Finding {
	f := Finding{Topic: "replicas", Level: Warning}
	replicas := ReplicasIn(n.info)
	keepingUp := KeepingUp(replicas)
	switch {
	case n.info["role"] == "slave":
		f.Fact = "it is a replica, so it refuses every write."
		f.Fix = "Connect to the primary, or use a redis+sentinel:// URL."
	case n.service.durable && n.acks == 0:
		f.Level = Fine
		f.Fact = n.service.name + " keeps acknowledged writes through a failover by itself."
	case n.info["connected_slaves"] == "":
		f.Level = Note
		f.Fact = "its replicas are hidden."
	case keepingUp < n.acks:
		f.Fact = fmt.Sprintf("only %d of the %d replicas that writes wait for are acknowledging.", keepingUp, n.acks)
		f.Fix = n.needs.CureForAcks(keepingUp)
	case len(replicas) == 0:
		f.Level = Note
		f.Fact = "it has no replica, so losing its disk loses everything."
		f.Fix = "Keep backups, or add replicas."
	case n.acks < keepingUp:
		f.Fact = fmt.Sprintf("writes wait for %d of its %d replicas, so a failover to another can lose some.",
			n.acks, keepingUp)
		f.Fix = "Leave out --max-replicas, unless the others can never be promoted."
		if n.acks > 0 {
			f.Level = Note
		}
	case keepingUp < len(replicas):
		f.Fact = fmt.Sprintf("writes go on without %d of its %d replicas.", len(replicas)-keepingUp, len(replicas))
		f.Fix = "Wait for them to finish syncing, or see why they have stalled."
	default:
		f.Level = Fine
		f.Fact = "writes wait for every replica, so a failover loses nothing that was acknowledged."
	}
	return f
}

func lacksWait(s service, err error) Finding {
	fact := "it refuses WAIT, without which a failover can lose writes: " + reason(err)
	return Finding{Topic: "writes", Level: Unsafe, Fact: fact, Fix: cmp.Or(s.waitFix, noWaitFix)}
}

// writes judges a trial. Only a missing WAIT is unsafe: every write would then take effect and be
// reported as unknown. The rest can pass by itself, as when Redis is loading or failing over.
func (n node) writes(t trial) Finding {
	f := Finding{Topic: "writes", Level: Warning}
	switch {
	case LacksCommand(t.waitErr):
		return lacksWait(n.service, t.waitErr)
	case t.writeErr != nil:
		f.Fact = "a trial write failed: " + reason(t.writeErr)
		word, _, _ := strings.Cut(t.writeErr.Error(), " ")
		f.Fix = writeFixes[word]
	case t.acks < t.wanted:
		f.Fact = fmt.Sprintf("a trial write reached %d of the %d replicas that it waited for.", t.acks, t.wanted)
	default:
		f.Level = Fine
		f.Fact = "a trial write succeeded."
	}
	return f
}

var writeFixes = map[string]string{
	"READONLY":    "Connect to the primary.",
	"NOREPLICAS":  "Bring its replicas back, or lower min-replicas-to-write.",
	"MISCONF":     "It cannot save to its disk; see its log.",
	"LOADING":     "Wait until it has loaded its data.",
	"CLUSTERDOWN": "Bring the Cluster's other nodes back.",
	"NOPERM":      "Run firstcome doctor to see what the user needs.",
}

// LacksCommand reports whether Redis refused a command for what it is, and not for the state that Redis is in.
func LacksCommand(err error) bool {
	if !IsRefusal(err) {
		return false
	}
	word, _, _ := strings.Cut(err.Error(), " ")
	if strings.HasSuffix(err.Error(), "is not supported") {
		return true // as miniredis says of a section of INFO
	}
	isOnReplica := strings.Contains(err.Error(), "replica instances")
	return word == "NOPERM" || word == "ERR" && !isOnReplica && !redis.IsMaxClientsError(err)
}

// reason returns an error as a sentence, without the place in the script.
func reason(err error) string {
	text, _, _ := strings.Cut(err.Error(), " script: ")
	text, _, _ = strings.Cut(text, ", with args beginning")
	return strings.TrimSuffix(text, ".") + "."
}
