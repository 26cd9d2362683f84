package access

import (
	"encoding/base64"
	"html"
	"net/url"
	"strconv"
	"strings"
	"sync"
)

// Hidden stands where a secret was.
const Hidden = "[hidden]"

// piece is the shortest part of a secret that is known for one. A server that echoes
// a token often cuts it short.
const piece = 8

// secrets are all that has been sent, in each spelling that an echo is likely to have.
type secrets struct {
	mu     sync.RWMutex
	pieces map[string]bool
	// short are those of under a piece's length, which count only as whole words.
	short map[string]bool
}

func (s *secrets) addAddress(a Address) {
	if a.user != nil {
		password, _ := a.user.Password()
		if password == "" { // Then the name is the token.
			password = a.user.Username()
		}
		s.add(password)
	}
	s.add(a.url.RawQuery)
	for pair := range strings.SplitSeq(a.url.RawQuery, "&") {
		value := pair[strings.IndexByte(pair, '=')+1:]
		plain, _ := url.QueryUnescape(value)
		s.add(value)
		s.add(plain)
	}
}

// addHeader leaves a scheme such as Bearer to be read in messages.
func (s *secrets) addHeader(value string) {
	scheme, rest, _ := strings.Cut(value, " ")
	switch strings.ToLower(scheme) {
	case "basic":
		plain, _ := base64.StdEncoding.DecodeString(rest)
		s.add(string(plain[strings.IndexByte(string(plain), ':')+1:]))
		value = rest
	case "bearer":
		value = rest
	}
	s.add(value)
}

func (s *secrets) add(secret string) {
	if secret == "" {
		return
	}
	quoted := strconv.Quote(secret)
	spellings := []string{secret, url.QueryEscape(secret), url.PathEscape(secret), html.EscapeString(secret), quoted[1 : len(quoted)-1]}
	// Base64 depends on where the secret starts in what was encoded.
	for skip := 0; skip < 3 && len(secret)-skip >= piece; skip++ {
		spellings = append(spellings, base64.RawStdEncoding.EncodeToString([]byte(secret[skip:])))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pieces == nil {
		s.pieces, s.short = map[string]bool{}, map[string]bool{}
	}
	for _, text := range spellings {
		if len(text) < piece {
			s.short[text] = true
		}
		for i := 0; i+piece <= len(text); i++ {
			s.pieces[text[i:i+piece]] = true
		}
	}
}

func (s *secrets) hide(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z' || text[i] >= '0' && text[i] <= '9')
	}
	var out strings.Builder
	end := -1 // of the run that is being hidden
	for i := range len(text) {
		length := 0
		if i+piece <= len(text) && s.pieces[text[i:i+piece]] {
			length = piece
		} else if !inWord(i - 1) {
			for n := 1; n < piece && i+n <= len(text); n++ {
				if s.short[text[i:i+n]] && !inWord(i+n) {
					length = n
				}
			}
		}
		if length > 0 && i > end {
			out.WriteString(Hidden)
		}
		if length > 0 {
			end = max(end, i+length)
		} else if i >= end {
			out.WriteByte(text[i])
		}
	}
	return out.String()
}
