package table

import (
	"cmp"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/source/csv"
	"github.com/abuild/abuild/internal/source/json"
)

// numbers learns a file's decimal mark from the numbers that can be read in one way
// only, and then settles those such as 1,234 by it.
type numbers struct {
	separator rune
	mark      byte     // '.' or ',', or 0 until a number shows it
	witness   csv.Cell // the number that did
	grouped   bool     // some number surely has thousands marked by the other
	doubted   bool     // some number needs a second reading
	surveyed  bool     // this is that reading
}

// numeral is a number's text in parts.
type numeral struct {
	sign, whole, fraction, exponent string

	mark     byte // the decimal mark that it has or implies
	grouped  bool
	doubtful bool // its mark could as well stand before thousands
}

var (
	plain     = lazy.Regexp(`^(\d*)(?:([.,])(\d*))?([eE][-+]?\d{1,4})?$`)
	byComma   = lazy.Regexp(`^([1-9]\d{0,2}(?:,\d\d\d)+|[1-9]\d?(?:,\d\d)+,\d\d\d)(?:(\.)(\d*))?$`)
	byPoint   = lazy.Regexp(`^([1-9]\d{0,2}(?:\.\d\d\d)+)(?:(,)(\d*))?$`)
	bySpace   = lazy.Regexp(`^([1-9]\d{0,2}(?:[ '’_\x{a0}\x{202f}\x{2009}]\d\d\d)+)(?:([.,])(\d*))?$`)
	nonDigits = lazy.Regexp(`\D`)
	date      = lazy.Regexp(`^(\d{1,4}[-/]\d{1,2}([-/]\d{1,4})?|\d{1,2}\.\d{1,2}\.(\d{2,4})?|\d{1,2}[-./ ]+\pL{3,9}\.?([-/ ]+\d{2,4})?|\pL{3,4}[-./ ]+\d{1,4}|\d{1,2}:\d\d(:\d\d)?)([ T]\d{1,2}:\d\d.*)?$`)
)

func split(text string) (n numeral, ok bool) {
	if rest, negative := strings.CutPrefix(strings.Replace(text, "−", "-", 1), "-"); negative {
		n.sign, text = "-", rest
	} else {
		text = strings.TrimPrefix(text, "+")
	}
	if text != "" && strings.Trim(text, "0123456789") == "" {
		n.whole = text
		return n, true
	}
	m := plain().FindStringSubmatch(text)
	if m != nil {
		n.whole, n.exponent = m[1], m[4]
		n.doubtful = len(m[3]) == 3 && m[4] == "" && len(m[1]) > 0 && len(m[1]) <= 3 && m[1][0] != '0'
	} else if m = byComma().FindStringSubmatch(text); m != nil {
		n.mark, n.grouped = '.', true
	} else if m = byPoint().FindStringSubmatch(text); m != nil {
		n.mark, n.grouped = ',', true
	} else if m = bySpace().FindStringSubmatch(text); m == nil {
		return n, false
	}
	if n.whole == "" {
		n.whole = nonDigits().ReplaceAllString(m[1], "")
	}
	if n.fraction = m[3]; m[2] != "" {
		n.mark = m[2][0]
	}
	return n, n.whole+n.fraction != ""
}

// read returns a cell as a number in JSON's spelling.
func (s *numbers) read(c csv.Cell, integer bool, title string) (json.Value, error) {
	v := json.Value{Place: c.Place, Kind: json.Number}
	refuse := func(why, fix string) (json.Value, error) {
		return v, c.Problem(fmt.Sprintf("%q is %.60q, %s", title, c.Text, why), fix)
	}
	n, ok := split(c.Text)
	if !ok {
		special := map[string]string{"inf": "+Inf", "+inf": "+Inf", "-inf": "-Inf"}[strings.ToLower(c.Text)]
		switch bits, err := strconv.ParseUint(c.Text, 0, 64); {
		case err == nil:
			v.Text = strconv.FormatUint(bits, 10)
		case special != "" && !integer:
			v.Kind, v.Text = json.String, special
		case strings.EqualFold(c.Text, "nan"):
			return refuse("which scripts write for a missing value", "leave the cell empty for the default")
		case date().MatchString(c.Text):
			return refuse("which is a date or a time, and must be a number", "a spreadsheet turns such as 1.5 or 1/2 into a date: format the column as numbers, and type it again")
		case strings.HasSuffix(c.Text, "%"):
			return refuse("and a percentage could count from 0 to 1 or from 0 to 100", "format the column as plain numbers")
		default:
			return refuse("and must be a number", "write it with no unit or currency, or leave the cell empty for the default")
		}
		return v, nil
	}
	switch {
	case n.doubtful && !s.surveyed:
		s.doubted, v.Text = true, "0"
		return v, nil
	case n.doubtful && (s.mark == n.mark || s.mark == 0 && n.mark == '.' && (s.separator == ',' || s.separator == csv.NoSeparator)):
	case n.doubtful && s.mark != 0 && (integer || s.grouped):
		n.whole, n.fraction = n.whole+n.fraction, ""
	case n.doubtful:
		return refuse(fmt.Sprintf("in which %q could mark decimals or thousands", n.mark), fmt.Sprintf("write %s0 or %s", c.Text, n.sign+n.whole+n.fraction))
	case n.mark == 0:
	case s.mark == 0 || s.mark == n.mark:
		if s.mark == 0 {
			s.mark, s.witness = n.mark, c
		}
		s.grouped = s.grouped || n.grouped
	default:
		return refuse(fmt.Sprintf("but %.60q on line %d has %q as its decimal mark", s.witness.Text, s.witness.Line, s.mark), "use one decimal mark in the whole file")
	}
	if v.Text = n.sign + cmp.Or(strings.TrimLeft(n.whole, "0"), "0"); n.fraction != "" {
		v.Text += "." + n.fraction
	}
	if v.Text += n.exponent; !integer || n.fraction+n.exponent == "" || len(v.Text) > 100 {
		return v, nil
	}
	// Excel shows 12 digits or more in this way, and saves what it shows.
	if power, _ := strconv.Atoi(strings.TrimLeft(n.exponent, "eE")); power >= 11 {
		return refuse("which is how a spreadsheet shortens a long whole number: its last digits are lost", "format the column as text, and type the number again")
	}
	exact, ok := new(big.Rat).SetString(v.Text)
	if !ok || !exact.IsInt() {
		return refuse("and must be a whole number", "round it, or make the field a float")
	}
	v.Text = exact.Num().String()
	return v, nil
}
