package lock

import (
	"cmp"
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
)

var errNeedsFair = fault.New(fault.Invalid, "a quorum locker has only Acquire, TryAcquire and Do")

// HoldRequest asks for a [Hold].
type HoldRequest struct {
	Keys []string
	// TTL and Owner are by default those of the [Config].
	TTL   time.Duration
	Owner string
	// Wait bounds the time in the queue, as does the context. The default is not to wait.
	Wait time.Duration
	// Parent is the ID of a hold to nest in, from any process.
	Parent         string
	IdempotencyKey string
}

// Hold is a lease that belongs to whoever knows its ID. Nothing renews it but
// [Locker.Renew]. It suits work that spans processes; within one, use [Lease].
type Hold struct {
	// ID is a secret.
	ID     string
	Tokens map[string]int64
	// TTL is the time left.
	TTL      time.Duration
	Replayed bool
}

// Lock takes a [Hold], in the same queues as [Locker.Acquire].
func (l *Locker) Lock(ctx context.Context, req HoldRequest) (Hold, error) {
	if l.quorum != nil {
		return Hold{}, errNeedsFair
	}
	keys, err := inOrder(req.Keys)
	a := &attempt{secret: lease.NewSecret(), keys: codec.List(keys), count: len(keys), owner: cmp.Or(req.Owner, l.config.Owner), ttl: cmp.Or(req.TTL, l.config.TTL)}
	err = cmp.Or(err, check.TTL(a.ttl), check.Wait(req.Wait), checkOwner(a.owner), check.IdempotencyKey(req.IdempotencyKey), lease.OutsideCampaigns(ctx))
	if err == nil && req.Parent != "" {
		a.parent, err = l.parentSecret(ctx, req.Parent)
	}
	if err != nil {
		return Hold{}, err
	}
	a.receipt = digest.Receipt(req.IdempotencyKey, []string{"lock"}, a.keys, codec.Duration(a.ttl), req.Owner, req.Parent)
	reply, _, err := l.scope.Await(ctx, a.waiter(req.Wait))
	return l.readHold(reply, err)
}

// parentSecret returns the parent for the script, or "" for one in an earlier
// namespace. That one is in another slot, so it is checked now and not followed.
func (l *Locker) parentSecret(ctx context.Context, text string) (string, error) {
	parent, err := lease.ParseID("parent", text)
	switch {
	case err != nil:
		return "", err
	case parent.Kind == lease.Campaign:
		return "", fault.New(fault.LockOrder, "campaign locks come last, so nothing nests in one")
	case parent.Namespace > l.config.Namespace:
		return "", fault.New(fault.LockOrder, "namespace %q sorts before the parent's, %q", l.config.Namespace, parent.Namespace)
	case parent.Namespace == l.config.Namespace:
		return parent.Secret, nil
	}
	_, err = l.scope.Engine().Scope(program, parent.Namespace).Read(ctx, lockscript.Alive{Secret: parent.Secret}.Step())
	return "", err
}

func (l *Locker) readHold(reply codec.Reply, err error) (Hold, error) {
	if err != nil {
		return Hold{}, err
	}
	f := reply.Part()
	id := lease.ID{Kind: lease.Keys, Namespace: l.config.Namespace, Secret: f.Text()}
	hold := Hold{ID: id.String(), TTL: f.Duration(), Tokens: map[string]int64{}, Replayed: reply.Replayed()}
	tokens := parseTokens(f.List())
	for i, key := range f.List() {
		hold.Tokens[key] = tokens[i]
	}
	return hold, nil
}

// Renew extends a hold to its full TTL. One that has ended gives [ErrLost].
func (l *Locker) Renew(ctx context.Context, id string) (Hold, error) {
	return l.readHold(l.onHold(ctx, "renew", id))
}

// Release ends a hold, even if ctx is cancelled. One that had lapsed gives [ErrLost].
func (l *Locker) Release(ctx context.Context, id string) error {
	_, err := l.onHold(context.WithoutCancel(ctx), "release", id, "")
	return err
}

func (l *Locker) onHold(ctx context.Context, step, id string, more ...string) (codec.Reply, error) {
	if l.quorum != nil {
		return codec.Reply{}, errNeedsFair
	}
	secret, err := lease.SecretOf(id, lease.Keys, l.config.Namespace)
	if err != nil {
		return codec.Reply{}, err
	}
	return l.scope.Do(ctx, codec.Step{Name: step, Args: append([]string{secret}, more...), Weight: 2, Urgent: true})
}
