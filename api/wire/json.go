package wire

import (
	"encoding/json"

	"github.com/firstcome-go/firstcome/internal/rawjson"
)

// JSON is a payload or result, kept as sent.
type JSON = json.RawMessage

// Metadata is the text of a campaign's JSON object, kept as sent. In JSON it appears as that object.
type Metadata = rawjson.Text
