package compat_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// goOutput runs the go command in the product's module, as a user's build would see it.
func goOutput(t *testing.T, args ...string) string {
	cmd := exec.Command("go", args...)
	cmd.Dir = "../.."
	cmd.Env = append(cmd.Environ(), "GOWORK=off")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, string(output))
	return string(output)
}

func TestTheLibrariesLinkNoFileReaderAndNoServer(t *testing.T) {
	linked := goOutput(t, "list", "-deps", "./lock", "./coupon", "./ticket", "./store", "./rows", "./client")
	require.Contains(t, linked, "github.com/redis/go-redis")
	for path := range strings.Lines(linked) {
		assert.NotRegexp(t, `excelize|encoding/htmlindex|archive/zip|gin-gonic|prometheus|grpc|bbolt|miniredis`, path)
	}
}

func TestTheProductsModuleHasNoTestToolsAndCanBeInstalledFromAURL(t *testing.T) {
	for line := range strings.Lines(goOutput(t, "mod", "edit", "-print")) {
		assert.NotRegexp(t, `testcontainers|moby|chromedp|pgx|kin-openapi|porcupine|creack/pty`, line)
		assert.NotRegexp(t, `^(replace|exclude)\b`, line, "go install refuses it")
	}
}
