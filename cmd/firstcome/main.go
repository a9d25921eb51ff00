//go:build unix

// Command firstcome serves the HTTP API and is the operator's tool for it.
package main

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	_ "time/tzdata" // for daily waves, as the image has no zone database

	"github.com/alecthomas/kong"
	"github.com/gin-gonic/gin"
	"github.com/redis/go-redis/v9/logging"

	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/job"
)

type commands struct {
	Serve       serveCommand        `cmd:"" help:"Serve the HTTP API."`
	Campaign    campaignCommands    `cmd:"" help:"Create, watch and change campaigns."`
	Coupon      couponCommands      `cmd:"" help:"Issue, find, redeem and revoke coupons."`
	Reservation reservationCommands `cmd:"" help:"Keep a unit while someone pays, or wait for one."`
	Events      eventsCommand       `cmd:"" help:"Print the feed of changes."`
	Ticket      ticketCommands      `cmd:"" help:"Create, claim and finish numbered tickets."`
	Lock        lockCommands        `cmd:"" help:"Run a command under a lock, or see who holds one."`
	Doctor      doctorCommand       `cmd:"" help:"Check a Redis, and say what a crash or failover could lose."`
	Backup      backupCommand       `cmd:"" help:"Copy the data to a file."`
	Restore     restoreCommand      `cmd:"" help:"Put a backup into a Redis or a data directory, and audit it."`
	Losses      lossesCommand       `cmd:"" help:"List what is stopped after lost writes, a restore or a move."`
	AcceptLoss  acceptLossCommand   `cmd:"" help:"Start a stopped namespace or sequence again."`

	ForgetReplicas forgetReplicasCommand `cmd:"" help:"Stop waiting for replicas that are gone for good."`

	Migrate  migrateCommand  `cmd:"" help:"Convert data that an earlier release stored, ahead of its first use."`
	Ready    readyCommand    `cmd:"" help:"Exit with 0 if a server can write to its Redis; for health checks."`
	Rehearse rehearseCommand `cmd:"" help:"Fire a drop over HTTP and audit it."`
	Version  versionCommand  `cmd:"" help:"Print the version."`
}

func main() {
	if job.IsStarter() {
		status, err := job.BecomeCommand()
		stderr.printf("firstcome: %v\n", err)
		os.Exit(status)
	}
	logging.Disable() // the driver's failures reach us as errors
	gin.SetMode(gin.ReleaseMode)
	var all commands
	var remote session
	parser := kong.Must(&all, append(valueReaders,
		kong.Name("firstcome"),
		kong.Description("Hands out scarce things fairly, on Redis.\n\n"+exitHelp),
		kong.DefaultEnvars("FIRSTCOME"),
		kong.Vars{"dataDir": defaultDataDir, "clearable": clearableSettings},
		kong.Bind(&remote),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
	)...)
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	// The parser cannot take two lists, so the command of "lock run" is cut off first.
	if dash := slices.Index(args, "--"); dash > 1 && args[0] == "lock" && args[1] == "run" {
		args, all.Lock.Run.command = args[:dash], args[dash+1:]
	}
	command, err := parser.Parse(args)
	if err == nil {
		err = all.refuseIgnored(command)
	}
	if err != nil {
		stderr.printf("firstcome: %v\nAdd --help to see what the command takes.\n", err)
		os.Exit(exitUsage)
	}
	ctx := context.Background()
	if command.Selected().Name != "run" { // lock run passes signals on, and must not undo its caller's ignoring of one
		var stop func()
		ctx, stop = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		context.AfterFunc(ctx, stop) // a second signal then ends the process at once
	}
	remote.Context = client.WithReason(ctx, remote.reason)
	command.BindTo(ctx, (*context.Context)(nil))
	if err := command.Run(); err != nil {
		status, advice := judge(err)
		if err.Error() != "" {
			stderr.printf("%s\n", strings.TrimSpace("firstcome: "+err.Error()+"\n"+advice))
		}
		os.Exit(status)
	}
}
