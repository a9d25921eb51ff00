package redisenv

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strconv"
	"sync"

	"github.com/redis/go-redis/v9"
)

// silentLag is how many seconds without an ack mark a stalled replica. A healthy one sends one each second.
const silentLag = 3

// Replica is what a primary's INFO says of one.
type Replica struct {
	// Address is empty for one that has no port, such as `redis-cli --rdb`.
	Address string
	// ID is its address, and a mark if an earlier one has the same, as behind NAT.
	ID string
	// Offset is how much of the primary's stream it has acknowledged.
	Offset int64
	// IsSyncing says that it is being sent a whole copy.
	IsSyncing bool
	// KeepsUp says that it seems to acknowledge. Its state alone would not do: a stalled one stays online for a minute.
	KeepsUp bool
}

// ReplicasIn returns the replicas that a primary's INFO counts. One that it does not describe is taken to keep up.
func ReplicasIn(info map[string]string) []Replica {
	count, _ := strconv.Atoi(info["connected_slaves"])
	replicas := make([]Replica, max(count, 0))
	seen := map[string]int{}
	for i := range replicas {
		fields := fieldsOf(info["slave"+strconv.Itoa(i)])
		lag, _ := strconv.Atoi(fields.Get("lag"))
		replicas[i].IsSyncing = fields.Has("state") && fields.Get("state") != "online"
		replicas[i].KeepsUp = !replicas[i].IsSyncing && lag < silentLag
		if port := fields.Get("port"); port != "" && port != "0" {
			replicas[i].Address = net.JoinHostPort(fields.Get("ip"), port)
		}
		replicas[i].Offset, _ = strconv.ParseInt(fields.Get("offset"), 10, 64)
		seen[replicas[i].Address]++
		replicas[i].ID = replicas[i].Address + "#" + strconv.Itoa(seen[replicas[i].Address])
	}
	return replicas
}

// Ackers returns the ids of the replicas that have a write. WAIT gives only their number, so this also takes the
// INFO that followed it. Offsets only rise, so whichever replica is level with that many of the furthest has the write.
func Ackers(acks int, info string) (ids []string) {
	replicas := ReplicasIn(ParseInfo(info))
	if acks == 0 || acks > len(replicas) {
		return nil // one of them has gone since, and so could be any
	}
	slices.SortStableFunc(replicas, func(a, b Replica) int { return cmp.Compare(b.Offset, a.Offset) })
	least := replicas[acks-1].Offset
	for i, replica := range replicas {
		// A managed service may show no offsets.
		if i < acks || least > 0 && replica.Offset == least {
			ids = append(ids, replica.ID)
		}
	}
	return ids
}

// KeepingUp counts the replicas that seem to acknowledge. Only a trial write can tell for sure.
func KeepingUp(replicas []Replica) (count int) {
	for _, replica := range replicas {
		if replica.KeepsUp {
			count++
		}
	}
	return count
}

// SurveyReplicas judges every replica by what would matter once a failover had made it a primary.
func SurveyReplicas(ctx context.Context, client redis.UniversalClient, needs Needs) []Finding {
	var (
		mu       sync.Mutex
		findings []Finding
	)
	// Survey reports the primaries that cannot be listed.
	_ = EachPrimary(ctx, client, func(ctx context.Context, primary *redis.Client) error {
		var group sync.WaitGroup
		for _, address := range replicasOf(ctx, client, primary) {
			group.Go(func() {
				found := surveyReplica(ctx, client, OptionsFor(address, primary), needs)
				mu.Lock()
				defer mu.Unlock()
				for _, finding := range found {
					finding.Node = address + ", a replica of " + Address(primary)
					findings = append(findings, finding)
				}
			})
		}
		group.Wait()
		return nil
	})
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Node, b.Node) })
	return findings
}

func surveyReplica(ctx context.Context, client redis.UniversalClient, options *redis.Options, needs Needs) []Finding {
	replica := redis.NewClient(options)
	defer func() { _ = replica.Close() }()
	if err := replica.Ping(ctx).Err(); err != nil {
		return []Finding{inaccessible(err)}
	}
	n := describe(ctx, client, replica)
	n.needs = needs
	return append([]Finding{n.version(), n.eviction(), n.persistence()}, n.coverage()...)
}

// inaccessible is only a note for a replica that is out of reach, as a managed service's always are.
func inaccessible(err error) Finding {
	f := Finding{Topic: "access", Level: Note}
	f.Fact = "it cannot be reached from here, so it is not checked: " + reason(err)
	f.Fix = "Make sure that it has its primary's settings."
	if IsRefusal(err) {
		f.Level = Warning
		f.Fact = "it refuses firstcome, and so could not take over: " + reason(err)
		f.Fix = "Give it its primary's users and passwords, or wait if it is loading."
	}
	return f
}

// replicasOf returns the addresses that a failover would give to clients. Sentinels read theirs from INFO too.
func replicasOf(ctx context.Context, client redis.UniversalClient, primary *redis.Client) (addresses []string) {
	if _, isCluster := client.(*redis.ClusterClient); isCluster {
		return replicasInShard(ctx, primary)
	}
	info, _ := readInfo(ctx, primary) // Survey reports that the replicas are hidden
	for _, replica := range ReplicasIn(info) {
		if replica.Address != "" {
			addresses = append(addresses, replica.Address)
		}
	}
	return addresses
}

// replicasInShard asks a primary, as the Cluster client leaves out a replica that has been sent no write yet.
func replicasInShard(ctx context.Context, primary *redis.Client) (addresses []string) {
	options := primary.Options()
	for _, shard := range primary.ClusterShards(ctx).Val() {
		var isOurs bool
		var replicas []string
		for _, member := range shard.Nodes {
			address := addressOf(member, options.TLSConfig != nil)
			isOurs = isOurs || address == options.NodeAddress || address == options.Addr
			if member.Role == "replica" {
				replicas = append(replicas, address)
			}
		}
		if isOurs {
			addresses = append(addresses, replicas...)
		}
	}
	return addresses
}

func addressOf(member redis.Node, isTLS bool) string {
	host, port := member.Endpoint, member.Port
	if host == "" || host == "?" {
		host = member.IP
	}
	if isTLS && member.TLSPort != 0 {
		port = member.TLSPort
	}
	return net.JoinHostPort(host, strconv.FormatInt(port, 10))
}

// OptionsFor gives another node the primary's credentials. The primary's
// dialer will not do, as a Sentinel client's goes to the primary whatever the address.
func OptionsFor(address string, primary *redis.Client) *redis.Options {
	o := primary.Options()
	return &redis.Options{
		Addr:                         address,
		Username:                     o.Username,
		Password:                     o.Password,
		CredentialsProvider:          o.CredentialsProvider,
		CredentialsProviderContext:   o.CredentialsProviderContext,
		StreamingCredentialsProvider: o.StreamingCredentialsProvider,
		Dialer:                       dialerOfHosts(o.TLSConfig, o.DialTimeout),
		DialTimeout:                  o.DialTimeout,
		DialerRetries:                1,
		MaxRetries:                   -1,
		ContextTimeoutEnabled:        true,
		MaintNotificationsConfig:     noNotifications(),
	}
}

// OptionsForSentinel returns how to reach one of a failover client's Sentinels.
func OptionsForSentinel(address string, o *redis.FailoverOptions) *redis.Options {
	return &redis.Options{
		Addr:                     address,
		Username:                 o.SentinelUsername,
		Password:                 o.SentinelPassword,
		Dialer:                   o.Dialer,
		DialerRetries:            1,
		MaxRetries:               -1,
		ContextTimeoutEnabled:    true,
		DisableIdentity:          true,
		MaintNotificationsConfig: noNotifications(),
	}
}
