package redisenv

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/firstcome-go/firstcome/internal/fault"
)

const dialTimeout = 2 * time.Second

// Client returns a client that fails fast, as the engine does its own
// retrying. Its errors never quote the URL, which may hold passwords.
func Client(text string) (redis.UniversalClient, error) {
	parsed, err := url.Parse(text)
	if err != nil || !strings.Contains(text, "://") {
		return nil, fault.Field("redis", "must be a URL such as redis://127.0.0.1:6379, with special characters in a password percent-encoded")
	}
	var topology string
	parsed.Scheme, topology, _ = strings.Cut(parsed.Scheme, "+")
	client, err := connect(topology, parsed)
	if err != nil {
		return nil, fault.Field("redis", "is not a usable URL: %s", strings.TrimPrefix(err.Error(), "redis: "))
	}
	return client, nil
}

func connect(topology string, u *url.URL) (redis.UniversalClient, error) {
	quiet := &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	switch topology {
	case "":
		o, err := redis.ParseURL(u.String())
		if err != nil {
			return nil, err
		}
		o.ContextTimeoutEnabled, o.DialerRetries, o.DialTimeout = true, 1, cmp.Or(o.DialTimeout, dialTimeout)
		o.MaintNotificationsConfig = quiet
		return redis.NewClient(o), nil
	case "sentinel":
		o, err := redis.ParseFailoverURL(u.String())
		if err != nil {
			return nil, err
		}
		if o.MasterName == "" {
			return nil, errors.New("a Sentinel URL needs ?master_name=")
		}
		o.ContextTimeoutEnabled, o.DialerRetries, o.DialTimeout = true, 1, cmp.Or(o.DialTimeout, dialTimeout)
		return redis.NewFailoverClient(o), nil
	case "cluster":
		o, err := redis.ParseClusterURL(u.String())
		if err != nil {
			return nil, err
		}
		o.ContextTimeoutEnabled, o.DialerRetries, o.DialTimeout = true, 1, cmp.Or(o.DialTimeout, dialTimeout)
		o.MaintNotificationsConfig = quiet
		return redis.NewClusterClient(o), nil
	}
	return nil, errors.New("the scheme may end in +sentinel or +cluster only")
}
