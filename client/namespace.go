package client

import (
	"net/http"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// takesNamespace reports whether the call's route has that parameter. The others could refuse it.
func (c *call) takesNamespace() bool {
	switch {
	case slices.Contains([]string{"/readyz", "/v1/caller", "/v1/admission", "/v1/alarms"}, c.template):
		return false
	case c.template == "/v1/losses", c.template == "/v1/forget-replicas", c.namesSequence:
		return false
	case strings.HasPrefix(c.template, "/v1/leases/"): // the id names its namespace
		return false
	}
	return !strings.HasPrefix(c.template, "/v1/sequences")
}

// checkNamespace keeps a client for "staging" from destroying tickets, which every namespace shares.
// It may do the rest, as one client often serves a program's campaigns and its tickets.
func (client *Client) checkNamespace(c *call) error {
	destroysTickets := c.template == "/v1/sequences/%s" && c.method == http.MethodDelete ||
		c.template == "/v1/sequences/%s/purge"
	if namespace := client.config.Namespace; destroysTickets && namespace != "" && namespace != check.DefaultNamespace {
		return fault.Field("namespace", "is %q, but sequences have no namespace; "+
			"use a client with none to delete or purge one", namespace)
	}
	return nil
}
