#include "go_asm.h"
#include "textflag.h"

// A Y register holds two texels. Every count is at least 1.

#define LINE (16*const_lineTexels)

#define CONSTANT(bits, x, y) \
	MOVL         $bits, AX \
	VMOVD        AX, x \
	VBROADCASTSS x, y

#define ONE 0x3f800000

// WEIGH multiplies color by alpha, given ones.
#define WEIGH(v, ones, spare) \
	VPERMILPS $0xff, v, spare \
	VBLENDPS  $0x88, ones, spare, spare \
	VMULPS    spare, v, v

// LOOKUP blends its loads in, which takes no shuffle. It leaves alpha in X3.
#define LOOKUP(at) \
	MOVBLZX      (at)(SI), AX \
	MOVBLZX      (at+1)(SI), BX \
	VBROADCASTSS (R8)(AX*4), X0 \
	VBROADCASTSS (R8)(BX*4), X1 \
	MOVBLZX      (at+2)(SI), AX \
	MOVBLZX      (at+3)(SI), BX \
	VBROADCASTSS (R8)(AX*4), X2 \
	VBROADCASTSS (R9)(BX*4), X3 \
	VBLENDPS     $2, X1, X0, X0 \
	VBLENDPS     $4, X2, X0, X0

#define PLAIN(at) \
	LOOKUP(at) \
	VBLENDPS $8, X3, X0, X0 \
	VMOVUPS  X0, (4*at)(DI)

#define WEIGHTED(at) \
	LOOKUP(at) \
	VMULPS   X3, X0, X0 \
	VBLENDPS $8, X3, X0, X0 \
	VMOVUPS  X0, (4*at)(DI)

#define LINEAR(at) \
	VPMOVZXBD (at)(SI), Y0 \
	VCVTDQ2PS Y0, Y0 \
	VMULPS    Y4, Y0, Y0 \
	VMOVUPS   Y0, (4*at)(DI)

// NEXT goes round again while CX is above zero.
#define NEXT(label, in, out, texels) \
	ADDQ $in, SI \
	ADDQ $out, DI \
	SUBQ $texels, CX \
	JGT  label

// The loads must not read past src, so they take four texels at a time and then the
// rest one by one. During the fours, CX is 3 short.
#define FOURS(rest) \
	SUBQ $3, CX \
	JLE  rest

#define REST \
	VZEROUPPER \
	ADDQ $3, CX \
	JEQ  done

// func loadBytesAVX2(dst []texel, src []byte, color, alpha *[256]float32, opacity bool, stride int)
TEXT ·loadBytesAVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ src_base+24(FP), SI
	MOVQ color+48(FP), R8
	MOVQ alpha+56(FP), R9
	MOVQ stride+72(FP), R10
	CMPB opacity+64(FP), $0
	JNE  weighted
	FOURS(plainRest)
	CMPQ R8, R9
	JNE  plainFour
	CONSTANT(0x43808000, X4, Y4) // linear color needs no table, only 257

linearFour:
	PREFETCHT0 (SI)(R10*1)
	LINEAR(0)
	LINEAR(8)
	NEXT(linearFour, 16, 64, 4)
	JMP        plainRest

plainFour:
	PREFETCHT0 (SI)(R10*1)
	PLAIN(0)
	PLAIN(4)
	PLAIN(8)
	PLAIN(12)
	NEXT(plainFour, 16, 64, 4)

plainRest:
	REST

plainOne:
	PLAIN(0)
	NEXT(plainOne, 4, 16, 1)
	RET

weighted:
	FOURS(weightedRest)

weightedFour:
	PREFETCHT0 (SI)(R10*1)
	WEIGHTED(0)
	WEIGHTED(4)
	WEIGHTED(8)
	WEIGHTED(12)
	NEXT(weightedFour, 16, 64, 4)

weightedRest:
	REST

weightedOne:
	WEIGHTED(0)
	NEXT(weightedOne, 4, 16, 1)

done:
	RET

// func loadWideAVX2(dst []texel, src []uint16, opacity bool, stride int)
TEXT ·loadWideAVX2(SB), NOSPLIT, $0-64
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ src_base+24(FP), SI
	MOVB opacity+48(FP), DX
	MOVQ stride+56(FP), R10
	CONSTANT(ONE, X4, Y4)
	FOURS(rest)

four:
	PREFETCHT0 (SI)(R10*1)
	VPMOVZXWD  (SI), Y0
	VPMOVZXWD  16(SI), Y1
	VCVTDQ2PS  Y0, Y0
	VCVTDQ2PS  Y1, Y1
	TESTB      DX, DX
	JZ         storeFour
	WEIGH(Y0, Y4, Y2)
	WEIGH(Y1, Y4, Y2)

storeFour:
	VMOVUPS Y0, (DI)
	VMOVUPS Y1, 32(DI)
	NEXT(four, 32, 64, 4)

rest:
	REST

one:
	VPMOVZXWD (SI), X0
	VCVTDQ2PS X0, X0
	TESTB     DX, DX
	JZ        storeOne
	WEIGH(X0, X4, X1)

storeOne:
	VMOVUPS X0, (DI)
	NEXT(one, 8, 16, 1)

done:
	RET

// In the filters Y14 is a tap's weight, and Y15 is spare. No bound is negative, so
// floats can be compared as integers, which leaves the adders free.
#define ADD(v, sum) \
	VMULPS v, Y14, Y15 \
	VADDPS Y15, sum, sum

#define BOUND(v, sum, low, high) \
	ADD(v, sum) \
	VPMINSD v, low, low \
	VPMAXSD v, high, high

#define START(v, sum, low, high) \
	VMOVUPS v, low \
	VMOVAPS low, high \
	VMULPS  low, Y14, sum

#define CLAMP(sum, low, high) \
	VPMAXSD low, sum, sum \
	VPMINSD high, sum, sum

#define TAP(stride) \
	MOVLQSX      tap_at(BX), AX \
	VBROADCASTSS tap_weight(BX), Y14 \
	IMULQ        $stride, AX \
	ADDQ         SI, AX \
	ADDQ         $tap__size, BX

// func filterDownAVX2(dst *line, ring *[mostTaps]line, taps []tap, bounding, n int)
TEXT ·filterDownAVX2(SB), NOSPLIT, $0-56
	MOVQ dst+0(FP), DI
	MOVQ ring+8(FP), SI
	MOVQ taps_base+16(FP), R8
	MOVQ taps_len+24(FP), R10
	MOVQ bounding+40(FP), R9
	MOVQ n+48(FP), CX
	LEAQ (R8)(R9*tap__size), R9
	LEAQ (R8)(R10*tap__size), R10

group:
	MOVQ R8, BX
	TAP(LINE)
	START(0(AX), Y0, Y4, Y8)
	START(32(AX), Y1, Y5, Y9)
	START(64(AX), Y2, Y6, Y10)
	START(96(AX), Y3, Y7, Y11)
	JMP  moreBounding

bound:
	TAP(LINE)
	VMOVUPS 0(AX), Y12
	VMOVUPS 32(AX), Y13
	BOUND(Y12, Y0, Y4, Y8)
	BOUND(Y13, Y1, Y5, Y9)
	VMOVUPS 64(AX), Y12
	VMOVUPS 96(AX), Y13
	BOUND(Y12, Y2, Y6, Y10)
	BOUND(Y13, Y3, Y7, Y11)

moreBounding:
	CMPQ BX, R9
	JCS  bound
	JMP  more

add:
	TAP(LINE)
	ADD(0(AX), Y0)
	ADD(32(AX), Y1)
	ADD(64(AX), Y2)
	ADD(96(AX), Y3)

more:
	CMPQ BX, R10
	JCS  add
	CMPQ R8, R9
	JEQ  store
	CLAMP(Y0, Y4, Y8)
	CLAMP(Y1, Y5, Y9)
	CLAMP(Y2, Y6, Y10)
	CLAMP(Y3, Y7, Y11)

store:
	VMOVUPS Y0, 0(DI)
	VMOVUPS Y1, 32(DI)
	VMOVUPS Y2, 64(DI)
	VMOVUPS Y3, 96(DI)
	NEXT(group, 128, 128, 8)
	VZEROUPPER
	RET

// COLUMN loads a tap's texel of all four rows into Y12 and Y13.
#define COLUMN \
	TAP(16) \
	VMOVUPS     (AX), X12 \
	VINSERTF128 $1, LINE(AX), Y12, Y12 \
	VMOVUPS     (2*LINE)(AX), X13 \
	VINSERTF128 $1, (3*LINE)(AX), Y13, Y13

// func filterAcrossAVX2(dst, src *[together]line, taps []tap, count, bounding, left int)
TEXT ·filterAcrossAVX2(SB), NOSPLIT, $0-64
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ taps_base+16(FP), BX
	MOVQ taps_len+24(FP), CX
	MOVQ count+40(FP), R11
	MOVQ bounding+48(FP), R8
	MOVQ left+56(FP), AX
	SHLQ $4, AX
	SUBQ AX, SI
	LEAQ (BX)(CX*tap__size), CX

texel:
	LEAQ (BX)(R8*tap__size), R9
	LEAQ (BX)(R11*tap__size), R10
	COLUMN
	START(Y12, Y0, Y4, Y8)
	START(Y13, Y1, Y5, Y9)
	JMP  moreBounding

bound:
	COLUMN
	BOUND(Y12, Y0, Y4, Y8)
	BOUND(Y13, Y1, Y5, Y9)

moreBounding:
	CMPQ BX, R9
	JCS  bound
	JMP  more

add:
	COLUMN
	ADD(Y12, Y0)
	ADD(Y13, Y1)

more:
	CMPQ  BX, R10
	JCS   add
	TESTQ R8, R8
	JZ    store
	CLAMP(Y0, Y4, Y8)
	CLAMP(Y1, Y5, Y9)

store:
	VMOVUPS      X0, (DI)
	VEXTRACTF128 $1, Y0, LINE(DI)
	VMOVUPS      X1, (2*LINE)(DI)
	VEXTRACTF128 $1, Y1, (3*LINE)(DI)
	ADDQ         $16, DI
	CMPQ         BX, CX
	JCS          texel
	VZEROUPPER
	RET

// UNWEIGH divides color by alpha, given Y4 of ones and Y5 of leastOpacity.
#define UNWEIGH(v) \
	VPERMILPS $0xff, v, Y2 \
	VCMPPS    $0x1d, Y5, Y2, Y3 \
	VDIVPS    Y2, v, v \
	VMAXPS    Y4, Y2, Y2 \
	VBLENDPS  $0x88, Y2, v, v \
	VANDPS    Y3, v, v

#define ROUND(v) \
	VMINPS     Y6, v, v \
	VADDPS     Y7, v, v \
	VCVTTPS2DQ v, v

// func storeWideAVX2(dst *[4 * lineTexels]uint16, src *line, n int, opacity bool)
TEXT ·storeWideAVX2(SB), NOSPLIT, $0-25
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	MOVB opacity+24(FP), DX
	CONSTANT(ONE, X4, Y4)
	CONSTANT(0x3a800000, X5, Y5) // leastOpacity
	CONSTANT(0x477fff00, X6, Y6) // 65535
	CONSTANT(0x3f000000, X7, Y7) // a half

loop:
	VMOVUPS (SI), Y0
	VMOVUPS 32(SI), Y1
	TESTB   DX, DX
	JZ      round
	UNWEIGH(Y0)
	UNWEIGH(Y1)

round:
	ROUND(Y0)
	ROUND(Y1)
	VPACKUSDW Y1, Y0, Y0
	VPERMQ    $0xd8, Y0, Y0
	VMOVDQU   Y0, (DI)
	NEXT(loop, 64, 32, 4)
	VZEROUPPER
	RET

// func storeNormalsAVX2(dst []byte, src []uint16)
TEXT ·storeNormalsAVX2(SB), NOSPLIT, $0-48
	MOVQ     dst_base+0(FP), DI
	MOVQ     src_base+24(FP), SI
	MOVQ     src_len+32(FP), CX
	CONSTANT(0x46ffff00, X5, Y5)   // the middle
	CONSTANT(0x48810080, X6, Y6)   // the noise, squared
	CONSTANT(0x42ff0000, X7, Y7)   // 127.5
	CONSTANT(0x43000000, X8, Y8)   // 128
	CONSTANT(255, X9, Y9)
	CONSTANT(32895, X10, Y10)
	CONSTANT(128, X11, Y11)
	VBLENDPS $0x44, Y9, Y11, Y11   // straight out

loop:
	VPMOVZXWD    (SI), Y4
	VCVTDQ2PS    Y4, Y0
	VSUBPS       Y5, Y0, Y0
	VMULPS       Y0, Y0, Y1
	VPERMILPS    $0x00, Y1, Y2
	VPERMILPS    $0x55, Y1, Y3
	VPERMILPS    $0xaa, Y1, Y1
	VADDPS       Y3, Y2, Y2
	VADDPS       Y1, Y2, Y2
	VCMPPS       $0x11, Y6, Y2, Y3
	VSQRTPS      Y2, Y2
	VDIVPS       Y2, Y7, Y2
	VMULPS       Y2, Y0, Y0
	VADDPS       Y8, Y0, Y0
	VCVTTPS2DQ   Y0, Y0
	VBLENDVPS    Y3, Y11, Y0, Y0
	VPMULLD      Y9, Y4, Y4
	VPADDD       Y10, Y4, Y4
	VPSRLD       $16, Y4, Y4
	VBLENDPS     $0x88, Y4, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPACKUSDW    X1, X0, X0
	VPACKUSWB    X0, X0, X0
	VMOVQ        X0, (DI)
	NEXT(loop, 16, 8, 8)
	VZEROUPPER
	RET
