package redistest

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Fault is what a [Proxy] does to one script call.
type Fault int

// The faults.
const (
	Pass      Fault = iota
	DropReply       // Redis runs the call; the connection is cut in place of the reply
	DropCall        // the connection is cut in place of the call
	Duplicate       // Redis runs the call once on another connection first
	Delay           // the reply comes 50 ms late
	Withhold        // as DropCall, but the call is kept for DeliverWithheld
)

// Proxy stands between clients and a Redis and understands enough of the
// protocol to pick on script calls.
type Proxy struct {
	// Scripts counts script calls; Subscriptions counts SUBSCRIBE commands.
	Scripts, Subscriptions atomic.Int64
	// Mute drops every published message.
	Mute atomic.Bool

	listener net.Listener
	target   string
	group    sync.WaitGroup
	rewrite  atomic.Pointer[func(command []string) []string]
	see      atomic.Pointer[func([]string)]

	mu       sync.Mutex
	choose   func(call []byte) Fault
	thaw     chan struct{} // closed while traffic flows
	conns    map[net.Conn]bool
	closed   bool
	withheld [][]byte
}

// NewProxy runs a proxy to a loopback address until the test ends.
func NewProxy(t testing.TB, target string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{listener: listener, target: target, conns: map[net.Conn]bool{}, thaw: make(chan struct{})}
	close(p.thaw)
	p.group.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.group.Go(func() { p.serve(client) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		p.Thaw()
		p.mu.Lock()
		p.closed = true
		p.mu.Unlock()
		p.Cut()
		p.group.Wait()
	})
	return p
}

// Addr returns host:port.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// URL returns the proxy's URL.
func (p *Proxy) URL() string { return "redis://" + p.Addr() }

// Inject has choose decide the fate of each script call, one call at a time. Nil passes all.
func (p *Proxy) Inject(choose func(call []byte) Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.choose = choose
}

// InjectOnce applies a fault to the next script call that has this step.
func (p *Proxy) InjectOnce(step string, fault Fault) {
	p.Inject(func(call []byte) Fault {
		if !HasStep(call, step) {
			return Pass
		}
		p.choose = nil
		return fault
	})
}

// Rewrite has each script call replaced by the command that rewrite returns, before any fault is chosen.
// It runs on the call's own connection, so it can hold that call back by blocking. Nil changes nothing.
func (p *Proxy) Rewrite(rewrite func(command []string) []string) { p.rewrite.Store(&rewrite) }

// Watch shows every command, script or not, to see before Redis gets it.
func (p *Proxy) Watch(see func(command []string)) { p.see.Store(&see) }

func (p *Proxy) rewritten(call []byte) []byte {
	rewrite := p.rewrite.Load()
	if rewrite == nil || *rewrite == nil {
		return call
	}
	command := decodeCommand(call)
	if len(command) == 0 || !strings.HasPrefix(strings.ToLower(command[0]), "eval") {
		return call
	}
	return encodeCommand((*rewrite)(command))
}

// decodeCommand reads a whole RESP array of bulk strings.
func decodeCommand(call []byte) []string {
	var command []string
	_, rest, _ := strings.Cut(string(call), "\r\n")
	for rest != "" {
		header, body, _ := strings.Cut(rest, "\r\n")
		size, _ := strconv.Atoi(header[1:])
		command = append(command, body[:size])
		rest = body[size+len("\r\n"):]
	}
	return command
}

func encodeCommand(command []string) []byte {
	call := fmt.Appendf(nil, "*%d\r\n", len(command))
	for _, word := range command {
		call = fmt.Appendf(call, "$%d\r\n%s\r\n", len(word), word)
	}
	return call
}

// HasStep reports whether a script call has this argument.
func HasStep(call []byte, step string) bool { return bytes.Contains(call, []byte("\r\n"+step+"\r\n")) }

// Freeze holds all traffic silently, as a dead link does, until Thaw.
func (p *Proxy) Freeze() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.thaw = make(chan struct{})
}

// Thaw lets traffic flow again.
func (p *Proxy) Thaw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-p.thaw:
	default:
		close(p.thaw)
	}
}

// Cut closes every connection.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for conn := range p.conns {
		_ = conn.Close()
	}
}

// DeliverWithheld runs the withheld calls now, and returns how many there were.
func (p *Proxy) DeliverWithheld() int {
	p.mu.Lock()
	calls := p.withheld
	p.withheld = nil
	p.mu.Unlock()
	for _, call := range calls {
		p.deliver(call)
	}
	return len(calls)
}

func (p *Proxy) deliver(call []byte) {
	if conn, err := net.Dial("tcp", p.target); err == nil {
		_, _ = conn.Write(call)
		_, _ = readValue(bufio.NewReader(conn), nil)
		_ = conn.Close()
	}
}

func (p *Proxy) flow() {
	p.mu.Lock()
	thaw := p.thaw
	p.mu.Unlock()
	<-thaw
}

func (p *Proxy) track(conn net.Conn, open bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !open || p.closed {
		delete(p.conns, conn)
		_ = conn.Close()
		return false
	}
	p.conns[conn] = true
	return true
}

func (p *Proxy) fate(call []byte) Fault {
	head := bytes.ToLower(call[:min(len(call), 32)])
	if bytes.Contains(head, []byte("\nsubscribe")) {
		p.Subscriptions.Add(1)
	}
	if !bytes.Contains(head, []byte("\neval")) {
		return Pass
	}
	p.Scripts.Add(1)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.choose == nil {
		return Pass
	}
	fault := p.choose(call)
	if fault == Withhold {
		p.withheld = append(p.withheld, call)
	}
	return fault
}

func (p *Proxy) serve(client net.Conn) {
	defer p.track(client, false)
	server, err := net.Dial("tcp", p.target)
	if err != nil || !p.track(server, true) {
		return
	}
	defer p.track(server, false)
	if !p.track(client, true) {
		return
	}
	var faults sync.Map // the number of a call on this connection → the Fault of its reply
	p.group.Go(func() {
		defer p.track(client, false)
		p.relayReplies(server, client, &faults)
	})
	calls := bufio.NewReader(client)
	for number := 1; ; number++ {
		call, err := readValue(calls, nil)
		if err != nil {
			return
		}
		p.flow()
		if see := p.see.Load(); see != nil {
			(*see)(decodeCommand(call))
		}
		call = p.rewritten(call)
		switch fault := p.fate(call); fault {
		case DropCall, Withhold:
			return
		case Duplicate:
			p.deliver(call)
		case DropReply, Delay:
			faults.Store(number, fault)
		case Pass:
		}
		if _, err := server.Write(call); err != nil {
			return
		}
	}
}

func (p *Proxy) relayReplies(server, client net.Conn, faults *sync.Map) {
	number := 0
	for replies := bufio.NewReader(server); ; {
		reply, err := readValue(replies, nil)
		if err != nil {
			return
		}
		p.flow()
		number++
		switch fault, _ := faults.LoadAndDelete(number); {
		case fault == DropReply:
			return
		case fault == Delay:
			time.Sleep(50 * time.Millisecond)
		case p.Mute.Load() && bytes.HasPrefix(reply[1:], []byte("3\r\n$7\r\nmessage")):
			continue
		}
		if _, err := client.Write(reply); err != nil {
			return
		}
	}
}

// readValue appends one whole RESP value to raw.
func readValue(r *bufio.Reader, raw []byte) ([]byte, error) {
	line, err := r.ReadBytes('\n')
	if err != nil {
		return nil, err
	}
	raw = append(raw, line...)
	n, _ := strconv.Atoi(string(bytes.TrimSpace(line[1:])))
	switch line[0] {
	case '$', '=':
		if n >= 0 {
			body := make([]byte, n+2)
			_, err = io.ReadFull(r, body)
			raw = append(raw, body...)
		}
	case '%':
		n *= 2
		fallthrough
	case '*', '>', '~':
		for ; n > 0 && err == nil; n-- {
			raw, err = readValue(r, raw)
		}
	}
	return raw, err
}
