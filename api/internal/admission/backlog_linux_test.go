package admission_test

import (
	"io"
	"net"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/firstcome-go/firstcome/api/internal/admission"
)

// The image runs without privileges, while tests often run as root.
func TestAnUnprivilegedListenerRefusesNewConnectionsAndKeepsThoseMade(t *testing.T) {
	inner, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	listener := admission.NewListener(inner, admission.ListenerConfig{Max: 2})
	defer func() { _ = listener.Close() }()
	early, err := net.Dial("tcp", inner.Addr().String())
	require.NoError(t, err)

	emptied := make(chan error)
	go func() {
		runtime.LockOSThread() // the thread ends with the goroutine, so no other test loses its privileges
		var none [2]unix.CapUserData
		emptied <- unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
		emptied <- listener.EmptyBacklog()
	}()
	require.NoError(t, <-emptied)
	require.NoError(t, <-emptied)

	_, err = net.Dial("tcp", inner.Addr().String())
	require.ErrorIs(t, err, syscall.ECONNREFUSED)
	_, _ = io.WriteString(early, "request")
	require.NoError(t, early.Close())
	accepted, err := listener.Accept()
	require.NoError(t, err)
	defer func() { _ = accepted.Close() }()
	request, err := io.ReadAll(accepted)
	require.NoError(t, err)
	require.Equal(t, "request", string(request))
}
