// The first dpas reads one and a half GRFs of A, which takes two. The second writes four GRFs, twice what any
// ordinary operand does.
//.platform PVC
.kernel temporary_too_small
//.declare X rf=r size=64 type=d align=32 words (r2.0)
//.declare OUT rf=r size=64 type=ud align=32 words (r3.0)
//.declare A rf=r size=128 type=d align=32 words
//.declare B rf=r size=512 type=d align=32 words
//.declare C rf=r size=192 type=f align=32 words
//.declare D rf=r size=256 type=f align=32 words
//.declare END rf=r size=64 type=ud align=32 words

(W)     sends.ugm (1)   A(0,0):d OUT(0,0) null 0x0:ud 0x220e500:ud
(W)     sends.ugm (1)   B(0,0):d OUT(0,0) null 0x0:ud 0x280f700:ud
        dpas.8x3 (16)   C(0,0)<1>:f null:f B(0,0)<1;0>:d A(0,0)<1;0>:d         // $1:
        dpas.8x4 (16)   D(0,0)<1>:f null:f B(0,0)<1;0>:d A(0,0)<1;0>:d         // $2:
        sends.ugm (16)  null:ud OUT(0,0) C(2,0) 0x40:ud 0x2000504:ud           // ; store; dstLen=0, src0Len=1, src1Len=1
(W)     sends.ugm (1)   null:ud OUT(0,0) D(0,0) 0x100:ud 0x200f504:ud
(W)     mov (16)        END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
