//.platform DG2
.kernel small
.declare OUT size=32 type=d align=16 (r1.0)
.declare A size=32 type=d align=16
.declare B size=32 type=d align=16
.declare C size=32 type=d align=16
.declare END size=32 align=16
lzd (8) A(0,0)<1>:d OUT(0,0)<1;1,0>:d
cbit (8) B(0,0)<1>:d OUT(0,0)<1;1,0>:d
fbl (8) C(0,0)<1>:ud OUT(0,0)<1;1,0>:ud
mul (8) B(0,0)<1>:d B(0,0)<1;1,0>:d C(0,0)<2;1,0>:w
add (8) B(0,0)<1>:d B(0,0)<1;1,0>:d A(0,0)<1;1,0>:d
sends.ugm (8) null:ud OUT(0,0) B(0,0) 0x40:ud 0x2000504:ud
(W) mov (8) END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W) send.gtwy (1) null<1>:ud END(0,0) 0x2000010:ud {EOT}
