package redisenv

import (
	"net"
	"regexp"
	"strings"

	"github.com/redis/go-redis/v9"
)

// service is a way of hosting Redis, and how each setting is changed there.
// All of it comes from the vendors' documents. See docs/managed-redis.md.
type service struct {
	name  string
	hosts *regexp.Regexp
	// flaw is why no setting can make it safe.
	flaw string
	// durable says that it keeps every acknowledged write through a crash or a failover, with no WAIT.
	durable bool

	evictionFix, persistenceFix, versionFix, waitFix string
}

const (
	upgradeFix = "Upgrade to Redis 7.0 or Valkey 8, or later."
	noWaitFix  = "Allow WAIT, or accept that risk with --max-replicas 0 (store.NoReplicas in Go)."
)

var (
	selfHosted = service{
		evictionFix:    "Set maxmemory-policy to noeviction.",
		persistenceFix: "Give it the settings appendonly yes, appendfsync always and no-appendfsync-on-rewrite no.",
	}
	// unknownService has a name that says nothing, but blocks CONFIG as managed services do.
	unknownService = service{
		evictionFix:    "Set maxmemory-policy to noeviction; on a managed service, do that in the instance's settings.",
		persistenceFix: "Set appendonly yes and appendfsync always, and allow INFO and CONFIG GET to show that.",
	}
)

// services are tried in order.
var services = []service{
	{
		name:        "ElastiCache Serverless",
		hosts:       regexp.MustCompile(`\.serverless\..*cache\.amazonaws\.com(\.cn)?$`),
		flaw:        "it always evicts and has no WAIT",
		evictionFix: "The policy is fixed there. Use MemoryDB, or ElastiCache with nodes.",
		waitFix:     "Use MemoryDB, or ElastiCache with nodes.",
	},
	{
		name:           "ElastiCache",
		hosts:          regexp.MustCompile(`\.cache\.amazonaws\.com(\.cn)?$`),
		evictionFix:    "Attach a custom parameter group in which maxmemory-policy is noeviction.",
		persistenceFix: "Add a Multi-AZ replica, or use MemoryDB.",
	},
	{
		name:        "MemoryDB",
		hosts:       regexp.MustCompile(`\.memorydb\..*amazonaws\.com(\.cn)?$`),
		durable:     true,
		evictionFix: "Attach a custom parameter group in which maxmemory-policy is noeviction.",
		waitFix:     "Leave out --replicas, as MemoryDB needs no acknowledgements.",
	},
	{
		name:           "Azure Cache for Redis",
		hosts:          regexp.MustCompile(`\.redis\.cache\.windows\.net$`),
		versionFix:     "Its Basic, Standard and Premium tiers stop at 6.0. Move to Azure Managed Redis.",
		evictionFix:    "Set the instance's eviction policy to noeviction.",
		persistenceFix: "Turn on high availability, which adds a replica.",
	},
	{
		name:           "Azure Managed Redis",
		hosts:          regexp.MustCompile(`\.redis\.azure\.net$`),
		evictionFix:    "Set the instance's eviction policy to NoEviction.",
		persistenceFix: "Turn on high availability, which adds a replica.",
	},
	{
		name:           "Redis Cloud",
		hosts:          regexp.MustCompile(`\.(redis-cloud\.com|redislabs\.com|db\.redis\.io)$`),
		evictionFix:    "Set the database's data eviction policy to no eviction.",
		persistenceFix: "Turn on the database's replication.",
		waitFix:        "Move to a plan that has WAIT.",
	},
	{
		name:  "Upstash",
		hosts: regexp.MustCompile(`\.upstash\.io$`),
		flaw:  "it is only eventually consistent",
	},
}

// serviceOf goes by the address that the user gave, as a Cluster may name its nodes by number.
func serviceOf(client redis.UniversalClient, hidesConfig bool) service {
	host, _, _ := net.SplitHostPort(firstAddress(client))
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	for _, s := range services {
		if s.hosts.MatchString(host) {
			return s
		}
	}
	if hidesConfig {
		return unknownService
	}
	return selfHosted
}
