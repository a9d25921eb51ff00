package api

import (
	"cmp"
	"embed"
	"net/http"
	"path"

	"github.com/firstcome-go/firstcome/internal/fault"
)

//go:embed console
var consoleFiles embed.FS

var consoleTypes = map[string]string{
	".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml",
}

const consolePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// console serves the page and its files. They hold no data: the page calls the API with the admin key.
func console(x *exchange) error {
	name := cmp.Or(x.gin.Param("file"), "index.html")
	content, err := consoleFiles.ReadFile("console/" + name)
	if err != nil {
		return fault.NotFound
	}
	x.gin.Header("Content-Security-Policy", consolePolicy)
	x.gin.Header("X-Content-Type-Options", "nosniff")
	x.gin.Header("Referrer-Policy", "no-referrer")
	x.gin.Header("Cache-Control", "no-cache")
	x.gin.Data(http.StatusOK, consoleTypes[path.Ext(name)]+"; charset=utf-8", content)
	return nil
}
