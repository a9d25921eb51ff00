package model

// Audit is the verdict on a campaign or a sequence.
type Audit struct {
	// Checked is how many of the campaign's codes, or of the sequence's index entries, were examined.
	Checked int64 `json:"checked"`
	OK      bool  `json:"ok"`
	// Problems holds at most 100, and a count of the rest. It names a coupon by its rank, never by its code.
	Problems []string `json:"problems"`
}
