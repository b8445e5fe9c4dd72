// COPY looks cheap to compute again, but the second call changes its source. V's second row looks like one more
// definition, but it reads the first.
//.platform DG2
.kernel remat_ignores_writes
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare RESULT rf=r size=32 type=d align=16 words
//.declare COPY rf=r size=32 type=d align=16 words
//.declare V rf=r size=64 type=d align=16 words
//.declare T0 rf=r size=32 type=f align=16 words
//.declare T1 rf=r size=32 type=f align=16 words
//.declare T2 rf=r size=32 type=f align=16 words
//.declare T3 rf=r size=32 type=f align=16 words
//.declare T4 rf=r size=32 type=f align=16 words
//.declare T5 rf=r size=32 type=f align=16 words
//.declare END rf=r size=32 type=ud align=16 words

        mov (8)         RESULT(0,0)<1>:d X(0,0)<1;1,0>:d
        call (8)        advance
        add (8)         COPY(0,0)<1>:d RESULT(0,0)<1;1,0>:d 0x1:w              // $1:
        call (8)        advance
(W)     mov (8)         V(0,0)<1>:d 0x5:w
(W)     add (8)         V(1,0)<1>:d V(0,0)<1;1,0>:d 0x1:w                      // $2:
(W)     mov (8)         V(0,0)<1>:d 0x6:w
        mul (8)         T0(0,0)<1>:f X(0,0)<1;1,0>:f 2.0:f
        mul (8)         T1(0,0)<1>:f X(0,0)<1;1,0>:f 3.0:f
        mul (8)         T2(0,0)<1>:f X(0,0)<1;1,0>:f 4.0:f
        mul (8)         T3(0,0)<1>:f X(0,0)<1;1,0>:f 5.0:f
        mul (8)         T4(0,0)<1>:f X(0,0)<1;1,0>:f 6.0:f
        mul (8)         T5(0,0)<1>:f X(0,0)<1;1,0>:f 7.0:f
        sends.ugm (8)   null:ud OUT(0,0) T0(0,0) 0x40:ud 0x2000504:ud          // ; store; dstLen=0, src0Len=1, src1Len=1
        sends.ugm (8)   null:ud OUT(0,0) T1(0,0) 0x40:ud 0x2000504:ud          // ; store; dstLen=0, src0Len=1, src1Len=1
        sends.ugm (8)   null:ud OUT(0,0) T2(0,0) 0x40:ud 0x2000504:ud          // ; store; dstLen=0, src0Len=1, src1Len=1
        sends.ugm (8)   null:ud OUT(0,0) T3(0,0) 0x40:ud 0x2000504:ud          // ; store; dstLen=0, src0Len=1, src1Len=1
        sends.ugm (8)   null:ud OUT(0,0) T4(0,0) 0x40:ud 0x2000504:ud          // ; store; dstLen=0, src0Len=1, src1Len=1
        sends.ugm (8)   null:ud OUT(0,0) T5(0,0) 0x40:ud 0x2000504:ud          // ; store; dstLen=0, src0Len=1, src1Len=1
        sends.ugm (8)   null:ud OUT(0,0) COPY(0,0) 0x40:ud 0x2000504:ud        // $3:; store; dstLen=0, src0Len=1, src1Len=1
        sends.ugm (8)   null:ud OUT(0,0) RESULT(0,0) 0x40:ud 0x2000504:ud      // ; store; dstLen=0, src0Len=1, src1Len=1
(W)     sends.ugm (1)   null:ud OUT(0,0) V(0,0) 0x40:ud 0x200c504:ud           // ; block store; dstLen=0, src0Len=1, src1Len=1
(W)     sends.ugm (1)   null:ud OUT(0,0) V(1,0) 0x40:ud 0x200c504:ud           // $4:; block store; dstLen=0, src0Len=1, src1Len=1
        sends.ugm (8)   null:ud OUT(0,0) X(0,0) 0x40:ud 0x2000504:ud           // ; store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
advance:
        mul (8)         RESULT(0,0)<1>:f RESULT(0,0)<1;1,0>:f 3.0:f
        return (8)
