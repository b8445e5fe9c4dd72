//.platform DG2
//.full_options "-enablePreemption -noMaskWA"
.kernel frozen
.declare X size=32 type=d align=16 (r2.0)
.declare OUT size=32 align=16 (r3.0)
.declare TABLE size=64 type=d align=16
.declare BIG size=128 type=d align=16
.declare U size=32 type=d align=16
.declare V size=32 type=d align=16
.declare W size=32 type=d align=16
.declare K size=4 type=ud align=2
.declare I size=2 type=uw
.declare A rf=a size=2 type=uw
.declare P rf=f16 size=2 type=uw
.declare Q rf=f16 size=2 type=uw
.declare END size=32 align=16

(W) mov (1) K(0,0)<1>:ud 0x7:ud // $1:
(W) sends.ugm (1) TABLE(0,0):d OUT(0,0) null 0x0:ud 0x220d500:ud // $2:
(W) sends.ugm (1) BIG(0,0):d OUT(0,0) null 0x0:ud 0x240e500:ud // $3:
    mul (8) U(0,0)<1>:f X(0,0)<1;1,0>:f 3.0:f // $4:
    mul (8) V(0,0)<1>:f X(0,0)<1;1,0>:f 5.0:f // $5:
    cmp (8) (gt)Q.0 null<1>:d X(0,0)<1;1,0>:d 9:w // $6:
BB1 [NoMaskWA]
again:
(W) and (1) I(0,0)<1>:uw X(0,0)<0;1,0>:uw 0x20:uw // $7:
(W) add (1) A(0,0)<1>:uw I(0,0)<0;1,0>:uw &TABLE+0 // $8:
    add (8) W(0,0)<1>:d r[A(0,0), 0]<1;1,0>:d U(0,0)<1;1,0>:d // $9:
(W) sends.ugm (1) null:ud OUT(0,0) BIG(0,0) 0x100:ud 0x200e504:ud // $10:
(Q.0) add (8) V(0,0)<2>:uw W(0,0)<2;1,0>:uw K(0,0)<0;1,0>:uw // $11:
    cmp (8) (lt)P.0 null<1>:d W(0,0)<1;1,0>:d X(0,0)<1;1,0>:d // $12:
(P.0) goto (8) done again // $13:
done:
    join (8) // $14:
    sends.ugm (8) null:ud OUT(0,0) V(0,0) 0x40:ud 0x2000504:ud // $15:
(W) mov (8) END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud // $16:
(W) send.gtwy (1) null<1>:ud END(0,0) 0x2000010:ud {EOT} // $17:
