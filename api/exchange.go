package api

import (
	"cmp"
	"context"
	"net/netip"
	"time"

	"github.com/firstcome-go/firstcome/api/internal/admission"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

// exchange is what a handler is given: a request to read, the pass that admitted
// it, and the context for the calls made on its behalf.
type exchange struct {
	context.Context
	request
	caller
	pass pass
	// gated is the server's engine with the pass as its gate: see [exchange.store].
	gated engine.Engine

	server  *Server
	route   *route
	outcome string // for the metrics

	credential credentialSum
	// hasPrivateKey is set if the idempotency key belongs to the credential; see grantsSecret.
	hasPrivateKey bool
}

// store returns the server's store, as one whose calls tell the pass when they begin to wait.
func (x *exchange) store() *store.Store {
	x.gated = (*engine.Engine)(x.server.store).WithGate(&x.pass)
	return (*store.Store)(&x.gated)
}

// Value tells the calls made under the exchange its resend window.
func (x *exchange) Value(key any) any {
	if key == (digest.ResendWindowKey{}) && x.resendWindow > 0 {
		return x.resendWindow
	}
	return x.Context.Value(key)
}

// admit applies the checks from the cheapest to the most expensive. What it takes, finish returns.
func (x *exchange) admit() error {
	if err := x.checkLocal(); err != nil {
		return err
	}
	if err := x.checkBrowser(); err != nil {
		return err
	}
	unidentified := x.authenticate()
	x.pass.role = x.role
	if err := x.pass.admitAddress(); err != nil {
		return err
	}
	if err := x.authorise(unidentified); err != nil {
		return err
	}
	if x.role == shopper {
		if err := x.pass.admitUser(x.name); err != nil {
			return err
		}
	}
	if x.route.class == probe {
		return nil
	}
	// The body comes first, so that a slow client holds no slot.
	if x.route.class != upload {
		if err := x.readBody(maxBodyBytesOf(x.role)); err != nil {
			return err
		}
	}
	return x.pass.enter(x.route.class)
}

// finish returns whatever the exchange holds. It runs for every request, however that ends, and may run twice.
func (x *exchange) finish() {
	x.pass.leave()
	x.dropBody()
	if x.route.class == upload && x.outcome != "ok" {
		_ = x.control().SetReadDeadline(time.Now().Add(transferStall)) // net/http drains what is left of the file
	}
}

func (x *exchange) origin() netip.Addr {
	return admission.Proxies(x.server.config.TrustedProxies).Origin(x.gin.Request)
}

// acting returns the context of an administrative change, whose events then say who made it and why.
// It reads ?reason=, so it comes before issuer.
func (x *exchange) acting() context.Context { return coupon.WithActor(x, x.name, x.query("reason")) }

// issuer returns the issuer of ?namespace=, or the first error of any reader.
func (x *exchange) issuer() (*coupon.Issuer, error) {
	issuer, err := coupon.New(x.store(), coupon.Config{Namespace: x.query("namespace")})
	return issuer, cmp.Or(x.err, err)
}

// tickets returns the issuer for a call that can wait, or the first error of any reader.
func (x *exchange) tickets() (*ticket.Issuer, error) {
	issuer, err := ticket.New(x.store(), ticket.Config{})
	return issuer, cmp.Or(x.err, err)
}
