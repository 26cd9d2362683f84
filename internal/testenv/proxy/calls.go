package proxy

import "bytes"

const (
	http2Preface     = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
	frameHeaderSize  = 9
	frameTypeHeaders = 1
)

// callCounter finds the requests in what a client sends. gRPC's client sends one HEADERS
// frame for each, and a client of HTTP/1.1 starts a write with each request's line.
type callCounter struct {
	begun, http2 bool
	header       []byte // of the next frame, so far
	skip         int
}

func (c *callCounter) count(data []byte) (calls int64) {
	if !c.begun {
		c.begun = true
		data, c.http2 = bytes.CutPrefix(data, []byte(http2Preface))
	}
	if !c.http2 {
		return int64(bytes.Count(data, []byte(" HTTP/1.1\r\n")))
	}
	for len(data) > c.skip {
		data, c.skip = data[c.skip:], 0
		n := min(len(data), frameHeaderSize-len(c.header))
		c.header, data = append(c.header, data[:n]...), data[n:]
		if h := c.header; len(h) == frameHeaderSize {
			if h[3] == frameTypeHeaders {
				calls++
			}
			c.skip, c.header = int(h[0])<<16|int(h[1])<<8|int(h[2]), h[:0]
		}
	}
	c.skip -= len(data)
	return calls
}
