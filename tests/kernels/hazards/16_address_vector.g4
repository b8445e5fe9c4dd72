// A holds an address for each channel, and is used from word 0 and from word 2. A fill must bring back every word
// that is used, in its alignment.
//.platform DG2
.kernel address_vector
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare V rf=r size=32 type=d align=16 words
//.declare I rf=r size=16 type=uw align=1 words
//.declare R rf=r size=32 type=d align=16 words
//.declare A rf=a size=16 type=uw align=4 words
//.declare END rf=r size=32 type=ud align=16 words

(W)     mul (8)         V(0,0)<1>:f X(0,0)<1;1,0>:f 2.0:f
(W)     and (8)         I(0,0)<1>:uw X(0,0)<1;1,0>:uw 0x1c:uw
(W)     add (8)         A(0,0)<1>:uw I(0,0)<1;1,0>:uw &V+0                     // $1:
        mov (4)         R(0,0)<1>:d r[A(0,0),0]<1,0>:d                         // $2:
        mov (4|M4)      R(0,4)<1>:d r[A(0,2),0]<1,0>:d                         // $3:
        sends.ugm (8)   null:ud OUT(0,0) R(0,0) 0x40:ud 0x2000504:ud           // ; store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
