//go:build unix

package job

import (
	"cmp"
	"io"
	"os/exec"
	"syscall"
	"time"
)

// reach says which processes a signal was sent to. Many programs take a second one to mean "hurry", so
// the keeper passes it on only to the others.
type reach byte

const (
	frontOnly   reach = iota
	frontsGroup       // as by Ctrl-C
	everyone          // as by an outer "lock run", or by a service manager
	// notYetKnown comes first, so that a command that ends of the signal meanwhile counts as interrupted.
	notYetKnown
)

const (
	// senderTime is how long one who signals processes one by one gets to come from the front to a witness.
	senderTime = 100 * time.Millisecond
	// recently is how long before the front hears of a signal a witness may have died of the same one.
	recently = time.Second
)

// witness is an idle process that dies of any signal, as Go does not tell who sent one, or to whom else.
type witness struct {
	cmd     *exec.Cmd
	input   io.Closer
	ended   chan struct{}
	endedAt time.Time
}

// startWitness returns nil if it fails, and signals are then passed on to every process.
func startWitness(inOwnGroup bool) *witness {
	cmd := exec.Command("/bin/sh", "-c", "ulimit -c 0; exec cat")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: inOwnGroup}
	input, err := cmd.StdinPipe()
	if cmp.Or(err, cmd.Start()) != nil {
		return nil
	}
	w := &witness{cmd: cmd, input: input, ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		w.endedAt = time.Now()
		close(w.ended)
	}()
	return w
}

func (w *witness) dismiss() {
	if w == nil {
		return
	}
	_ = w.input.Close()
	_ = w.cmd.Process.Signal(syscall.SIGCONT)
	<-w.ended
}

// had uses the witness up. A signal that has been sent to it takes effect before it can see its input end.
func (w *witness) had(number syscall.Signal) bool {
	if w == nil {
		return false
	}
	w.dismiss()
	ending := w.cmd.ProcessState.Sys().(syscall.WaitStatus)
	return ending.Signaled() && ending.Signal() == number && time.Since(w.endedAt) < recently
}

// witnesses are children of the front.
type witnesses struct{ inGroup, apart *witness }

func startWitnesses() witnesses {
	return witnesses{inGroup: startWitness(false), apart: startWitness(true)}
}

func (w *witnesses) dismiss() {
	w.inGroup.dismiss()
	w.apart.dismiss()
}

// reachOf is for a signal that the front has just had.
func (w *witnesses) reachOf(number syscall.Signal) reach {
	time.Sleep(senderTime)
	inGroup := w.inGroup.had(number)
	apart := w.apart.had(number)
	*w = startWitnesses()
	switch {
	case inGroup && apart:
		return everyone
	case inGroup:
		return frontsGroup
	}
	return frontOnly
}
