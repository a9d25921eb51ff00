// Code generated from openapi.yaml. DO NOT EDIT.

package api

// routeInputs has the inputs of each route, by its name.
var routeInputs = map[string]*inputs{
	"GET /console": {
		query: []string{"namespace"},
	},
	"GET /console/:file": {},
	"GET /healthz":       {},
	"HEAD /healthz":      {},
	"GET /metrics":       {},
	"GET /openapi.yaml":  {},
	"GET /readyz":        {},
	"HEAD /readyz":       {},
	"POST /v1/accept-loss": {
		takesBody: true,
		query:     []string{"namespace"},
	},
	"GET /v1/admission": {},
	"GET /v1/alarms":    {},
	"GET /v1/caller":    {},
	"GET /v1/campaigns": {
		query: []string{"namespace", "cursor", "limit"},
	},
	"DELETE /v1/campaigns/:id": {
		takesIfMatch: true,
		query:        []string{"namespace", "reason"},
	},
	"GET /v1/campaigns/:id": {
		query: []string{"namespace"},
	},
	"PATCH /v1/campaigns/:id": {
		takesIfMatch: true,
		takesBody:    true,
		query:        []string{"namespace", "reason"},
	},
	"PUT /v1/campaigns/:id": {
		takesBody: true,
		query:     []string{"namespace", "reason"},
	},
	"GET /v1/campaigns/:id/audit": {
		query: []string{"namespace"},
	},
	"DELETE /v1/campaigns/:id/codes": {
		query: []string{"namespace", "reason"},
	},
	"GET /v1/campaigns/:id/codes": {
		query: []string{"namespace", "format"},
	},
	"POST /v1/campaigns/:id/codes": {
		takesBody: true,
		query:     []string{"namespace", "column", "verbatim", "skip_odd", "header", "sheet", "encoding", "delimiter", "dry_run", "reason"},
	},
	"DELETE /v1/campaigns/:id/codes/:code": {
		query: []string{"namespace", "reason"},
	},
	"GET /v1/campaigns/:id/coupons": {
		query: []string{"namespace", "cursor", "limit", "format", "state"},
	},
	"GET /v1/campaigns/:id/history": {
		query: []string{"namespace", "cursor", "limit"},
	},
	"POST /v1/campaigns/:id/lock": {
		takesBody: true,
		query:     []string{"namespace"},
	},
	"GET /v1/campaigns/:id/status": {
		query: []string{"namespace"},
	},
	"POST /v1/campaigns/:id/stock": {
		takesIfMatch: true,
		takesBody:    true,
		query:        []string{"namespace", "reason"},
	},
	"GET /v1/coupons": {
		query: []string{"namespace", "user", "state", "cursor", "limit"},
	},
	"POST /v1/coupons": {
		takesBody: true,
		query:     []string{"namespace", "campaign"},
		lists:     []string{"campaign"},
	},
	"GET /v1/coupons/:code": {
		query: []string{"namespace"},
	},
	"POST /v1/coupons/:code/redeem": {
		takesBody: true,
		query:     []string{"namespace"},
	},
	"POST /v1/coupons/:code/revoke": {
		takesBody: true,
		query:     []string{"namespace", "reason"},
	},
	"POST /v1/coupons/:code/unredeem": {
		takesBody: true,
		query:     []string{"namespace", "reason"},
	},
	"GET /v1/events": {
		query: []string{"namespace", "limit", "after", "mark", "cursor", "wait"},
	},
	"POST /v1/events/trim": {
		takesBody: true,
		query:     []string{"namespace"},
	},
	"POST /v1/forget-replicas": {},
	"POST /v1/leases": {
		takesBody: true,
		query:     []string{"namespace"},
	},
	"DELETE /v1/leases/:id":     {},
	"POST /v1/leases/:id/renew": {},
	"GET /v1/locks": {
		query: []string{"namespace", "key"},
	},
	"POST /v1/locks/break": {
		takesBody: true,
		query:     []string{"namespace"},
	},
	"GET /v1/locks/held": {
		query: []string{"namespace", "cursor", "limit"},
	},
	"GET /v1/losses": {},
	"GET /v1/position": {
		query: []string{"namespace", "user"},
	},
	"GET /v1/reservations": {
		query: []string{"namespace", "user", "campaign", "state", "cursor", "limit"},
	},
	"POST /v1/reservations": {
		takesBody: true,
		query:     []string{"namespace"},
	},
	"DELETE /v1/reservations/:id": {
		query: []string{"namespace", "reason"},
	},
	"GET /v1/reservations/:id": {
		query: []string{"namespace", "wait", "seen"},
	},
	"POST /v1/reservations/:id/confirm": {
		takesBody: true,
		query:     []string{"namespace"},
	},
	"POST /v1/reservations/:id/extend": {
		takesBody: true,
		query:     []string{"namespace"},
	},
	"GET /v1/sequences": {
		query: []string{"cursor", "limit"},
	},
	"DELETE /v1/sequences/:seq": {},
	"GET /v1/sequences/:seq":    {},
	"PATCH /v1/sequences/:seq": {
		takesBody: true,
	},
	"PUT /v1/sequences/:seq": {
		takesBody: true,
	},
	"GET /v1/sequences/:seq/audit": {},
	"POST /v1/sequences/:seq/claims": {
		takesBody: true,
	},
	"POST /v1/sequences/:seq/claims/check-in": {
		takesBody: true,
	},
	"POST /v1/sequences/:seq/import": {
		takesBody: true,
		query:     []string{"delimiter", "columns", "states", "encoding", "sheet", "dry_run"},
	},
	"POST /v1/sequences/:seq/purge": {
		takesBody: true,
	},
	"POST /v1/sequences/:seq/retry": {
		takesBody: true,
	},
	"GET /v1/sequences/:seq/tickets": {
		query: []string{"cursor", "limit", "state", "queue", "parent", "group", "label", "format", "delimiter", "columns", "states"},
	},
	"POST /v1/sequences/:seq/tickets": {
		takesBody: true,
	},
	"GET /v1/sequences/:seq/tickets/:id": {
		query: []string{"wait"},
	},
	"POST /v1/sequences/:seq/tickets/:id/cancel": {
		takesBody: true,
	},
	"POST /v1/sequences/:seq/tickets/:id/complete": {
		takesBody: true,
	},
	"POST /v1/sequences/:seq/tickets/:id/extend": {
		takesBody: true,
	},
	"POST /v1/sequences/:seq/tickets/:id/fail": {
		takesBody: true,
	},
	"POST /v1/sequences/:seq/tickets/:id/release": {
		takesBody: true,
	},
	"POST /v1/sequences/:seq/tickets/:id/retry": {},
}
