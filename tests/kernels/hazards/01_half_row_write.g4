// Each write covers half a GRF, but a store moves all of one. The second write must start from the first half, or
// its store wipes that half out.
//.platform DG2
.kernel half_row_write
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare V rf=r size=32 type=w align=16 words
//.declare END rf=r size=32 type=ud align=16 words

        add (8)         V(0,0)<1>:w X(0,0)<1;1,0>:d 0x1:w                      // $1:
        add (8)         V(0,8)<1>:w X(0,0)<1;1,0>:d 0x2:w                      // $2:
(W)     sends.ugm (1)   null:ud OUT(0,0) V(0,0) 0x40:ud 0x200c504:ud           // $3:; block store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
