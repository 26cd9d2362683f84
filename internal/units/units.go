// Package units reads and writes sizes and counts as people do.
package units

import (
	"fmt"
	"strconv"
	"strings"
)

var multiples = map[string]float64{
	"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
	"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
}

// ParseSize reads a number of bytes, such as "200 MiB" or "1.5GB".
func ParseSize(text string) (int64, error) {
	trimmed := strings.TrimSpace(text)
	unit := strings.TrimLeft(trimmed, "0123456789.")
	number, err := strconv.ParseFloat(trimmed[:len(trimmed)-len(unit)], 64)
	multiple, known := multiples[strings.ToLower(strings.TrimSpace(unit))]
	if err != nil || !known || number*multiple >= 1<<62 {
		return 0, fmt.Errorf(`%q is not a size such as "500 MiB" or "20 GiB"`, text)
	}
	return int64(number * multiple), nil
}

// Size writes a number of bytes, such as "14.2 MiB".
func Size(bytes int64) string {
	if bytes < 1<<10 {
		return fmt.Sprintf("%d B", bytes)
	}
	value, unit := float64(bytes)/1024, 0
	for ; value >= 1023.95 && unit < 3; unit++ {
		value /= 1024
	}
	return fmt.Sprintf("%.1f %ciB", value, "KMGT"[unit])
}

// Count writes a number with a noun that takes an s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// List writes up to most of the names, and how many more there are.
func List(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
