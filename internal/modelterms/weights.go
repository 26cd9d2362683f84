package modelterms

// FloatParts is a whole that float32 weights can be parts of, such that every sum
// of them is exact.
const FloatParts = 1 << 24

// Apportion divides parts among a vertex's weights, of which none is negative and
// some are not zero. Each gets its exact share rounded down or up, and a heavier
// one never gets less.
func Apportion(weights [4]float64, parts int) (shares [4]int) {
	var short [4]float64
	sum, left := weights[0]+weights[1]+weights[2]+weights[3], parts
	for i, w := range weights {
		exact := float64(w / sum * float64(parts))
		shares[i] = int(exact)
		short[i], left = exact-float64(shares[i]), left-shares[i]
	}
	for range left {
		most := 0
		for i := range short {
			if short[i] > short[most] {
				most = i
			}
		}
		shares[most]++
		short[most] = -1
	}
	return shares
}
