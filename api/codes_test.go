package api_test

import (
	"fmt"
	"io"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
)

func TestAPartnersCodeFromImportToRevocation(t *testing.T) {
	s := newSite(t, api.Config{})
	const codes, code = "/v1/campaigns/p/codes", "a/b+c?d#50%é"
	s.do("PUT /v1/campaigns/p", `{"codes":"pool"}`).is(201)
	file := "n;Code\n1;" + code + "\n2;B\n3;1.2E+11\n"
	dryRun := s.do("POST "+codes+"?dry_run=true&delimiter=;", file, plainText).is(200)
	assert.EqualValues(t, 2, as[wire.CodeImport](dryRun).Added)
	form := "--x\r\nContent-Disposition: form-data; name=f; filename=c.csv\r\n\r\n" + file + "\r\n--x--\r\n"
	report := as[wire.CodeImport](s.do("POST "+codes, form, "Content-Type: multipart/form-data; boundary=x").is(200))
	assert.Equal(t, "2 1 4", fmt.Sprint(report.Added, report.Rejected, report.Problems[0].Line))

	path := "/v1/coupons/" + url.PathEscape(strings.ToUpper(code))
	s.do("POST "+path+"/redeem", `{"order":"o"}`).refused(404, "not_found")
	assert.Equal(t, code, s.win("u", "p").Code)
	assert.Equal(t, "\ufeffcode\r\nB\r\n", s.do("GET "+codes, "").is(200).text)
	assert.JSONEq(t, `{"withdrawn":1,"codes":["B"]}`, s.do("DELETE "+codes, "").is(200).text)

	assert.EqualValues(t, "redeemed", as[wire.Coupon](s.do("POST "+path+"/redeem", `{"order":"o"}`).is(200)).State)
	assert.JSONEq(t, s.do("GET "+path, "").text, s.do("GET /v1/campaigns/p/coupons?format=jsonl", "").is(200).text)
	s.do("POST "+path+"/revoke", "").refused(409, "already_redeemed")
	s.do("POST "+path+"/unredeem", `{"order":"o"}`).is(200)
	s.do("POST "+path+"/revoke", "").is(200)
	s.do("POST "+path+"/redeem", `{"order":"o"}`).refused(409, "revoked")

	s.do("POST /v1/events/trim", `{"through":"2"}`).is(200)
	s.do("GET /v1/events?after=1", "").refused(410, "cursor_expired")
	s.do("GET /v1/campaigns/none/coupons?format=csv", "").refused(404, "not_found")
	s.rejects([]badRequest{
		{"POST " + path + "/redeem", "", "order"}, {"POST " + codes + "?header=maybe", "A", "header"},
	})
}

func TestAnExportCutShortCannotPassForWhole(t *testing.T) {
	s := newSite(t, api.Config{})
	s.do("PUT /v1/campaigns/a", `{"stock":999,"per_user_limit":0}`).is(201)
	var last wire.Coupon
	for range 400 {
		last = s.win(strings.Repeat("u", 256), "a")
	}
	// A program may mount the API under middleware that swallows panics.
	mounted, err := api.New(s.redis.Store(), api.Config{})
	require.NoError(t, err)
	router := gin.New()
	router.Use(gin.RecoveryWithWriter(io.Discard))
	router.Any("/*path", gin.WrapH(mounted))
	own := httptest.NewServer(router)
	defer own.Close()

	download := func(server string) (rows string, err error) {
		response, err := s.http.Get(server + "/v1/campaigns/a/coupons?format=csv")
		require.NoError(t, err)
		defer func() { _ = response.Body.Close() }()
		_, err = io.Copy(io.Discard, response.Body)
		return response.Trailer.Get("Firstcome-Rows"), err
	}
	for _, server := range []string{s.url, own.URL} {
		rows, err := download(server)
		require.NoError(t, err)
		assert.Equal(t, "400", rows)
	}
	s.redis.Do("hdel", "firstcome:{coupon:default}:coupons", last.Code)
	for _, server := range []string{s.url, own.URL} {
		_, err = download(server)
		assert.ErrorIs(t, err, io.ErrUnexpectedEOF, server)
	}
}
