package redisenv

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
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

func (n node) persistence() Finding {
	f := Finding{Topic: "persistence", Level: Warning}
	f.Fix = cmp.Or(n.service.persistenceFix, unknownService.persistenceFix)
	save, saveIsKnown := n.config["save"]
	fsync := n.config["appendfsync"]
	switch {
	case n.service.durable:
		return Finding{Topic: f.Topic, Fact: n.service.name + " logs every write before it answers."}
	case n.info["aof_enabled"] == "":
		f.Fact = "its persistence is hidden, so a restart may lose everything."
	case n.info["aof_enabled"] == "0" && saveIsKnown && save == "":
		f.Fact = "it persists nothing, so a restart loses every campaign, coupon and ticket."
	case n.info["aof_enabled"] == "0":
		f.Fact = "it has no append-only file, so a crash loses every write since the last snapshot."
	case fsync == "always" && n.config["no-appendfsync-on-rewrite"] == "yes":
		f.Level = Note
		f.Fact = "it stops syncing during a rewrite, so a power cut then loses recent writes."
		f.Fix = "Set no-appendfsync-on-rewrite no."
	case fsync == "always":
		const fact = "it syncs every write to disk, so a crash loses nothing that was acknowledged."
		return Finding{Topic: f.Topic, Fact: fact}
	default:
		f.Level = Note
		f.Fact = "its appendfsync is " + cmp.Or(fsync, "hidden") +
			", so a power cut can lose the last seconds of writes and hand them out again."
		f.Fix = "Set appendfsync always, if the service allows it."
	}
	return f
}

func (n node) replication() Finding {
	f := Finding{Topic: "replicas", Level: Warning}
	acks := n.needs.Acks
	replicas, err := strconv.Atoi(n.info["connected_slaves"])
	const unknown = "so every write ends as outcome_unknown."
	switch {
	case n.info["role"] == "slave":
		f.Fact = "it is a replica, so it refuses every write."
		f.Fix = "Connect to the primary, or use a redis+sentinel:// URL."
	case n.service.durable && acks == 0:
		f.Level = Fine
		f.Fact = n.service.name + " keeps acknowledged writes through a failover by itself."
	case err != nil:
		f.Level = Note
		f.Fact = "its replicas are hidden."
	case acks > replicas:
		f.Fact = fmt.Sprintf("it has %d replicas and writes wait for %d, %s", replicas, acks, unknown)
		f.Fix = "Add replicas or lower --replicas."
	case acks > replicas-n.silentReplicas():
		f.Fact = fmt.Sprintf("%d of its %d replicas are not acknowledging and writes wait for %d, %s",
			n.silentReplicas(), replicas, acks, unknown)
		f.Fix = "Wait for them to finish syncing, or see why they have stalled."
	case replicas == 0:
		f.Level = Note
		f.Fact = "it has no replica, so losing its disk loses everything."
		f.Fix = "Keep backups, or add replicas and set --replicas."
	case acks == 0:
		f.Fact = "writes do not wait for its replicas, " +
			"so a failover can oversell, repeat a ticket number or give a lock two holders."
		f.Fix = "Set --replicas to 1 or more."
	case acks < replicas:
		f.Level = Note
		f.Fact = fmt.Sprintf("writes wait for %d of %d replicas, which survives the loss of the primary alone, "+
			"provided that it does not return in mid-failover.", acks, replicas)
		f.Fix = fmt.Sprintf("Give the replicas equal priority; set --replicas %d to survive more.", replicas)
	default:
		f.Level = Fine
		f.Fact = "writes wait for every replica, so a failover loses nothing that was acknowledged."
	}
	return f
}

// silentLag is how many seconds without an acknowledgement mark a stalled replica.
// A healthy one sends one each second.
const silentLag = 3

// silentReplicas counts those that are connected but still syncing, or stalled.
func (n node) silentReplicas() (silent int) {
	for i := 0; ; i++ {
		replica, listed := n.info["slave"+strconv.Itoa(i)]
		if !listed {
			return silent
		}
		fields := fieldsOf(replica)
		lag, _ := strconv.Atoi(fields.Get("lag"))
		if lag >= silentLag || fields.Has("state") && fields.Get("state") != "online" {
			silent++
		}
	}
}

// writes judges a trial. Only a missing WAIT is unsafe: every write would then take effect and be
// reported as unknown. The rest can pass by itself, as when Redis is loading or failing over.
func (n node) writes(t trial) Finding {
	f := Finding{Topic: "writes", Level: Warning}
	switch {
	case lacksCommand(t.waitErr):
		f.Level = Unsafe
		f.Fact = "it refuses WAIT, which --replicas needs: " + reason(t.waitErr)
		f.Fix = cmp.Or(n.service.waitFix, noWaitFix)
	case t.writeErr != nil:
		f.Fact = "a trial write failed: " + reason(t.writeErr)
		word, _, _ := strings.Cut(t.writeErr.Error(), " ")
		f.Fix = writeFixes[word]
	case t.acks < n.needs.Acks:
		f.Fact = fmt.Sprintf("a trial write reached %d of the %d replicas that it waited for.", t.acks, n.needs.Acks)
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

// lacksCommand reports whether Redis refused a command for what it is, and not for the state that Redis is in.
func lacksCommand(err error) bool {
	if !isRefusal(err) {
		return false
	}
	word, _, _ := strings.Cut(err.Error(), " ")
	return word == "NOPERM" || word == "ERR" && !strings.Contains(err.Error(), "replica")
}

// reason returns an error as a sentence, without the place in the script.
func reason(err error) string {
	text, _, _ := strings.Cut(err.Error(), " script: ")
	text, _, _ = strings.Cut(text, ", with args beginning")
	return strings.TrimSuffix(text, ".") + "."
}
