// madw writes half of each GRF of W. The other halves live on.
//.platform PVC
.kernel madw_narrow
.declare X size=64 type=d align=32 (r2.0)
.declare OUT size=64 type=ud align=32 (r3.0)
.declare V size=128 type=d align=32
.declare END size=64 type=ud align=32
.declare W size=128 type=d align=32
(W) add (32) W(0,0)<1>:d X(0,0)<0;1,0>:d 0x1:w
sends.ugm (16) null:ud OUT(0,0) W(0,0) 0x40:ud 0x2000504:ud
(W) add (32) V(0,0)<1>:d X(0,0)<0;1,0>:d 0x7:w
sends.ugm (16) null:ud OUT(0,0) V(0,0) 0x40:ud 0x2000504:ud
(W) madw (8) W(0,0)<1>:d X(0,0)<1;1,0>:d X(0,1)<0;1,0>:d X(0,2)<0;1,0>:d
sends.ugm (16) null:ud OUT(0,0) W(0,0) 0x40:ud 0x2000504:ud
(W) mov (16) END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W) send.gtwy (1) null<1>:ud END(0,0) 0x2000010:ud {EOT}
