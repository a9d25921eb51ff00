//go:build unix

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"
)

const (
	adminKeyVariable   = "FIRSTCOME_ADMIN_KEY"
	serviceKeyVariable = "FIRSTCOME_SERVICE_KEY"
	jwtSecretVariable  = "FIRSTCOME_JWT_SECRET"
)

// secrets splits a variable on commas only, so that a passphrase is one secret.
func secrets(variable string) []string {
	var list []string
	for secret := range strings.SplitSeq(os.Getenv(variable), ",") {
		if secret = strings.TrimSpace(secret); secret != "" {
			list = append(list, secret)
		}
	}
	return list
}

// checkSecrets refuses a list of lines, which would be one secret that no header can carry.
// It also refuses a list of nothing, which would leave the server open.
func checkSecrets() error {
	for _, variable := range []string{adminKeyVariable, serviceKeyVariable, jwtSecretVariable} {
		if strings.ContainsFunc(strings.Join(secrets(variable), ""), unicode.IsControl) {
			return fmt.Errorf("%s has a line break or another control character; separate secrets with commas",
				variable)
		}
		if os.Getenv(variable) != "" && len(secrets(variable)) == 0 {
			return fmt.Errorf("%s has only commas or spaces", variable)
		}
	}
	return nil
}

// credential is what commands that call a server send.
func credential() string {
	return append(slices.Concat(secrets(adminKeyVariable), secrets(serviceKeyVariable)), "")[0]
}
