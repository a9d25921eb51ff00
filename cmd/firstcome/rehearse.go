//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/rehearse"
)

type rehearseCommand struct {
	Server []string `placeholder:"URL" help:"The server to rehearse against. Without it, a temporary one is started."`

	Namespace   string `type:"name" default:"rehearsal" env:"-" help:"Keeps its events out of your own feed."`
	Stock       int64  `default:"1000" help:"How many coupons there are."`
	Users       int    `default:"10000" help:"How many users ask; two in five ask twice."`
	Connections int    `default:"128" help:"How many requests are in flight."`
	Keep        bool   `help:"Keep the campaign afterwards. One with violations is always kept."`
	jsonFlag
}

func (r *rehearseCommand) Run(ctx context.Context) error {
	plan := rehearse.Plan{Stock: r.Stock, Users: r.Users, Connections: r.Connections, Keep: r.Keep}
	if err := plan.Validate(); err != nil {
		return err
	}
	if len(r.Server) > 0 {
		return r.rehearse(ctx, r.Server, plan)
	}
	dir, err := os.MkdirTemp("", "firstcome")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan error, 1)
	go func() {
		log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
		served <- (&serveCommand{DataDir: dir}).serve(serving, listener, nil, api.Config{Logger: log})
	}()
	err = r.rehearse(ctx, []string{"http://" + listener.Addr().String()}, plan)
	stop()
	return cmp.Or(<-served, err)
}

func (r *rehearseCommand) rehearse(ctx context.Context, servers []string, plan rehearse.Plan) error {
	c, err := client.New(client.Config{
		Servers: servers, Namespace: r.Namespace, Credential: credential(), Retries: 5,
		HTTPClient: &http.Client{Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: r.Connections,
		}},
	})
	if err != nil {
		return err
	}
	defer c.Close()
	bar := newProgress("rehearsing", int64(plan.Requests()), false)
	plan.Progress = func() { _ = bar.Add(1) }
	report, err := rehearse.Run(ctx, c, plan)
	_ = bar.Close()
	if err != nil {
		return err
	}
	if r.JSON {
		err = printJSON(report)
	} else {
		printReport(report)
	}
	if len(report.Violations) > 0 {
		return errors.New("the rehearsal found violations; its campaign is kept for inspection")
	}
	return err
}

func printReport(r rehearse.Report) {
	fmt.Printf("campaign  %s\n", r.Campaign)
	fmt.Printf("rate      %d requests/s (%d in %s)\n", r.PerSecond, r.Requests, r.Elapsed)
	fmt.Printf("latency   p50 %s  p90 %s  p99 %s  max %s\n", r.P50, r.P90, r.P99, r.Max)
	fmt.Print("outcomes")
	for _, outcome := range slices.Sorted(maps.Keys(r.Outcomes)) {
		fmt.Printf("  %s %d", outcome, r.Outcomes[outcome])
	}
	if len(r.Violations) == 0 {
		fmt.Printf("\naudit     ok: replies, records and events agree on %d coupons\n", r.Audit.Checked)
		return
	}
	fmt.Println("\naudit     FAILED")
	for _, violation := range r.Violations {
		stdout.printf("          %s\n", violation)
	}
}
