package main

import (
	"os"
	"os/exec"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/client/outbox"
)

// recordOutbox writes an outbox for a namespace and a sequence of one name, through the release's server.
// It comes first in its phase, as a server cleans up whatever is on the agenda.
func recordOutbox(name string) {
	coupons(name).do("CreateCampaign", "open", obj{"Stock": 5})
	tickets().do("CreateSequence", name, obj{})
	server := exec.Command(os.Getenv("FIRSTCOME"), "serve",
		"--listen", os.Getenv("LISTEN"), "--redis", "redis://"+os.Getenv("REDIS"))
	check(server.Start())
	defer server.Wait()
	defer server.Process.Kill()
	time.Sleep(3 * time.Second)
	c := must(client.New(client.Config{Servers: []string{"http://" + os.Getenv("LISTEN")}, Namespace: name}))

	box := must(outbox.Open(os.Getenv("OUTBOX")))
	must(box.AddTicket(name, wire.TicketRequest{Payload: wire.JSON(`"delivered"`)}, ""))
	must(box.AddTicket(name+"-missing", wire.TicketRequest{Payload: wire.JSON(`"refused"`)}, "refused"))
	must(box.AddIssue(wire.IssueRequest{User: "refused", Campaigns: []string{"missing"}}, ""))
	check(box.Flush(ctx, c, nil))

	// The server has taken these two, as if the program had crashed before it could note that.
	sentTicket := must(box.AddTicket(name, wire.TicketRequest{Payload: wire.JSON(`{"z":1,"a":"sent"}`)}, ""))
	must(c.CreateTicket(ctx, name, *sentTicket.Ticket, client.WithKey(sentTicket.Key)))
	sentIssue := must(box.AddIssue(wire.IssueRequest{User: "sent", Campaigns: []string{"open"}}, ""))
	must(c.Issue(ctx, *sentIssue.Issue, client.WithKey(sentIssue.Key)))

	must(box.AddTicket(name, unsentTicket(wire.TicketRequest{
		Payload: wire.JSON(`{"z":2,"a":"김"}`), Queue: "q", Parent: "p", Labels: []string{"l"},
		Fingerprint: []string{"f"},
	}), "unsent"))
	wait := wire.Duration(5 * time.Second)
	must(box.AddIssue(wire.IssueRequest{User: "unsent", Campaigns: []string{"open"}, Wait: &wait}, "unsent"))
	check(box.Close())
}
