package api

import (
	"cmp"
	"strings"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/lease"
)

// authenticate finds out who calls. Its error matters only if the route needs to know.
func (x *exchange) authenticate() error {
	if x.server.config.open() {
		x.caller = caller{role: admin, name: roleNames[admin]}
		return nil
	}
	scheme, credential, _ := strings.Cut(x.header("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return fault.Unauthenticated
	}
	credential = strings.TrimSpace(credential)
	x.credential = sumOf(credential)
	if owner, isKey := x.server.keys()[x.credential]; isKey {
		x.caller = owner
		return nil
	}
	user, err := x.server.shoppers.User(x, credential, x.credential)
	if err == nil {
		x.caller = caller{role: shopper, name: user}
	}
	return err
}

func (x *exchange) authorise(unidentified error) error {
	accepted := x.route.access
	if x.pass.onAdminEndpoint() && accepted != anyone {
		accepted = admin
		if x.route.path == metricsPath {
			accepted = anyone
		}
	}
	switch {
	case accepted == anyone:
		return nil
	case unidentified != nil:
		x.gin.Header("WWW-Authenticate", "Bearer")
		return unidentified
	}
	return cmp.Or(x.require(accepted), x.checkReach())
}

func (x *exchange) require(accepted role) error {
	if x.role.mayUse(accepted) {
		return nil
	}
	return fault.New(fault.Forbidden, "this needs a key with the role %s; the caller's role is %s",
		keyRolesOf(accepted), roleNames[x.role])
}

// checkReach keeps a confined key to its own.
func (x *exchange) checkReach() error {
	if x.reach == nil {
		return nil
	}
	switch subjectOf(x.route.path) {
	case theWholeServer:
		return fault.New(fault.Forbidden, "this covers every namespace, and this key is confined")
	case theCallersOwn:
		return nil // the handler leaves out the rest
	case aLease:
		id, err := lease.ParseID("id", x.param("id"))
		if err != nil {
			return err
		}
		return x.checkNamespace(id.Namespace)
	case aSequence:
		return x.checkSequence(x.param("seq"))
	case whatTheBodyNames:
		return nil // the handler checks, once it has the body
	default:
		return x.checkNamespace(x.query("namespace"))
	}
}

func (x *exchange) checkSequence(sequence string) error {
	if !x.reachesSequence(sequence) {
		return fault.New(fault.Forbidden, "this key is not for the sequence %.128q", sequence)
	}
	return nil
}

func (x *exchange) checkNamespace(namespace string) error {
	namespace = cmp.Or(namespace, check.DefaultNamespace)
	if !x.reachesNamespace(namespace) {
		return fault.New(fault.Forbidden, "this key is not for the namespace %.128q", namespace)
	}
	return nil
}

// ownUser returns the user that a request is for. A shopper may name only itself.
func (x *exchange) ownUser(named string) string {
	if x.role != shopper {
		return named
	}
	if named != "" && named != x.name {
		x.note(fault.New(fault.Forbidden, "a shopper's token is only for its own user"))
	}
	return x.name
}
