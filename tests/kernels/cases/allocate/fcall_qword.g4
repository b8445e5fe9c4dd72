// The target of the call has 64 bits, and the ABI has room for 32.
//.platform PVC
.kernel fcall_qword
.declare X size=64 type=d align=32 (r2.0)
.declare OUT size=64 type=ud align=32 (r3.0)
.declare V size=64 type=d align=32
.declare END size=64 type=ud align=32
.declare F size=8 type=uq align=4 (r4.0)
pseudo_fcall (16) F(0,0)<0;1,0>:uq
mov (16) V(0,0)<1>:d X(0,0)<1;1,0>:d
sends.ugm (16) null:ud OUT(0,0) V(0,0) 0x40:ud 0x2000504:ud
(W) mov (16) END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W) send.gtwy (1) null<1>:ud END(0,0) 0x2000010:ud {EOT}
