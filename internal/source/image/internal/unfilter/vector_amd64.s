#include "go_asm.h"
#include "textflag.h"

// Each texel is worked as eight bytes, and the next one overwrites those too many.
// X0 holds the texel to the left.

#define NEXT(label) \
	ADDQ R8, AX \
	CMPQ AX, CX \
	JLT  label \
	RET

// func rowAVX2(filter int, dst, src, above *byte, n, step int)
TEXT ·rowAVX2(SB), NOSPLIT, $0-48
	MOVQ  filter+0(FP), BX
	MOVQ  dst+8(FP), DI
	MOVQ  src+16(FP), SI
	MOVQ  above+24(FP), DX
	MOVQ  n+32(FP), CX
	MOVQ  step+40(FP), R8
	XORL  AX, AX
	VPXOR X0, X0, X0
	VPXOR X1, X1, X1
	CMPQ  BX, $const_sub
	JEQ   sub
	CMPQ  BX, $const_average
	JEQ   average
	JGT   paeth
	MOVL  $16, R8

up:
	VMOVDQU (SI)(AX*1), X0
	VPADDB  (DX)(AX*1), X0, X0
	VMOVDQU X0, (DI)(AX*1)
	NEXT(up)

sub:
	VPADDB (SI)(AX*1), X0, X0
	VMOVQ  X0, (DI)(AX*1)
	NEXT(sub)

	// VPAVGB rounds up, so it rounds down if all is complemented. Here X0 is.
average:
	VPCMPEQB X1, X1, X1
	VMOVDQA  X1, X0

averageLoop:
	VPXOR  (DX)(AX*1), X1, X2
	VPAVGB X2, X0, X0
	VPSUBB (SI)(AX*1), X0, X0
	VPXOR  X0, X1, X2
	VMOVQ  X2, (DI)(AX*1)
	NEXT(averageLoop)

	// As nearest does it, in words. X1 is the corner and X2 the top.
paeth:
	VPMOVZXBW (DX)(AX*1), X2
	VPMOVZXBW (SI)(AX*1), X7
	VPADDW    X1, X1, X3
	VPADDW    X1, X3, X3
	VPSUBW    X2, X3, X3
	VPSUBW    X0, X3, X3     // the threshold
	VPMINSW   X0, X2, X4
	VPMAXSW   X0, X2, X5
	VPCMPGTW  X3, X5, X6
	VPCMPGTW  X4, X3, X3
	VPADDB    X7, X1, X1     // adding to each choice shortens the chain
	VPADDB    X7, X4, X4
	VPADDB    X7, X5, X5
	VPBLENDVB X6, X1, X4, X4
	VPBLENDVB X3, X4, X5, X0
	VMOVDQA   X2, X1
	VPACKUSWB X0, X0, X2
	VMOVQ     X2, (DI)(AX*1)
	NEXT(paeth)
