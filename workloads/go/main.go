// Sorts a million numbers five times, with a caliper around each sort.
//
//	go build -o sort . && leap acquire -- ./sort
package main

import (
	"math/rand"
	"sort"

	"example/leap"
)

func main() {
	for i := 0; i < 5; i++ {
		numbers := rand.Perm(1_000_000)
		leap.Measure("sort", func(caliper *leap.Caliper) {
			sort.Ints(numbers)
			caliper.Work = uint64(len(numbers))
		})
	}
}
