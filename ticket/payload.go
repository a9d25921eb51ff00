package ticket

import (
	"encoding/json"

	"github.com/firstcome-go/firstcome/internal/check"
)

const (
	maxPayloadBytes = check.MaxPayloadBytes
	// bytesPerWeight makes a batch hold about half a megabyte at most.
	bytesPerWeight = 4 << 10
)

func checkJSON(field string, value json.RawMessage) error {
	return check.JSON(field, value, maxPayloadBytes)
}
