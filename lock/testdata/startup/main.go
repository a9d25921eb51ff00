// Startup prints how many bytes a program that imports only package lock has allocated when main begins.
package main

import (
	"fmt"
	"runtime"

	_ "github.com/firstcome-go/firstcome/lock"
)

func main() {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	fmt.Print(stats.TotalAlloc)
}
