//go:build unix

package job

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// linkVariable tells a keeper the descriptor of its link to the front. Each two bytes
// on the link are a signal and its reach, and the keeper sends one byte back as it ends in good order.
const linkVariable = "FIRSTCOME_KEEPER_LINK"

// relayed leaves out the signals that the caller ignores, as nohup does. Handling one would make the command
// die of it. Go can tell that only of SIGHUP and SIGINT, and only until they are handled.
var relayed = slices.DeleteFunc([]os.Signal{
	syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2,
}, signal.Ignored)

// IsKeeper reports whether a front started this process.
func IsKeeper() bool { return os.Getenv(linkVariable) != "" }

// RunFront runs this program again as a keeper, and returns its exit status.
func RunFront() (status int, _ error) {
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, relayed...)
	own := &tree{strangers: new(tree).members()} // a shell that became this process may have left it children
	adoptOrphans()
	keeper, link, err := startKeeper()
	if err != nil {
		return 0, fmt.Errorf("cannot start the process that keeps the lock: %w", err)
	}
	hadInterrupt := relayUntilExit(keeper, signals, link)
	if n, _ := link.Read(make([]byte, 1)); n == 0 {
		return 0, errors.Join(ErrKeeperDied, own.kill())
	}
	status = keeper.ProcessState.ExitCode()
	if hadInterrupt && status == exitSignalled+int(syscall.SIGINT) {
		dieOfInterrupt()
	}
	return status, nil
}

func relayUntilExit(keeper *exec.Cmd, signals <-chan os.Signal, link *os.File) (hadInterrupt bool) {
	watching := startWitnesses()
	defer watching.dismiss()
	exited := make(chan struct{})
	go func() {
		_ = keeper.Wait()
		close(exited)
	}()
	for {
		select {
		case received := <-signals:
			number := received.(syscall.Signal)
			hadInterrupt = hadInterrupt || number == syscall.SIGINT
			_, _ = link.Write([]byte{byte(number), byte(notYetKnown)})
			_, _ = link.Write([]byte{byte(number), byte(watching.reachOf(number))})
		case <-exited:
			// The keeper takes far longer to release the keys than a signal takes to get here.
			return hadInterrupt || len(signals) > 0 && <-signals == syscall.SIGINT
		}
	}
}

// dieOfInterrupt stops a calling script too, as a shell goes on after a command that only exits with 130.
func dieOfInterrupt() {
	signal.Reset(syscall.SIGINT)
	_ = syscall.Kill(os.Getpid(), syscall.SIGINT)
	time.Sleep(time.Second) // process 1 of a container cannot die so
}

// ErrKeeperDied means that the lock is left to lapse.
var ErrKeeperDied = errors.New("the process that kept the lock died, so the command was stopped")

func startKeeper() (_ *exec.Cmd, link *os.File, _ error) {
	program, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	// The keeper inherits its end under the same number. Moving it to 3 could replace one that the caller passed.
	syscall.CloseOnExec(ends[0])
	defer func() { _ = syscall.Close(ends[1]) }()
	keeper := exec.Command(program, os.Args[1:]...)
	keeper.Env = append(os.Environ(), linkVariable+"="+strconv.Itoa(ends[1]))
	keeper.Stdin, keeper.Stdout, keeper.Stderr = os.Stdin, os.Stdout, os.Stderr
	keeper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return keeper, os.NewFile(uintptr(ends[0]), "link"), keeper.Start()
}
