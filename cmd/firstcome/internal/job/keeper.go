//go:build unix

package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

// windDown is how long the rest of a command has to end after a signal has ended its first process.
const windDown = 10 * time.Second

// Keeper is this process, as the one that runs the command.
type Keeper struct {
	// Front is the id of the process that the caller knows.
	Front int
	// Context is for the wait before the command. It ends at the first signal, or when the front dies,
	// with Interrupted as its cause.
	Context context.Context

	frontGroup int
	running    atomic.Bool
	link       *os.File
	signals    chan sentSignal // closed when the front dies
}

type sentSignal struct {
	number syscall.Signal
	reach  reach
}

// Interrupted has the status that a shell gives for a signal.
type Interrupted struct{ Status int }

func (Interrupted) Error() string { return "interrupted" }

// Attach joins the front. Detach must follow.
func Attach() (*Keeper, error) {
	descriptor, err := strconv.Atoi(os.Getenv(linkVariable))
	if err != nil {
		return nil, fmt.Errorf("%s is for firstcome's own use; unset it", linkVariable)
	}
	syscall.CloseOnExec(descriptor)
	// Signals come by the link. One that is sent to every process would otherwise count twice, or kill this one.
	signal.Notify(make(chan os.Signal, 1), append(relayed, syscall.SIGPIPE)...)
	ctx, cancel := context.WithCancelCause(context.Background())
	k := &Keeper{Front: os.Getppid(), Context: ctx, link: os.NewFile(uintptr(descriptor), "link")}
	k.signals = make(chan sentSignal, 16)
	k.frontGroup, _ = syscall.Getpgid(k.Front) // if it is dead, the link says so
	go k.listen(cancel)
	return k, os.Unsetenv(linkVariable)
}

func interrupts(number syscall.Signal) bool {
	return number != syscall.SIGUSR1 && number != syscall.SIGUSR2
}

func (k *Keeper) listen(endWait context.CancelCauseFunc) {
	defer endWait(Interrupted{exitSignalled + int(syscall.SIGKILL)})
	defer close(k.signals)
	for message := make([]byte, 2); ; {
		if _, err := io.ReadFull(k.link, message); err != nil {
			return
		}
		number := syscall.Signal(message[0])
		if interrupts(number) {
			endWait(Interrupted{exitSignalled + int(number)})
		} else if !k.running.Load() {
			continue // it would kill a command that had not yet got ready for it
		}
		k.signals <- sentSignal{number, reach(message[1])}
	}
}

// Detach tells the front that the command needs no stopping.
func (k *Keeper) Detach() {
	signal.Ignore(syscall.SIGTTOU) // so that an error can be written to the terminal from outside its foreground
	_, _ = k.link.Write([]byte{0})
}

// Command is what to run.
type Command struct {
	Args []string
	// Env is added to the environment.
	Env []string
	// Lost is closed when the lock is about to run out. The command then has Grace to stop.
	Lost  <-chan struct{}
	Grace time.Duration
	// WaitAll also waits for the processes that the command leaves behind when it exits.
	WaitAll bool
}

// ErrSurvivors means that the lock must not be released.
var ErrSurvivors = errors.New("some of the command's processes could not be stopped, such as those of another user")

// Run returns the command's status as a shell gives it. By then none of its processes is left, except
// those that it put in the background before it exited by itself, without WaitAll.
func (k *Keeper) Run(c Command) (status int, _ error) {
	k.running.Store(true)
	t, err := start(c, k.frontGroup)
	if err != nil {
		return exitNotRunnable, err
	}
	defer t.dismissGuard()
	exited := t.exited
	var allGone <-chan struct{}
	var overdue <-chan time.Time
	interrupted := false
	for {
		select {
		case received, frontLives := <-k.signals:
			if !frontLives {
				return exitSignalled + int(syscall.SIGKILL), t.kill()
			}
			interrupted = interrupted || interrupts(received.number)
			t.relay(received)
		case <-c.Lost:
			return status, t.stop(c.Grace)
		case ending := <-exited:
			status = statusOf(ending)
			if ending.Signaled() && !interrupted {
				t.signal(syscall.SIGTERM, everyProcess)
			}
			interrupted = interrupted || ending.Signaled()
			if !interrupted && !c.WaitAll {
				return status, nil
			}
			exited = nil
			allGone = t.awaitEmpty()
		case <-allGone:
			return status, nil
		case <-overdue:
			return status, t.kill()
		}
		if interrupted && exited == nil && overdue == nil {
			overdue = time.After(windDown)
		}
	}
}
