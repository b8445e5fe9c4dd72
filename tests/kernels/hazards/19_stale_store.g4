// V is stored from A, then from B, and B is overwritten. Only the slot still has V's value: A's register has the
// older one.
//.platform DG2
.kernel stale_store
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare V rf=r size=32 type=d align=16 words
//.declare A rf=r size=32 type=d align=16 words
//.declare B rf=r size=32 type=d align=16 words
//.declare END rf=r size=32 type=ud align=16 words

(W)     mul (8)         A(0,0)<1>:f X(0,0)<1;1,0>:f 2.0:f
(W)     mul (8)         B(0,0)<1>:f X(0,0)<1;1,0>:f 3.0:f
(W)     add (8)         V(0,0)<1>:d A(0,0)<1;1,0>:d 0x1:w                      // $1:
(W)     sends.ugm (1)   null:ud OUT(0,0) V(0,0) 0x40:ud 0x200c504:ud           // ; block store; dstLen=0, src0Len=1, src1Len=1
(W)     add (8)         V(0,0)<1>:d B(0,0)<1;1,0>:d 0x1:w                      // $2:
(W)     mul (8)         B(0,0)<1>:f B(0,0)<1;1,0>:f 4.0:f                      // $3:
(W)     sends.ugm (1)   null:ud OUT(0,0) V(0,0) 0x40:ud 0x200c504:ud           // $4:; block store; dstLen=0, src0Len=1, src1Len=1
(W)     sends.ugm (1)   null:ud OUT(0,0) A(0,0) 0x40:ud 0x200c504:ud           // ; block store; dstLen=0, src0Len=1, src1Len=1
(W)     sends.ugm (1)   null:ud OUT(0,0) B(0,0) 0x40:ud 0x200c504:ud           // ; block store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
