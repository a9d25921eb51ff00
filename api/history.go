package api

import (
	"net/http"

	"github.com/firstcome-go/firstcome/coupon"
)

func listCampaignHistory(x *exchange) error {
	q := coupon.HistoryQuery{Campaign: x.param("id"), Cursor: x.query("cursor"), Limit: x.queryInt("limit")}
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	page, err := issuer.History(x, q)
	return reply(x, http.StatusOK, page, err)
}
