// Package wire holds the bodies of the HTTP API. The results that the libraries also return are types of the package
// [model]. The rest, but for [Duration] and [JSON], are generated from openapi.yaml by `make generate`.
package wire

import (
	"time"

	"github.com/firstcome-go/firstcome/internal/typed"
)

// Duration is a [time.Duration] that travels as a string such as "30s".
type Duration time.Duration

// DefaultIssueWait is how long a request for coupons waits in line if it does not say.
const DefaultIssueWait = Duration(30 * time.Second)

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := typed.Duration(string(text))
	if err != nil {
		return err
	}
	*d = Duration(parsed)
	return nil
}

func (d Duration) String() string { return time.Duration(d).String() }
