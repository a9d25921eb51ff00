package wire

import "encoding/json"

// JSON is a payload or result, kept as sent.
type JSON = json.RawMessage
