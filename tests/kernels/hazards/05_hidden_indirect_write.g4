// V has one direct write, which looks like its only one. An indirect write has already put an element in the same
// row.
//.platform DG2
.kernel hidden_indirect_write
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare V rf=r size=32 type=d align=16 words
//.declare I rf=r size=2 type=uw align=1 words
//.declare A rf=a size=2 type=uw align=1 words
//.declare END rf=r size=32 type=ud align=16 words

(W)     and (1)         I(0,0)<1>:uw X(0,0)<0;1,0>:uw 0xc:uw
(W)     add (1)         A(0,0)<1>:uw I(0,0)<0;1,0>:uw &V+0
(W)     mov (1)         r[A(0,0),0]<1>:d X(0,1)<0;1,0>:d                       // $1:
(W)     add (1)         V(0,6)<1>:d X(0,2)<0;1,0>:d 0x1:w                      // $2:
(W)     sends.ugm (1)   null:ud OUT(0,0) V(0,0) 0x40:ud 0x200c504:ud           // $3:; block store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
