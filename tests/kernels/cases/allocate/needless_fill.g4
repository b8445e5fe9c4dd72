// lzd writes a dword for each enabled channel, so a masked store can stand in for a fill and a store.
//.platform DG2
.kernel needless_fill
.declare X size=32 type=d align=16 (r2.0)
.declare OUT size=32 align=16 (r3.0)
.declare END size=32 align=16
.declare P rf=f16 size=2 type=uw
.declare V size=32 type=d align=16
mul (8) V(0,0)<1>:f X(0,0)<1;1,0>:f 2.0:f
cmp (8) (gt)P.0 null<1>:d X(0,0)<1;1,0>:d 0x0:w
(P.0) goto (8) done done
lzd (8) V(0,0)<1>:d X(0,0)<1;1,0>:d
done:
join (8)
sends.ugm (8) null:ud OUT(0,0) V(0,0) 0x40:ud 0x2000504:ud
(W) mov (8) END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W) send.gtwy (1) null<1>:ud END(0,0) 0x2000010:ud {EOT}
