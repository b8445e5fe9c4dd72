// There is hardly room for one array. V must come back for its second indirect read as well as its first, and LAST
// reaches the very last register of the budget.
//.platform DG2
.kernel indirect_at_tightest_budget
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare V rf=r size=128 type=d align=16 words
//.declare LAST rf=r size=128 type=d align=16 words
//.declare R rf=r size=32 type=d align=16 words
//.declare I rf=r size=2 type=uw align=1 words
//.declare A rf=a size=2 type=uw align=1 words
//.declare B rf=a size=2 type=uw align=1 words
//.declare END rf=r size=32 type=ud align=16 words

(W)     sends.ugm (1)   V(0,0):d OUT(0,0) null 0x0:ud 0x240e500:ud
(W)     sends.ugm (1)   LAST(0,0):d X(0,0) null 0x0:ud 0x240e500:ud
(W)     and (1)         I(0,0)<1>:uw X(0,0)<0;1,0>:uw 0x60:uw
(W)     add (1)         A(0,0)<1>:uw I(0,0)<0;1,0>:uw &V+0
(W)     add (1)         B(0,0)<1>:uw I(0,0)<0;1,0>:uw &LAST+0
        mov (8)         R(0,0)<1>:d r[A(0,0),0]<1;1,0>:d                       // $1:
        add (8)         R(0,0)<1>:d R(0,0)<1;1,0>:d r[B(0,0),0]<1;1,0>:d       // $2:
        add (8)         R(0,0)<1>:d R(0,0)<1;1,0>:d r[A(0,0),0]<1;1,0>:d       // $3:
        sends.ugm (8)   null:ud OUT(0,0) R(0,0) 0x40:ud 0x2000504:ud           // ; store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
