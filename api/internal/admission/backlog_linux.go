package admission

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// handshakeTime lets the handshakes that have begun finish.
	handshakeTime = 50 * time.Millisecond
	backlogWait   = time.Second

	tcpFlagsOffset = 13
	synFlag        = 0x02
	ackFlag        = 0x10
)

// dropSYN is a socket filter that drops the first packet of a connection, and keeps all others.
var dropSYN = []unix.SockFilter{
	{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: tcpFlagsOffset},
	{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: synFlag | ackFlag},
	{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: synFlag, Jf: 1},
	{Code: unix.BPF_RET | unix.BPF_K, K: 0},
	{Code: unix.BPF_RET | unix.BPF_K, K: ^uint32(0)},
}

// EmptyBacklog stops the kernel from taking connections, and waits for Accept to get those that it has.
//
// Closing a listener resets them, and their clients cannot know that nothing was done. A client whose first
// packet is dropped tries again in a second and is refused, so it can go elsewhere with a write.
// If the socket takes no filter, this does nothing.
func (l *Listener) EmptyBacklog() {
	socket, isSocket := l.Listener.(syscall.Conn)
	if !isSocket {
		return
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		program := unix.SockFprog{Len: uint16(len(dropSYN)), Filter: &dropSYN[0]}
		if unix.SetsockoptSockFprog(int(fd), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &program) != nil {
			return
		}
		time.Sleep(handshakeTime)
		for end := time.Now().Add(backlogWait); hasBacklog(int(fd)) && time.Now().Before(end); {
			time.Sleep(time.Millisecond)
		}
	})
}

func hasBacklog(fd int) bool {
	info, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO)
	return err == nil && info.Unacked > 0 // on a listener, this field is the length of the queue
}
