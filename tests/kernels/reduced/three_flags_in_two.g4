// The machine has two flag registers, and both sources of the 'and' are read again later.
//.platform DG2
.kernel flags3
.declare X    size=64 type=w align=16 (r2.0)
.declare ADDR size=32 align=16 (r4.0)
.declare END  size=32 align=16
.declare P    rf=f32 size=4 type=ud
.declare Q    rf=f32 size=4 type=ud
.declare R    rf=f32 size=4 type=ud
    cmp (32) (gt)P.0 null<1>:w X(0,0)<1;1,0>:w 0:w
    cmp (32) (lt)Q.0 null<1>:w X(0,0)<1;1,0>:w 9:w
(W) and (1) R(0,0)<1>:ud P(0,0)<0;1,0>:ud Q(0,0)<0;1,0>:ud
(R.0) add (32) X(0,0)<1>:w X(0,0)<1;1,0>:w 1:w
(P.0) add (32) X(0,0)<1>:w X(0,0)<1;1,0>:w 2:w
(Q.0) add (32) X(0,0)<1>:w X(0,0)<1;1,0>:w 4:w
    sends.ugm (8) null:ud ADDR(0,0) X(0,0) 0x40:ud 0x2000504:ud
(W) mov (8) END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W) send.gtwy (1) null<1>:ud END(0,0) 0x2000010:ud {EOT}
