// Variables of one byte and of three are reached through an address. They are smaller than the word in which
// registers are handed out.
//.platform DG2
.kernel odd_sized_targets
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare ONE rf=r size=1 type=ub align=1 words
//.declare THREE rf=r size=3 type=ub align=1 words
//.declare R rf=r size=32 type=d align=16 words
//.declare A rf=a size=2 type=uw align=1 words
//.declare B rf=a size=2 type=uw align=1 words
//.declare END rf=r size=32 type=ud align=16 words

(W)     avg (1)         ONE(0,0)<1>:ub X(0,0)<0;1,0>:ub 0x1:w                  // $1:
(W)     avg (1)         THREE(0,2)<1>:ub X(0,0)<0;1,0>:ub 0x2:w                // $2:
(W)     mov (1)         A(0,0)<1>:uw &ONE+0
(W)     mov (1)         B(0,0)<1>:uw &THREE+2
        add (8)         R(0,0)<1>:d X(0,0)<1;1,0>:d r[A(0,0),0]<0;1,0>:ub      // $3:
        add (8)         R(0,0)<1>:d R(0,0)<1;1,0>:d r[B(0,0),0]<0;1,0>:ub      // $4:
        sends.ugm (8)   null:ud OUT(0,0) R(0,0) 0x40:ud 0x2000504:ud           // ; store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
