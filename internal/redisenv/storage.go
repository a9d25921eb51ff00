package redisenv

import (
	"cmp"
	"context"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// Fitness is whether a primary's settings let it be written to.
type Fitness struct {
	// Unsafe, if set, refuses every write, and NotDurable those of coupons and tickets.
	Unsafe, NotDurable *fault.Error
	// KeepsWrites says that the service keeps acknowledged writes through a failover by itself.
	KeepsWrites bool

	address string
	service service
}

// Judge reads a primary's settings.
func Judge(ctx context.Context, client redis.UniversalClient, primary *redis.Client, needs Needs) (Fitness, error) {
	n, err := read(ctx, client, primary)
	fitness := Fitness{KeepsWrites: n.service.durable, address: Address(primary), service: n.service}
	for _, f := range []Finding{n.eviction(), n.version(), n.persistence()} {
		f.Node = fitness.address
		fitness.Unsafe = cmp.Or(fitness.Unsafe, f.Unsupported())
		fitness.NotDurable = cmp.Or(fitness.NotDurable, needs.RefuseStorage(f))
	}
	return fitness, err
}

// WaitRefusal returns the error for a primary that has replicas and no WAIT, if that is what err shows.
func (fitness Fitness) WaitRefusal(err error) *fault.Error {
	if !LacksCommand(err) {
		return nil
	}
	f := lacksWait(fitness.service, err)
	f.Node = fitness.address
	return f.Unsupported()
}

// Unsupported returns the error for a finding that is [Unsafe], and otherwise nil.
func (f Finding) Unsupported() *fault.Error {
	if f.Level != Unsafe {
		return nil
	}
	return fault.New(fault.Unsupported, "%s", f)
}

// RefuseStorage returns the error for a finding that rules out coupons and tickets, or nil.
func (n Needs) RefuseStorage(f Finding) *fault.Error {
	if !f.NotDurable || n.AllowDataLoss {
		return nil
	}
	f.Fix = strings.TrimSuffix(f.Fix, ".") + ", or accept the risk with --allow-data-loss (AllowDataLoss in Go)."
	return fault.New(fault.NotDurable, "%s", f)
}

func (n node) persistence() Finding {
	f := Finding{Topic: "persistence"}
	flaw := n.storageFlaw()
	hasReplica := n.info["role"] == "slave" || len(ReplicasIn(n.info)) > 0
	switch {
	case n.service.durable:
		f.Fact = n.service.name + " logs every write before it answers."
	case n.isDouble:
		f.Level = Note
		f.Fact = "it is a stand-in for Redis, which does not say what it keeps."
	case flaw == "":
		f.Fact = "it syncs every write to disk, so a crash loses nothing that was acknowledged."
	case n.service.name != "" && n.service.flaw == "" && hasReplica:
		f.Level = Note
		f.Fact = n.service.name + " promotes a replica, so writes are lost only if all nodes fail together."
	default:
		f.Level = Warning
		f.NotDurable = true
		f.Fact = flaw + ", so a crash can hand the same things out again."
		f.Fix = cmp.Or(n.service.persistenceFix, unknownService.persistenceFix)
	}
	return f
}

// storageFlaw returns "" if the node is seen to sync every write.
func (n node) storageFlaw() string {
	switch n.info["aof_enabled"] {
	case "0":
		return noAppendOnlyFile
	case "":
		return "it hides INFO, which shows its replicas and restarts"
	}
	return syncFlaw(n.config)
}

const noAppendOnlyFile = "it has no append-only file"

// syncFlaw returns "" if some settings sync every write. INFO cannot show that; only CONFIG can.
func syncFlaw(config map[string]string) string {
	fsync := config["appendfsync"]
	switch {
	case config["appendonly"] == "no":
		return noAppendOnlyFile
	case fsync == "":
		return "it hides whether it syncs every write"
	case fsync != "always":
		return "its appendfsync is " + fsync
	case config["no-appendfsync-on-rewrite"] == "yes":
		return "it stops syncing during a rewrite"
	}
	return ""
}
