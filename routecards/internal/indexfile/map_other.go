//go:build !unix

package indexfile

import (
	"io"
	"os"
)

// mapFile reads the file, since Windows refuses to rename over a mapped one.
func mapFile(f *os.File, size int) ([]byte, error) {
	data := make([]byte, size)
	_, err := io.ReadFull(f, data)
	return data, err
}

func unmap([]byte) error { return nil }
