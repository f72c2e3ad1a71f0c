// The cases of tests/cli/languages.bats, which says what each must do.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"example/leap"
)

func throw() (thrown any) {
	defer func() { thrown = recover() }()
	defer leap.Measure("cleanup", func(*leap.Caliper) {})
	leap.Measure("thrown", func(*leap.Caliper) { panic("mine") })
	return nil
}

func main() {
	var inner time.Duration
	outer := time.Now()
	leap.Measure("timed", func(caliper *leap.Caliper) {
		start := time.Now()
		time.Sleep(300 * time.Millisecond)
		caliper.Work = 12_000_000_000
		inner = time.Since(start)
	})
	fmt.Println(inner.Seconds(), time.Since(outer).Seconds())

	if throw() != "mine" {
		panic("the panic did not go on")
	}
	leap.Measure("warm", func(c *leap.Caliper) { c.Warmup = true })
	leap.Measure("given-up", func(c *leap.Caliper) { c.Failed = true })
	leap.Measure("both", func(c *leap.Caliper) { c.Warmup, c.Failed = true, true })

	tags, err := os.ReadFile("tags")
	if err != nil {
		panic(err)
	}
	for _, tag := range strings.Split(string(tags), "|") {
		leap.Measure(tag, func(*leap.Caliper) {})
	}

	// With more goroutines than threads, they both share and change threads.
	runtime.GOMAXPROCS(2)
	var allOpen, allDone sync.WaitGroup
	allOpen.Add(8)
	allDone.Add(8)
	longTag := strings.Repeat("😀", 2000)
	for i := 0; i < 8; i++ {
		go func() {
			defer allDone.Done()
			leap.Measure("task", func(*leap.Caliper) {
				allOpen.Done()
				allOpen.Wait()
				for k := 0; k < 25; k++ {
					leap.Measure(longTag, func(*leap.Caliper) { runtime.Gosched() })
				}
			})
		}()
	}
	allDone.Wait()
}
