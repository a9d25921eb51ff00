//go:build unix

package job

import (
	"os"
	"slices"
	"syscall"
	"time"
)

const (
	lookPause = 10 * time.Millisecond
	// killWait is how long processes get to vanish after SIGKILL.
	killWait = 5 * time.Second
)

// process is one that has not exited.
type process struct{ id, parent, group int }

// tree is every descendant of this process. The zero value can only kill.
type tree struct {
	// The command is in one of these groups, and the other is 0.
	ownGroup, sharedGroup int
	strangers             []process // these and their descendants are left out
	guard                 *os.File
	exited                chan syscall.WaitStatus
	childless             chan struct{}
}

// members also has those left in the command's own group, for systems on which orphans cannot be adopted.
func (t *tree) members() (found []process) {
	children := map[int][]process{}
	for _, p := range processes() {
		if slices.ContainsFunc(t.strangers, func(stranger process) bool { return stranger.id == p.id }) {
			continue
		}
		if t.ownGroup != 0 && p.group == t.ownGroup {
			found = append(found, p)
		} else {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	found = append(found, children[os.Getpid()]...)
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].id]...)
		delete(children, found[i].id)
	}
	return found
}

func everyProcess(process) bool { return true }

// signal reports whether there was any process. One that starts meanwhile is missed, which is why kill repeats.
func (t *tree) signal(number syscall.Signal, chosen func(process) bool) (anyLeft bool) {
	members := t.members()
	for _, p := range members {
		if chosen(p) {
			_ = syscall.Kill(p.id, number)
		}
	}
	return len(members) > 0
}

// relay passes on a signal to those that it has not reached.
func (t *tree) relay(received sentSignal) {
	switch received.reach {
	case frontOnly:
		t.signal(received.number, everyProcess)
	case frontsGroup:
		t.signal(received.number, func(p process) bool { return p.group != t.sharedGroup })
	case everyone, notYetKnown:
	}
}

func (t *tree) awaitEmpty() <-chan struct{} {
	empty := make(chan struct{})
	go func() {
		<-t.childless
		for len(t.members()) > 0 {
			time.Sleep(10 * lookPause)
		}
		close(empty)
	}()
	return empty
}

// stop asks every process to end, and kills those that have not after some time.
func (t *tree) stop(grace time.Duration) error {
	overdue := time.After(grace)
	t.signal(syscall.SIGTERM, everyProcess)
	t.signal(syscall.SIGCONT, everyProcess)
	select {
	case <-t.awaitEmpty():
		return nil
	case <-overdue:
		return t.kill()
	}
}

// kill ends once it has twice found nothing, as one look can miss a process whose parent is just exiting.
func (t *tree) kill() error {
	for end := time.Now().Add(killWait); time.Now().Before(end); time.Sleep(lookPause) {
		foundSome := t.signal(syscall.SIGKILL, everyProcess)
		if !foundSome && !t.signal(syscall.SIGKILL, everyProcess) {
			return nil
		}
	}
	return ErrSurvivors
}
