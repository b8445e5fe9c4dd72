// Each `and` names three flags, and the machine has two.
//.platform DG2
.kernel three_flag_halves
.declare X size=128 type=d align=16 (r2.0)
.declare ADDR size=128 align=16 (r6.0)
.declare END size=32 align=16
.declare P1 rf=f32 size=4 type=uw align=2
.declare P2 rf=f32 size=4 type=uw align=2
.declare P3 rf=f32 size=4 type=uw align=2
 cmp (16) (gt)P1.0 null<1>:d X(0,0)<1;1,0>:d 0:w
 cmp (16|M16) (gt)P1.0 null<1>:d X(2,0)<1;1,0>:d 0:w
 cmp (16) (lt)P2.0 null<1>:d X(0,0)<1;1,0>:d 9:w
 cmp (16|M16) (lt)P2.0 null<1>:d X(2,0)<1;1,0>:d 9:w
(W) and (1) P3(0,0)<1>:uw P1(0,0)<0;1,0>:uw P2(0,0)<0;1,0>:uw
(W) and (1) P3(0,1)<1>:uw P1(0,1)<0;1,0>:uw P2(0,1)<0;1,0>:uw
(P1.0) add (16) X(0,0)<1>:d X(0,0)<1;1,0>:d 1:w
(P2.0) add (16) X(0,0)<1>:d X(0,0)<1;1,0>:d 2:w
(P3.0) add (16) X(0,0)<1>:d X(0,0)<1;1,0>:d 4:w
(P3.0) add (16|M16) X(2,0)<1>:d X(2,0)<1;1,0>:d 4:w
 sends.ugm (16) null:ud ADDR(0,0) X(0,0) 0x80:ud 0x4000504:ud
 sends.ugm (16|M16) null:ud ADDR(2,0) X(2,0) 0x80:ud 0x4000504:ud
(W) mov (8) END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W) send.gtwy (1) null<1>:ud END(0,0) 0x2000010:ud {EOT}
