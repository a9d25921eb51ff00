package admission

import (
	"cmp"
	"math"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// handshakeTime lets the handshakes that have begun finish.
	handshakeTime = 50 * time.Millisecond
	backlogWait   = time.Second
	// noInterface is the index of a network interface that does not exist.
	noInterface = math.MaxInt32
)

// EmptyBacklog has the kernel refuse new connections, and waits for Accept to get those that it has.
//
// Closing a listener resets those, and their clients cannot know that nothing was done. One that is
// refused can go elsewhere with a write. Binding the listener to no interface needs no privilege from
// Linux 5.7 on, where a socket filter would need one on recent kernels.
func (l *Listener) EmptyBacklog() error {
	socket, isSocket := l.Listener.(syscall.Conn)
	if !isSocket || l.Addr().Network() != "tcp" {
		return nil
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	var bindErr error
	err = raw.Control(func(fd uintptr) {
		bindErr = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_BINDTOIFINDEX, noInterface)
		if bindErr != nil {
			return
		}
		time.Sleep(handshakeTime)
		for end := time.Now().Add(backlogWait); hasBacklog(int(fd)) && time.Now().Before(end); {
			time.Sleep(time.Millisecond)
		}
	})
	return cmp.Or(err, bindErr)
}

func hasBacklog(fd int) bool {
	info, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO)
	return err == nil && info.Unacked > 0 // on a listener, this field is the length of the queue
}
