//go:build unix

package main

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitRefused     = 3
	exitAbsent      = 4
	exitDenied      = 5
	exitUnavailable = 69
	exitUnknown     = 70
	exitBusy        = 75
	exitLost        = 76

	exitHelp = "Exit statuses: 1 failed, 2 bad input, 3 refused, 4 not found, 5 not allowed, 69 unavailable, " +
		"70 outcome unknown, 75 busy, 76 lease lost."
)

type exitError struct {
	error
	status int
}

// judge returns an error's exit status, and what to do next.
func judge(err error) (status int, advice string) {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.status, ""
	}
	remote, isRemote := errors.AsType[*client.Error](err)
	switch code := fault.Status(fault.From(err)); {
	case errors.Is(err, fault.OutcomeUnknown) && isRemote && remote.Key != "":
		return exitUnknown, fmt.Sprintf("Repeat the command with --key %q; it takes effect only once.", remote.Key)
	case errors.Is(err, fault.OutcomeUnknown):
		return exitUnknown, "Repeat the command."
	case errors.Is(err, fault.Busy):
		return exitBusy, "Try again, or give a longer --wait."
	case errors.Is(err, fault.LeaseLost):
		return exitLost, ""
	case errors.Is(err, fault.Rewound):
		return exitRefused, "See what is known with: firstcome losses"
	case errors.Is(err, fault.NotDurable):
		return exitUnavailable, "Check Redis with: firstcome doctor"
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return exitDenied, "Set FIRSTCOME_ADMIN_KEY or FIRSTCOME_SERVICE_KEY to a key that the server has."
	case code == http.StatusNotFound:
		return exitAbsent, "Check the name, and --namespace."
	case code == http.StatusBadRequest, code == http.StatusRequestEntityTooLarge:
		return exitUsage, "Add --help to see what the command takes."
	case code < http.StatusInternalServerError && !fault.Retryable(code):
		return exitRefused, ""
	case fault.Retryable(code) && isRemote:
		return exitUnavailable, "Check --server, or start one with: firstcome serve"
	case fault.Retryable(code), fault.IsStoreUnusable(err):
		return exitUnavailable, "Check Redis with: firstcome doctor"
	}
	return exitFailure, ""
}
