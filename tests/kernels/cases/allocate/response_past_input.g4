// The first response is four GRFs long, and would run from X over OUT.
//.platform PVC
.kernel response_past_input
//.declare X rf=r size=64 type=d align=32 words (r2.0)
//.declare OUT rf=r size=64 type=ud align=32 words (r3.0)
//.declare V rf=r size=64 type=d align=32 words
//.declare W rf=r size=128 type=q align=32 words
//.declare TABLE rf=r size=256 type=d align=32 words
//.declare R rf=r size=128 type=d align=32 words
//.declare OLD rf=r size=64 type=d align=32 words
//.declare I rf=r size=2 type=uw align=1 words
//.declare A rf=a size=2 type=uw align=1 words
//.declare END rf=r size=64 type=ud align=32 words

        mul (16)        V(0,0)<1>:f X(0,0)<1;1,0>:f 3.0:f
        add (16)        W(0,0)<1>:q V(0,0)<1;1,0>:d 0x1:w                      // $1:
(W)     sends.ugm (1)   X(0,0):d W(0,0) null 0x0:ud 0x240f500:ud
(W)     and (1)         I(0,0)<1>:uw X(0,0)<0;1,0>:uw 0x40:uw
(W)     add (1)         A(0,0)<1>:uw I(0,0)<0;1,0>:uw &TABLE+0
        mov (16)        R(0,0)<1>:q r[A(0,0),0]<1;1,0>:q                       // $2:
        sends.ugm (16)  OLD(0,0):d R(0,0) R(1,0) 0x40:ud 0x210050c:ud          // $3:
        sends.ugm (16)  null:ud OUT(0,0) OLD(0,0) 0x40:ud 0x2000504:ud         // ; store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (16)        END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
