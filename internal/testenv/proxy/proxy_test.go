package proxy

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

// The benchmark's figures rest on the delay and the counts.
func TestDelaysAndCountsCalls(t *testing.T) {
	const calls, roundTrip = 3, 20 * time.Millisecond
	body := strings.Repeat("x", 100_000)
	for _, http2 := range []bool{false, true} {
		var protocols http.Protocols
		protocols.SetHTTP1(!http2)
		protocols.SetUnencryptedHTTP2(http2)
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			data, _ := io.ReadAll(r.Body)
			_, _ = w.Write(data)
		}))
		server.Config.Protocols = &protocols
		server.Start()
		defer server.Close()
		p, err := Start(server.Listener.Addr().String(), Fault{RoundTrip: roundTrip})
		if err != nil {
			t.Fatal(err)
		}
		defer p.Close()

		client, start := http.Client{Transport: &http.Transport{Protocols: &protocols, MaxConnsPerHost: 1}}, time.Now()
		for range calls {
			response, err := client.Post("http://"+p.Addr(), "", strings.NewReader(body))
			if err != nil {
				t.Fatal(err)
			}
			if echo, _ := io.ReadAll(response.Body); string(echo) != body {
				t.Errorf("%d bytes came back", len(echo))
			}
			response.Body.Close()
		}
		if got, took := p.Traffic(), time.Since(start); got.Calls != calls || min(got.Up, got.Down) < calls*int64(len(body)) || took < (calls+1)*roundTrip {
			t.Errorf("HTTP/2 is %v: %+v in %v", http2, got, took)
		}
	}
}
