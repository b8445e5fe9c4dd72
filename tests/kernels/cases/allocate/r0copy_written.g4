// The kernel changes its copy of r0, which spill messages use as their header.
//.platform DG2
.kernel r0copy_written
.declare X size=32 type=d align=16 (r2.0)
.declare OUT size=32 type=ud align=16 (r3.0)
.declare V size=32 type=d align=16
.declare END size=32 type=ud align=16

add (8) V(0,0)<1>:d X(0,0)<1;1,0>:d 0x1:w
(W) mov (1) R0_Copy0(0,3)<1>:ud X(0,0)<0;1,0>:ud
add (8) V(0,0)<1>:d V(0,0)<1;1,0>:d 0x1:w
sends.ugm (8) null:ud OUT(0,0) V(0,0) 0x40:ud 0x2000504:ud
(W) mov (8) END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W) send.gtwy (1) null<1>:ud END(0,0) 0x2000010:ud {EOT}
