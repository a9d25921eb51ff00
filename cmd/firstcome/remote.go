//go:build unix

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
)

// remote holds the flags of every command that calls a server. The credential comes from the environment.
type remote struct {
	Server    []string `default:"http://127.0.0.1:8080" placeholder:"URL" help:"The server, or several to try in turn."`
	Namespace string   `type:"name" help:"The set of campaigns; sequences have none."`
	jsonFlag
}

// session is what those commands run with.
type session struct {
	context.Context
	*client.Client
	jsonFlag
	reason string
}

// AfterApply is called by the parser for the chosen command's group alone.
func (r *remote) AfterApply(s *session) (err error) {
	s.jsonFlag = r.jsonFlag
	s.Client, err = client.New(client.Config{Servers: r.Server, Namespace: r.Namespace, Credential: credential()})
	return err
}

type reasonFlag struct {
	Reason string `env:"-" help:"Why, for the event that records the change."`
}

// AfterApply is called by the parser for the chosen command alone.
func (r *reasonFlag) AfterApply(s *session) error {
	s.reason = r.Reason
	return nil
}

type keyFlag struct {
	Key string `env:"-" help:"An idempotency key, so that the command is safe to repeat."`
}

func (k keyFlag) option() client.Option { return client.WithKey(k.Key) }

type readyCommand struct{ remote }

func (*readyCommand) Run(s *session) error { return s.Ready(s) }

// version is set when a release is built.
var version string

type versionCommand struct{}

func (versionCommand) Run() error {
	info, _ := debug.ReadBuildInfo()
	fmt.Println("firstcome", strings.Fields(version + " " + info.Main.Version)[0], info.GoVersion)
	return nil
}

type yesFlag struct {
	Yes bool `short:"y" env:"-" help:"Do not ask first."`
}

// confirm has the operator type a name. With no terminal to ask on, it needs --yes.
func (y yesFlag) confirm(warning, name string) error {
	if y.Yes {
		return nil
	}
	if !isTerminal(os.Stdin) {
		return exitError{errors.New(warning + " Add --yes to go ahead."), exitUsage}
	}
	stderr.printf("%s Type %s to go ahead: ", warning, name)
	if typed, _ := bufio.NewReader(os.Stdin).ReadString('\n'); strings.TrimSpace(typed) != name {
		return errors.New("nothing was changed")
	}
	return nil
}

func (s *session) printAudit(audit wire.Audit, err error) error {
	err = printOne(s.jsonFlag, columns[wire.Audit]{"", func(a wire.Audit) string {
		return strings.Join(append(a.Problems, fmt.Sprintf("%d checked, ok: %t", a.Checked, a.OK)), "\n")
	}}, audit, err)
	if err == nil && !audit.OK {
		return errors.New("the audit found problems")
	}
	return err
}
