// The machine has no 64-bit shift, which is no concern of allocation.
//.platform TGLLP
.kernel int64_on_tgllp
.declare X size=32 type=q align=16 (r2.0)
.declare OUT size=32 align=16 (r3.0)
.declare V size=32 type=q align=16
.declare END size=32 align=16
(W) shl (4) V(0,0)<1>:q X(0,0)<1;1,0>:q 0x3:w
sends.dc1 (8) null:ud OUT(0,0) V(0,0) 0x4c:ud 0x2026e00:ud // ; store; dstLen=0, src0Len=1, src1Len=1
(W) mov (8) END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W) send.gtwy (1) null<1>:ud END(0,0) 0x2000010:ud {EOT}
