//go:build unix

package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/firstcome-go/firstcome/internal/check"
)

// refuseIgnored refuses a flag that the command would take no notice of, as whoever typed it expects another result.
// A variable is only a default for the commands that can use it, so it is let pass unless data is at stake.
func (all *commands) refuseIgnored(command *kong.Context) error {
	if err := refuseRepeated(command); err != nil {
		return err
	}
	if err := refuseEmptyRedis(command); err != nil {
		return err
	}
	refuse := func(why string, flags ...string) error {
		for _, flag := range flags {
			if given(command, flag) {
				return fmt.Errorf("--%s has no effect here: %s", flag, why)
			}
		}
		return nil
	}
	name := command.Selected().Path()
	if strings.HasPrefix(name, "ticket ") && given(command, "namespace") {
		return refuse("sequences have no namespace", "namespace")
	}
	redisFlags := []string{
		"replicas", "max-replicas", "allow-data-loss", "redis-password-file", "redis-ca", "redis-cert", "redis-key",
	}
	switch {
	case name == "accept-loss", name == "losses", name == "forget-replicas":
		return refuseIgnoredByAdmin(command, refuse, redisFlags)
	case name == "ticket delete", name == "ticket purge":
		if namespace := all.Ticket.Namespace; namespace != "" && namespace != check.DefaultNamespace {
			return errors.New("FIRSTCOME_NAMESPACE is set, but sequences have no namespace; unset it to go ahead")
		}
	case name == "ticket show" && all.Ticket.Show.Ticket == "":
		return refuse("it needs a ticket's id", "wait")
	case name == "ticket export", name == "campaign export":
		return refuse("give --format jsonl", "json")
	case name == "events" && all.Events.TrimThrough == "":
		return refuse("it goes with --trim-through ID", "key", "yes")
	case name == "events":
		return refuse("--trim-through drops every event up to its id", "after", "mark")
	case name == "ready":
		return refuse("this checks the whole server, and prints nothing", "namespace", "json")
	case name == "serve" && all.Serve.Redis != "":
		return refuse("the data is in the Redis of --redis or FIRSTCOME_REDIS", "data-dir")
	case name == "backup" && all.Backup.Redis == nil:
		return refuse("it needs --redis, as a private Redis is copied whole", append(redisFlags, "prefix")...)
	case name == "restore" && all.Restore.Redis == nil, name == "migrate" && all.Migrate.Redis == nil:
		return refuse("it needs --redis", redisFlags...)
	case name == "rehearse" && len(all.Rehearse.Server) == 0:
		return refuse("without --server, the temporary server's data is deleted", "keep")
	}
	return nil
}

func refuseIgnoredByAdmin(command *kong.Context, refuse func(string, ...string) error, redisFlags []string) error {
	var place, subject error
	switch {
	case given(command, "redis"):
		place = refuse("--redis says where the data is", "server", "data-dir")
	case given(command, "data-dir"):
		place = refuse("--data-dir says where the data is", append(redisFlags, "server")...)
	default:
		place = refuse("it needs --redis", append(redisFlags, "prefix")...)
	}
	switch {
	case given(command, "all"):
		subject = refuse("--all accepts every loss", "namespace", "sequence")
	case given(command, "sequence"):
		subject = cmp.Or(refuse("sequences have no namespace", "namespace"), refuse("it goes with --all", "unseal"))
	default:
		subject = refuse("it goes with --all", "unseal")
	}
	return cmp.Or(place, subject)
}

// refuseRepeated refuses a second --label, say, where the parser would keep only the last.
// A setting that has a variable may be repeated, as a wrapper script's is overridden that way.
func refuseRepeated(command *kong.Context) error {
	var seen []*kong.Flag
	for _, step := range command.Path {
		flag := step.Flag
		if flag == nil || flag.IsCumulative() || flag.IsBool() {
			continue
		}
		hasVariable := slices.ContainsFunc(flag.Envs, func(name string) bool { return name != "-" })
		if !hasVariable && slices.Contains(seen, flag) {
			return fmt.Errorf("--%s is given twice, and takes one value", flag.Name)
		}
		seen = append(seen, flag)
	}
	return nil
}
