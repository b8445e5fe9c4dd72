// Values of odd sizes are in memory together. The last has three rows, for which there is no message: a four-row
// one would run past the spill area.
//.platform DG2
.kernel slots_overlap_or_overrun
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare A rf=r size=6 type=w align=1 words
//.declare B rf=r size=40 type=d align=16 words
//.declare C rf=r size=96 type=d align=16 words
//.declare R rf=r size=32 type=d align=16 words
//.declare END rf=r size=32 type=ud align=16 words

(W)     add (2)         A(0,1)<1>:w X(0,0)<1;1,0>:w 0x1:w
(W)     mul (8)         B(0,0)<1>:f X(0,0)<1;1,0>:f 2.0:f
(W)     mul (2)         B(1,0)<1>:f X(0,0)<1;1,0>:f 3.0:f
        sends.ugm (8)   C(0,0):d OUT(0,0) null 0x0:ud 0x2302500:ud             // $1:
        add (8)         R(0,0)<1>:d B(0,0)<1;1,0>:d A(0,2)<0;1,0>:w
        add (8)         R(0,0)<1>:d R(0,0)<1;1,0>:d B(1,1)<0;1,0>:d
        sends.ugm (8)   null:ud R(0,0) C(0,0) 0xc0:ud 0x2002504:ud             // $2:
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
