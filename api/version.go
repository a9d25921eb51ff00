package api

import (
	"regexp"
	"strings"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// entityTag also takes a bare version, and a tag that a proxy has made weak because it compressed the reply.
var entityTag = regexp.MustCompile(`^(?:(?:W/)?"([^",]+)"|([^", ]+))$`)

// ifMatch returns the version that a change is meant for, or "" for any.
func (x *exchange) ifMatch() string {
	const name = "If-Match"
	values := x.gin.Request.Header[name]
	text := strings.Join(values, ",")
	if len(values) == 0 || text == "*" {
		return ""
	}
	parts := entityTag.FindStringSubmatch(text)
	if parts == nil {
		x.note(fault.Field(name, "must be one ETag of the campaign"))
		return ""
	}
	return parts[1] + parts[2]
}

// replyCampaign sends a campaign, with its version as the ETag.
func (x *exchange) replyCampaign(status int, c coupon.Campaign, err error) error {
	if err == nil && c.Version != "" {
		x.gin.Header("ETag", `"`+c.Version+`"`)
	}
	return reply(x, status, c, err)
}
