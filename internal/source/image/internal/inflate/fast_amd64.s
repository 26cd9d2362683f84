#include "go_asm.h"
#include "textflag.h"

// AX bits, CX their count (its low byte alone is meant), DX the next entry
// SI input, R8 its limit; DI output, R9 its limit, R10 its start; R11 the decoder

// A refill leaves all 64 bits right, though it counts only whole bytes. So the next
// entry can be fetched before the next refill if no more than 53 were taken.
#define REFILL \
	MOVBLZX CX, CX \
	SHLXQ   CX, (SI), BX \
	ORQ     BX, AX \
	MOVL    CX, BX \
	XORL    $63, BX \
	SHRL    $3, BX \
	ADDQ    BX, SI \
	ORL     $56, CX

#define FETCH \
	MOVL AX, BX \
	ANDL $((1<<const_literalBits)-1), BX \
	MOVL tables_literals(R11)(BX*4), DX

#define LITERALS \
	SHRXQ DX, AX, AX \
	SUBL  DX, CX \
	RORXL $16, DX, R12 \
	MOVW  R12, (DI) \
	SHRL  $8, DX \
	ANDL  $3, DX \
	ADDQ  DX, DI \
	FETCH

// SECOND replaces a link with the entry in its second table, and leaves any other
// special entry to the caller.
#define SECOND(e, bits, first, table) \
	MOVL  e, R14 \
	SHRL  $16, R14 \
	CMPL  R14, $const_endOfBlock \
	JLS   done \
	SHRL  $8, e \
	ANDL  $63, e \
	RORXQ $first, bits, BX \
	BZHIL e, BX, BX \
	ADDL  R14, BX \
	MOVL  table(R11)(BX*4), e \
	TESTL $const_special, e \
	JNZ   done

// NUMBER adds an entry's base and its extra bits.
#define NUMBER(e, bits, out) \
	BZHIQ e, bits, out \
	RORXL $8, e, BX \
	SHRXQ BX, out, out \
	MOVL  e, BX \
	SHRL  $16, BX \
	ADDL  BX, out

// func hurryAVX2(d *Decoder, buf []byte, at int) int
TEXT ·hurryAVX2(SB), NOSPLIT, $0-48
	MOVQ d+0(FP), R11
	MOVQ buf_base+8(FP), R10
	MOVQ buf_len+16(FP), R9
	MOVQ at+32(FP), DI
	LEAQ -const_outMargin(R10)(R9*1), R9
	ADDQ R10, DI
	MOVQ Decoder_in(R11), SI
	MOVQ (Decoder_in+8)(R11), R8
	LEAQ -const_inMargin(SI)(R8*1), R8
	ADDQ Decoder_at(R11), SI
	MOVQ Decoder_bits(R11), AX
	MOVQ Decoder_count(R11), CX
	CMPQ SI, R8
	JCC  done
	REFILL
	FETCH

	PCALIGN $32

loop:
	CMPQ  SI, R8
	JCC   done
	CMPQ  DI, R9
	JCC   done
	REFILL
	TESTL $const_literal, DX
	JZ    match
	LITERALS
	TESTL $const_literal, DX
	JZ    refill
	LITERALS
	TESTL $const_literal, DX
	JZ    refill
	LITERALS
	TESTL $const_literal, DX
	JZ    refill

literals:
	LITERALS
	JMP loop

refill:
	REFILL

	// Nothing is taken until the whole match is known to be good.
match:
	TESTL $const_special, DX
	JNZ   longLength

length:
	SHRXQ   DX, AX, R12
	MOVBLZX R12, BX
	MOVL    tables_distances(R11)(BX*4), R13
	TESTL   $const_special, R13
	JNZ     longDistance

distance:
	NUMBER(R13, R12, R15)
	NUMBER(DX, AX, R14)
	MOVQ  DI, BX
	SUBQ  R10, BX
	CMPQ  R15, BX
	JHI   done
	SHRXQ R13, R12, AX
	SUBL  DX, CX
	SUBL  R13, CX
	FETCH

	// R12 is where to copy from, R13 where to, and R15 the distance.
	MOVQ    DI, R13
	MOVQ    DI, R12
	SUBQ    R15, R12
	ADDQ    R14, DI
	VMOVDQU (R12), X0
	CMPL    R15, $16
	JCS     overlap

copy:
	VMOVDQU X0, (R13)
	ADDQ    $16, R13
	CMPQ    R13, DI
	JCC     loop
	ADDQ    $16, R12
	VMOVDQU (R12), X0
	JMP     copy

overlap:
	LEAQ    ·patterns(SB), BX
	SHLL    $5, R15
	VPSHUFB (BX)(R15*1), X0, X0
	MOVQ    pattern_step(BX)(R15*1), BX

spread:
	VMOVDQU X0, (R13)
	ADDQ    BX, R13
	CMPQ    R13, DI
	JCS     spread
	JMP     loop

longLength:
	SECOND(DX, AX, const_literalBits, tables_literals)
	TESTL $const_literal, DX
	JNZ   literals
	JMP   length

longDistance:
	SECOND(R13, R12, const_distanceBits, tables_distances)
	JMP distance

done:
	SUBQ    Decoder_in(R11), SI
	MOVQ    SI, Decoder_at(R11)
	MOVQ    AX, Decoder_bits(R11)
	MOVBLZX CX, CX
	MOVQ    CX, Decoder_count(R11)
	SUBQ    R10, DI
	MOVQ    DI, ret+40(FP)
	RET

DATA countdown<>+0(SB)/8, $0x191a1b1c1d1e1f20
DATA countdown<>+8(SB)/8, $0x1112131415161718
DATA countdown<>+16(SB)/8, $0x090a0b0c0d0e0f10
DATA countdown<>+24(SB)/8, $0x0102030405060708
GLOBL countdown<>(SB), RODATA|NOPTR, $32

#define TOTAL(y, x) \
	VEXTRACTI128 $1, y, X4 \
	VPADDD       X4, x, x \
	VPHADDD      x, x, x \
	VPHADDD      x, x, x

// func sumsAVX2(p []byte) (sum, weighted uint32)
TEXT ·sumsAVX2(SB), NOSPLIT, $0-32
	MOVQ     p_base+0(FP), SI
	MOVQ     p_len+8(FP), CX
	VPXOR    Y0, Y0, Y0         // the sum
	VPXOR    Y1, Y1, Y1         // the sum of its values before each vector
	VPXOR    Y2, Y2, Y2         // the weighted sums within vectors
	VPXOR    Y6, Y6, Y6
	VPCMPEQW Y7, Y7, Y7
	VPSRLW   $15, Y7, Y7
	JMP      test

loop:
	VMOVDQU    (SI), Y3
	VPADDD     Y0, Y1, Y1
	VPSADBW    Y6, Y3, Y4
	VPADDD     Y4, Y0, Y0
	VPMADDUBSW countdown<>(SB), Y3, Y3
	VPMADDWD   Y7, Y3, Y3
	VPADDD     Y3, Y2, Y2
	ADDQ       $32, SI

test:
	SUBQ   $32, CX
	JGE    loop
	VPSLLD $5, Y1, Y1
	VPADDD Y2, Y1, Y1
	TOTAL(Y0, X0)
	TOTAL(Y1, X1)
	VMOVD  X0, AX
	VMOVD  X1, BX
	MOVL   AX, sum+24(FP)
	MOVL   BX, weighted+28(FP)
	VZEROUPPER
	RET
