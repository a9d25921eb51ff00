package client

import (
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
)

// deliveryTime is how long after the client has given up on an attempt a server may still act on it.
const deliveryTime = time.Minute

// repeatable marks a call that cannot take effect twice even if [Error.Key] is used after the server has
// forgotten it. A key that is made up for such a call has only to outlast the call's own attempts.
func (c *call) repeatable() *call {
	c.isRepeatable = true
	return c
}

// once gives a key to a call whose method takes none from its caller,
// so that a resend cannot undo what others did since.
func (c *call) once() *call {
	c.hasOwnKey = true
	return c
}

// resendWindow returns the longest that a call's attempts can go on arriving, or 0 if that is over a day.
func (client *Client) resendWindow(c *call) time.Duration {
	retries := time.Duration(client.config.Retries)
	attempt := client.config.Timeout + min(c.wait, check.MaxWait)
	pause := 2 * maxBackoff // Retry-After, and then the backoff
	window := (retries+1)*attempt + retries*pause + deliveryTime
	if window > check.MaxTTL {
		return 0
	}
	return window
}
