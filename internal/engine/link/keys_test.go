package link_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/internal/engine"
)

func TestABraceInANameCannotCutTheHashTagShort(t *testing.T) {
	assert.Equal(t, "p:{lock:a%7Db}:", engine.KeyStem("p", "lock", "a}b"))
}
