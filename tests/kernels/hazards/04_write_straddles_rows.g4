// The first write runs from the middle of row 0 into row 1, so the second is not that row's only writer.
//.platform DG2
.kernel write_straddles_rows
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare V rf=r size=64 type=d align=16 words
//.declare END rf=r size=32 type=ud align=16 words

        add (8)         V(0,4)<1>:d X(0,0)<1;1,0>:d 0x1:w                      // $1:
        add (4)         V(1,4)<1>:d X(0,0)<1;1,0>:d 0x2:w                      // $2:
(W)     sends.ugm (1)   null:ud OUT(0,0) V(1,0) 0x40:ud 0x200c504:ud           // $3:; block store; dstLen=0, src0Len=1, src1Len=1
(W)     sends.ugm (1)   null:ud OUT(0,0) V(0,0) 0x40:ud 0x200c504:ud           // ; block store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
