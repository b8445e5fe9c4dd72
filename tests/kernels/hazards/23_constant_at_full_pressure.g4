// A constant feeds arithmetic and a message, with no register to spare between them. Both kinds of use must get
// it, although it is never stored.
//.platform DG2
.kernel constant_at_full_pressure
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare K rf=r size=32 type=d align=16 words
//.declare R rf=r size=32 type=d align=16 words
//.declare T0 rf=r size=32 type=f align=16 words
//.declare T1 rf=r size=32 type=f align=16 words
//.declare T2 rf=r size=32 type=f align=16 words
//.declare T3 rf=r size=32 type=f align=16 words
//.declare T4 rf=r size=32 type=f align=16 words
//.declare T5 rf=r size=32 type=f align=16 words
//.declare END rf=r size=32 type=ud align=16 words

(W)     mov (1)         K(0,0)<1>:d 0x1234:d                                   // $1:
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
        add (8)         R(0,0)<1>:d X(0,0)<1;1,0>:d K(0,0)<0;1,0>:d            // $2:
        sends.ugm (8)   null:ud OUT(0,0) R(0,0) 0x40:ud 0x2000504:ud           // ; store; dstLen=0, src0Len=1, src1Len=1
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
(W)     sends.ugm (1)   null:ud OUT(0,0) K(0,0) 0x40:ud 0x200c504:ud           // $3:; block store; dstLen=0, src0Len=1, src1Len=1
        sends.ugm (8)   null:ud OUT(0,0) X(0,0) 0x40:ud 0x2000504:ud           // ; store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
