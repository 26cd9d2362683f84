package gen

// The operations here treat an I as two signed 16-bit halves, and wrap in each.

// Add16 adds each half apart.
func (a I) Add16(b any) I {
	return I{a.n.commuting(b, asm.VPADDW, "$r := ($a+$b)&0xffff | ($a>>16+$b>>16)<<16")}
}

// Min16 returns the lesser in each half.
func (a I) Min16(b any) I {
	return I{a.n.commuting(b, asm.VPMINSW, "$r := int32(uint16(min(int16($a), int16($b)))) | min($a>>16, $b>>16)<<16")}
}

// Max16 returns the greater in each half.
func (a I) Max16(b any) I {
	return I{a.n.commuting(b, asm.VPMAXSW, "$r := int32(uint16(max(int16($a), int16($b)))) | max($a>>16, $b>>16)<<16")}
}

// Abs16 returns the magnitude of each half.
func (a I) Abs16() I {
	return I{a.n.unary(kindI, asm.VPABSW, "$r := int32(uint16(max(int16($a), -int16($a)))) | max($a>>16, -($a>>16))<<16")}
}

// Sign16 multiplies each half by the sign of b's, which is -1, 0 or 1.
func (a I) Sign16(b any) I {
	return I{a.n.ordered(b, asm.VPSIGNW, "$r := int32(uint16(int16($a)*min(max(int16($b), -1), 1))) | ($a>>16)*min(max($b>>16, -1), 1)<<16")}
}

// Sar16 shifts each half right, keeping its sign.
func (a I) Sar16(count int) I {
	o := op{instruction: asm.VPSRAW, twin: "$r := int32(uint16(int16($a)>>$n)) | $a>>16>>$n<<16", immediate: true}
	return I{a.n.apply(kindI, o, int64(count))}
}

// Sub16 subtracts each 16-bit half apart.
func (a I) Sub16(b any) I {
	return I{a.n.ordered(b, asm.VPSUBW, "$r := ($a-$b)&0xffff | ($a>>16-$b>>16)<<16")}
}

// Dot16 multiplies the signed 16-bit halves and adds the two products.
func (a I) Dot16(b any) I {
	return I{a.n.commuting(b, asm.VPMADDWD, "$r := int32(int16($a))*int32(int16($b)) + ($a>>16)*($b>>16)")}
}
