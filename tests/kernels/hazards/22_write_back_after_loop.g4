// V is in memory around the loop and in a register inside it. The very first instruction after the loop reads it,
// and so does one after more pressure.
//.platform DG2
.kernel write_back_after_loop
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare V rf=r size=32 type=d align=16 words
//.declare N rf=r size=32 type=d align=16 words
//.declare P rf=f16 size=2 type=uw align=1 words
//.declare T0 rf=r size=32 type=f align=16 words
//.declare T1 rf=r size=32 type=f align=16 words
//.declare T2 rf=r size=32 type=f align=16 words
//.declare T3 rf=r size=32 type=f align=16 words
//.declare T4 rf=r size=32 type=f align=16 words
//.declare T5 rf=r size=32 type=f align=16 words
//.declare END rf=r size=32 type=ud align=16 words

        mul (8)         V(0,0)<1>:f X(0,0)<1;1,0>:f 9.0:f                      // $1:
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
        mov (8)         N(0,0)<1>:d 0x0:w
again:
        add (8)         V(0,0)<1>:d V(0,0)<1;1,0>:d N(0,0)<1;1,0>:d            // $2:
        add (8)         N(0,0)<1>:d N(0,0)<1;1,0>:d 0x1:w
        cmp (8)         (lt)P.0 null<1>:d N(0,0)<1;1,0>:d X(0,0)<1;1,0>:d
(P.0)   goto.bwd (8)    done again
done:
        join (8)        done
        sends.ugm (8)   null:ud OUT(0,0) V(0,0) 0x40:ud 0x2000504:ud           // $3:; store; dstLen=0, src0Len=1, src1Len=1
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
        sends.ugm (8)   null:ud OUT(0,0) V(0,0) 0x40:ud 0x2000504:ud           // $4:; store; dstLen=0, src0Len=1, src1Len=1
        sends.ugm (8)   null:ud OUT(0,0) X(0,0) 0x40:ud 0x2000504:ud           // ; store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
