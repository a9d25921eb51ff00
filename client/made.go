package client

import "github.com/firstcome-go/firstcome/internal/fault"

// checkMade refuses a Client that did not come from [New], such as the nil that New gives with an error.
func (c *Client) checkMade() error {
	if c == nil || len(c.config.Servers) == 0 {
		return fault.Field("client", "must not be nil, and must come from client.New")
	}
	return nil
}
