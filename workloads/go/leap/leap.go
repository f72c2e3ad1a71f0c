// Package leap makes energy calipers in a program that leap measures. Outside
// leap they record nothing.
//
// Copy this folder into a module. It needs Linux, and no cgo.
package leap

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"unicode"
	"unsafe"
)

// This keeps a line under 4,096 bytes, so that concurrent lines do not mix.
const longestTagRunes = 500

var control = os.Getenv("LEAP_CONTROL")

// A Caliper is a stretch of time with a tag. Set its fields before it ends.
type Caliper struct {
	Work   uint64 // the units of work done, such as bytes; 0 for none stated
	Warmup bool   // leaves the caliper out of the statistics, as a warm-up
	Failed bool   // leaves it out as a failure
}

// Measure calls body within a caliper. The tag may be any text. If body panics
// or calls runtime.Goexit, the caliper fails and the panic goes on.
func Measure(tag string, body func(*Caliper)) {
	var caliper Caliper
	if control == "" {
		body(&caliper)
		return
	}
	thread := goroutine()
	returned := false
	startNs := monotonicNs()
	defer func() {
		endNs := monotonicNs()
		caliper.Failed = caliper.Failed || !returned
		line := fmt.Sprintf("\"\", %s, %dns, %dns, thread=%s%s\n",
			quote(tag), startNs, endNs, thread, caliper.keys())
		if err := record(line); err != nil {
			fmt.Fprintln(os.Stderr, "leap: a caliper is lost:", err)
		}
	}()
	body(&caliper)
	returned = true
}

func (c Caliper) keys() (keys string) {
	if c.Work > 0 {
		keys = fmt.Sprint(", work=", c.Work)
	}
	switch {
	case c.Failed && c.Warmup:
		keys += ", flags=failed+warmup"
	case c.Failed:
		keys += ", flags=failed"
	case c.Warmup:
		keys += ", flags=warmup"
	}
	return keys
}

func record(line string) error {
	file, err := os.OpenFile(control, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(line)
	return err
}

// quote returns the tag as a field of the control file.
func quote(tag string) string {
	plain := strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, tag))
	plain = fmt.Sprintf("%.*s", longestTagRunes, plain)
	if plain == "" || plain[0] == '@' {
		plain = "_" + plain
	}
	return `"` + strings.ReplaceAll(plain, `"`, `""`) + `"`
}

// goroutine names the calling goroutine. leap nests calipers by their thread,
// and the kernel's would not do, since goroutines share and change those.
func goroutine() string {
	var trace [32]byte // "goroutine 7 [running]:..."
	words := strings.Fields(string(trace[:runtime.Stack(trace[:], false)]))
	return fmt.Sprintf("%d/%s", os.Getpid(), words[1])
}

// monotonicNs reads CLOCK_MONOTONIC. time.Now does too, but reveals only the
// differences between its readings.
func monotonicNs() int64 {
	const clockMonotonic = 1
	var now syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, clockMonotonic, uintptr(unsafe.Pointer(&now)), 0)
	return now.Nano()
}
