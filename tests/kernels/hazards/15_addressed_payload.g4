// V and its neighbour are stored one after the other, which invites moving both into one payload. The indirect
// write still goes to the place that the address names.
//.platform DG2
.kernel addressed_payload
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare V rf=r size=32 type=d align=16 words
//.declare NEXT rf=r size=32 type=d align=16 words
//.declare I rf=r size=2 type=uw align=1 words
//.declare A rf=a size=2 type=uw align=1 words
//.declare END rf=r size=32 type=ud align=16 words

(W)     mul (8)         V(0,0)<1>:f X(0,0)<1;1,0>:f 2.0:f
(W)     and (1)         I(0,0)<1>:uw X(0,0)<0;1,0>:uw 0xc:uw
(W)     add (1)         A(0,0)<1>:uw I(0,0)<0;1,0>:uw &V+0
(W)     mov (1)         r[A(0,0),0]<1>:d X(0,1)<0;1,0>:d                       // $1:
(W)     mul (8)         NEXT(0,0)<1>:f X(0,0)<1;1,0>:f 3.0:f                   // $2:
(W)     sends.ugm (1)   null:ud OUT(0,0) V(0,0) 0x40:ud 0x200c504:ud           // $3:; block store; dstLen=0, src0Len=1, src1Len=1
(W)     sends.ugm (1)   null:ud OUT(0,0) NEXT(0,0) 0x40:ud 0x200c504:ud        // ; block store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
