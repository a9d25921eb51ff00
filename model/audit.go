package model

// Audit is the verdict on a campaign or a sequence.
type Audit struct {
	// Checked is how many of the campaign's codes, or of the sequence's index entries, were examined.
	Checked int64 `json:"checked"`
	OK      bool  `json:"ok"`
	// Loss is set while the namespace or sequence is stopped. The first problem then tells of it.
	Loss *Loss `json:"loss,omitzero"`
	// Problems holds at most 100, and a count of the rest. It names a coupon by its rank, never by its code.
	Problems []string `json:"problems"`
}
