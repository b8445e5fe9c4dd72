// The write is to row 1, element 3. The row must go into the scratch address, and the element into the register,
// each exactly once.
//.platform DG2
.kernel offset_in_variable
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare V rf=r size=96 type=d align=16 words
//.declare END rf=r size=32 type=ud align=16 words

(W)     add (8)         V(0,0)<1>:d X(0,0)<1;1,0>:d 0x1:w
(W)     mul (8)         V(1,0)<1>:f X(0,0)<1;1,0>:f 2.0:f
(W)     add (8)         V(2,0)<1>:d X(0,0)<1;1,0>:d 0x3:w
(W)     add (2)         V(1,3)<1>:d X(0,0)<1;1,0>:d 0x4:w                      // $1:
(W)     sends.ugm (1)   null:ud OUT(0,0) V(0,0) 0x40:ud 0x200c504:ud           // ; block store; dstLen=0, src0Len=1, src1Len=1
(W)     sends.ugm (1)   null:ud OUT(0,0) V(1,0) 0x40:ud 0x200c504:ud           // $2:; block store; dstLen=0, src0Len=1, src1Len=1
(W)     sends.ugm (1)   null:ud OUT(0,0) V(2,0) 0x40:ud 0x200c504:ud           // ; block store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
