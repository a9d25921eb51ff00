package redisenv

import (
	"context"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/lua"
)

// ACL returns the rules that a user needs, for keys and channels under a prefix.
func ACL(prefix string) string {
	return "~" + prefix + ":* &" + prefix + ":* +@read +@write +@scripting +@pubsub +@connection +@transaction " +
		"-@dangerous +time +wait +info +config|get +cluster|slots +cluster|shards"
}

// Permissions judges what the client's user may do under a prefix.
func Permissions(ctx context.Context, client redis.UniversalClient, prefix string) Finding {
	f := Finding{Topic: "permissions", Level: Unsafe, Fix: "Give the user these ACL rules: " + ACL(prefix)}
	keys := []string{prefix + ":{doctor}"}
	denied, err := client.Eval(ctx, lua.Permissions, keys, prefix+":wake:doctor").StringSlice()
	names := strings.Join(denied, ", ")
	switch {
	case err != nil && strings.HasPrefix(err.Error(), "NOPERM"):
		f.Fact = "the user cannot run scripts on firstcome's keys: " + reason(err)
	case err != nil:
		return Finding{Topic: f.Topic, Level: Note, Fact: "they cannot be checked: " + reason(err)}
	case names == "" && showsPassword(ctx, client):
		f.Level = Note
		f.Fact = "CONFIG GET shows the user the password of the default user, and so gives it that user's rights."
		f.Fix = "Set passwords with ACL users instead of requirepass, and give replicas a masteruser of their own."
	case names == "":
		return Finding{Topic: f.Topic, Fact: "the user may do all that firstcome needs."}
	case names == "PUBLISH, SUBSCRIBE":
		f.Level = Warning
		f.Fact = "the user has no channels, so each hand-off takes up to half a second."
	default:
		f.Fact = "the user is denied " + names + "."
	}
	return f
}

// showsPassword reports whether a user with limited rights can read the default user's password.
// No ACL rule allows CONFIG GET for only some settings, and it alone can show that Redis syncs every write.
func showsPassword(ctx context.Context, client redis.UniversalClient) bool {
	if err := client.Do(ctx, "acl", "whoami").Err(); err == nil || !strings.HasPrefix(err.Error(), "NOPERM") {
		return false
	}
	setting := func(name string) string { return client.ConfigGet(ctx, name).Val()[name] }
	return setting("requirepass") != "" || setting("masterauth") != "" && setting("masteruser") == ""
}
