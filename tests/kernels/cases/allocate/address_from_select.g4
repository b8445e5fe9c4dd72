// The address is V's or, by way of a GRF, W's. So W lives until the indirect read.
//.platform DG2
.kernel address_from_select
.declare X size=32 type=d align=16 (r2.0)
.declare OUT size=32 align=16 (r3.0)
.declare END size=32 align=16
.declare P rf=f16 size=2 type=uw
.declare V size=32 type=d align=16
.declare W size=32 type=d align=16
.declare T size=32 type=d align=16
.declare R size=32 type=d align=16
.declare G size=2 type=uw
.declare A rf=a size=2 type=uw
(W) not (8) V(0,0)<1>:d X(0,0)<1;1,0>:d
(W) cbit (8) W(0,0)<1>:d X(0,0)<1;1,0>:d
(W) mov (1) G(0,0)<1>:uw &W+0
(W) lzd (8) T(0,0)<1>:d X(0,0)<1;1,0>:d
(W) cmp (1) (gt)P.0 null<1>:d X(0,0)<0;1,0>:d 0x0:w
(W&P.0) sel (1) A(0,0)<1>:uw G(0,0)<0;1,0>:uw &V+0
(W) add (8) R(0,0)<1>:d r[A(0,0), 0]<1;1,0>:d T(0,0)<1;1,0>:d
sends.ugm (8) null:ud OUT(0,0) R(0,0) 0x40:ud 0x2000504:ud
(W) mov (8) END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W) send.gtwy (1) null<1>:ud END(0,0) 0x2000010:ud {EOT}
