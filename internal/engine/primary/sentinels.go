package primary

import (
	"cmp"
	"context"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/redisenv"
)

// A Sentinel pings each node every second, but by default takes 30 s to declare one down, which no lease would
// survive. So a node that it has not heard from for silentAfter counts as down. The old primary counts as down
// once it has been seen for deposedAfter not to be a replica, as it is made one only after 8 s.
const (
	silentAfter  = 2 * time.Second
	deposedAfter = 1500 * time.Millisecond
)

// instance is a Sentinel's entry for a node, or for another Sentinel.
type instance map[string]string

func (i instance) address() string { return net.JoinHostPort(i["ip"], i["port"]) }

func (i instance) has(flag string) bool { return slices.Contains(strings.Split(i["flags"], ","), flag) }

func (i instance) number(field string) int64 { return codec.ParseInt(i[field]) }

func (i instance) isDown() bool {
	return i.has("s_down") || i.has("disconnected") || i.number("last-ok-ping-reply") > silentAfter.Milliseconds()
}

func (i instance) isPromotable() bool {
	isDeposed := i["role-reported"] == "master" && i.number("role-reported-time") > deposedAfter.Milliseconds()
	return !i.isDown() && !isDeposed && i["slave-priority"] != "0"
}

// view is what one Sentinel knows.
type view struct {
	primary          instance
	replicas, others []map[string]string
}

// ask takes the run id of the node that this process takes for the primary.
func (s *sentinels) ask(ctx context.Context, node *redis.Client, run string) testimony {
	options := s.known()
	if options == nil {
		return withNobodyToAsk(ctx, node)
	}
	views, anyRefused := askEach(ctx, options, options.SentinelAddrs)
	s.noteAnswers(len(views))
	if len(views) == 0 && anyRefused {
		return withNobodyToAsk(ctx, node)
	}
	var others []string
	for _, v := range views {
		for _, other := range v.others {
			if _, answered := views[other["runid"]]; !answered {
				others = append(others, instance(other).address())
			}
		}
	}
	slices.Sort(others)
	more, _ := askEach(ctx, options, slices.Compact(others))
	maps.Copy(views, more)
	return weigh(slices.Collect(maps.Values(views)), run)
}

// withNobodyToAsk lets the count fall. But a Sentinel client must at least be able to ask its own Sentinels for the
// primary, which its dialer does. If they name another node, go-redis then drops its connections to this one.
func withNobodyToAsk(ctx context.Context, node *redis.Client) testimony {
	if !redisenv.UsesSentinel(node) {
		return testimony{vouches: true}
	}
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	conn, err := node.Options().Dialer(ctx, "tcp", "")
	return testimony{vouches: err == nil && conn.Close() == nil}
}

// askEach returns the views of the Sentinels that answer, by their ids.
func askEach(
	ctx context.Context, options *redis.FailoverOptions, addresses []string,
) (views map[string]view, anyRefused bool) {
	views = map[string]view{}
	var mu sync.Mutex
	var asking sync.WaitGroup
	for _, address := range addresses[:min(len(addresses), maxSentinels)] {
		asking.Go(func() {
			id, v, err := askOne(ctx, options, address)
			mu.Lock()
			defer mu.Unlock()
			anyRefused = anyRefused || redisenv.IsRefusal(err)
			if err == nil {
				views[id] = v
			}
		})
	}
	asking.Wait()
	return views, anyRefused
}

func askOne(ctx context.Context, options *redis.FailoverOptions, address string) (id string, _ view, _ error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	sentinel := redis.NewSentinelClient(redisenv.OptionsForSentinel(address, options))
	defer func() { _ = sentinel.Close() }()
	myID := redis.NewStringCmd(ctx, "sentinel", "myid")
	if err := sentinel.Process(ctx, myID); err != nil {
		return "", view{}, err
	}
	replicas := sentinel.Replicas(ctx, options.MasterName)
	others := sentinel.Sentinels(ctx, options.MasterName)
	// This comes last, so that a failover which began during the other questions shows in it.
	primary := sentinel.Master(ctx, options.MasterName)
	err := cmp.Or(replicas.Err(), others.Err(), primary.Err())
	return myID.Val(), view{primary.Val(), replicas.Val(), others.Val()}, err
}

func weigh(views []view, run string) testimony {
	var total, latest int64
	for _, v := range views {
		total = max(total, v.primary.number("num-other-sentinels")+1)
		latest = max(latest, v.primary.number("config-epoch"))
	}
	majority := total/2 + 1
	var vouching int64
	downVotes := map[string]int64{}
	for _, v := range views {
		if v.primary.number("config-epoch") < latest {
			continue // it has yet to hear of the last failover
		}
		if v.primary.has("failover_in_progress") || v.primary["runid"] != run {
			return testimony{}
		}
		if !v.primary.isDown() {
			vouching++
		}
		for _, entry := range v.replicas {
			replica := instance(entry)
			votes := downVotes[replica.address()]
			if !replica.isPromotable() {
				votes++
			}
			downVotes[replica.address()] = votes
		}
	}
	said := testimony{vouches: vouching >= majority, seesSilence: true}
	for address, votes := range downVotes {
		if votes < majority {
			said.promotable = append(said.promotable, address)
		}
	}
	return said
}
