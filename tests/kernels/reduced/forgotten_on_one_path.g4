// A subroutine's stack call ends the life of a register's contents on one path only.
//.platform XE2
//.thread_config numGRF=128
//.full_options "-noMaskWA -fusedCallWA 2 -partialInt64"
.kernel gen_83782
//.declare In3 (389)  rf=r size=4 type=ud align=2 words (r7.0)
//.declare In5 (391)  rf=r size=4 type=ud align=2 words (r7.2)
//.declare V7 (393)  rf=r size=128 type=ud align=32 words
//.declare V8 (394)  rf=r size=128 type=ud align=32 words
//.declare V13 (399)  rf=r size=384 type=d align=32 words
//.declare V15 (401)  rf=r size=512 type=d align=32 words
//.declare V16 (402)  rf=r size=512 type=f align=32 words
//.declare V18 (404)  rf=r size=1024 type=ud align=32 words
//.declare V19 (405)  rf=r size=512 type=ud align=32 words
//.declare D20 (406)  rf=a size=4 type=ud align=2 words (a0.2)
//.declare V21 (407)  rf=r size=256 type=d align=32 words
//.declare V22 (408)  rf=r size=384 type=d align=32 words
//.declare V23 (409)  rf=r size=256 type=f align=32 words
//.declare V24 (410)  rf=r size=384 type=f align=32 words
//.declare V26 (412)  rf=r size=256 type=ud align=32 words
//.declare V27 (413)  rf=r size=128 type=f align=32 words
//.declare V28 (414)  rf=r size=512 type=d align=32 words
//.declare V29 (415)  rf=r size=512 type=ud align=32 words
//.declare V31 (417)  rf=r size=512 type=ud align=32 words
//.declare V33 (419)  rf=r size=128 type=f align=32 words
//.declare V105 (491)  rf=r size=256 type=q align=32 words
//.declare V111 (497)  rf=r size=256 type=ud align=32 words
//.declare V138 (524)  rf=r size=128 type=ud align=32 words
//.declare P160 (546)  rf=f32  size=4 type=ud align=2 words
//.declare V164 (550)  rf=r size=128 type=ud align=32 words
//.declare V166 (552)  rf=r size=64 type=uw align=32 words
//.declare P196 (582)  rf=f32  size=4 type=ud align=2 words
//.declare V197 (583)  rf=r size=256 type=uq align=32 words (r57.0)
//.declare P247 (633)  rf=f32  size=4 type=ud align=2 words
//.declare D334 (720)  rf=a size=4 type=ud align=2 words (a0.0)
//.declare P339 (725)  rf=f32  size=4 type=ud align=2 words
//.declare F341 (727)  rf=r size=4 type=ud align=2 words

// simdSize = 32

BB0 [CALL] 	Preds: 	Succs: BB3 
L0:
(W) sends.ugm (1)        V19(0,0):ud V18(4,0):ud null:ud D20(0,0)<0;1,0>:ud 0x280f700:ud // $13:; ; dstLen=8, src0Len=1, src1Len=0
    sends.ugm (32)       V24(0,0):f V13(4,0):d null:ud 0x0:ud 0x4602500:ud // $17:; ; dstLen=6, src0Len=2, src1Len=0
    sends.ugm (32)       V26(0,0):ud V21(0,0):d null:ud 0x0:ud 0x4401500:ud // $20:; ; dstLen=4, src0Len=2, src1Len=0
    sends.ugm (32)       V27(0,0):f V23(0,0):f null:ud 0x0:ud 0x4200500:ud // $21:; ; dstLen=2, src0Len=2, src1Len=0
    sends.ugm (32)       V28(0,0):d V22(2,0):d null:ud 0x0:ud 0x4803500:ud // $22:; ; dstLen=8, src0Len=2, src1Len=0
    sends.ugm (32)       V29(0,0):ud V24(0,0):f null:ud 0x0:ud 0x4803500:ud // $23:; ; dstLen=8, src0Len=2, src1Len=0
    sends.ugm (32)       V31(0,0):ud V8(0,0):ud null:ud 0x0:ud 0x4803500:ud // $25:; ; dstLen=8, src0Len=2, src1Len=0
(!P160.0) sends.ugm (32) V15(0,0):d V16(6,0):f null:ud 0x0:ud 0x4803500:ud // $394:; ; dstLen=8, src0Len=2, src1Len=0
    rol (16)             V111(0,1)<2>:uw  V105(0,0)<1;1,0>:uq  V21(2,0)<1;1,0>:ud // $396:
    mach (16)            V164(0,0)<1>:ud  V8(0,0)<1;1,0>:ud  V33(0,0)<1;1,0>:ud // $399:
    mach (16|M16)        V164(1,0)<1>:ud  V8(1,0)<1;1,0>:ud  V33(1,0)<1;1,0>:ud // $401:
(!P160.0) call (32)      L182 // $405:

BB1 [CALL,RETURN,NoMaskWA] 	Preds: BB7 	Succs: BB3 
L74:
    sends.ugm (32)       null:ud V18(0,0):ud V164(0,0):ud 0x80:ud 0x4000504:ud // $416:; ; dstLen=0, src0Len=2, src1Len=2
    rol (32)             V7(0,0)<1>:ud  V7(0,0)<1;1,0>:ud  V166(0,0)<1;1,0>:uw // $417:
    cmp (32)  (eq)P196.0 null<1>:d  V15(6,0)<1;1,0>:d  0x1b4e9d89:d // $488:
    mov (16)             r57.0<1>:uq  V138(0,0)<1;1,0>:ud // $491:
(W) sends.ugm (1)        null:ud V111(0,0):ud V19(0,0):ud 0x200:ud 0x200f704:ud // $493:; ; dstLen=0, src0Len=1, src1Len=8
    call (32)            L182 // $650:

BB2 [RETURN,NoMaskWA] 	Preds: BB7 	Succs: 
L133:
    cmp (32)  (ge)P247.0 null<1>:d  V15(2,0)<1;1,0>:d  In5(0,0)<0;1,0>:ud // $654:
    sends.ugm (32)       null:ud V7(0,0):ud V24(0,0):f 0x180:ud 0x4002504:ud // $899:; ; dstLen=0, src0Len=2, src1Len=6
(W) sends.ugm (1)        null:ud V8(0,0):ud V26(0,0):ud 0x100:ud 0x200f504:ud // $900:; ; dstLen=0, src0Len=1, src1Len=4
    sends.ugm (32)       null:ud V8(0,0):ud V27(0,0):f 0x80:ud 0x4000504:ud // $901:; ; dstLen=0, src0Len=2, src1Len=2
    sends.ugm (32)       null:ud V8(0,0):ud V28(0,0):d 0x200:ud 0x4003504:ud // $902:; ; dstLen=0, src0Len=2, src1Len=8
(W) sends.ugm (1)        null:ud V8(0,0):ud V29(0,0):ud 0x200:ud 0x200f704:ud // $903:; ; dstLen=0, src0Len=1, src1Len=8
    sends.ugm (32)       null:ud V7(0,0):ud V31(0,0):ud 0x200:ud 0x4003504:ud // $904:; ; dstLen=0, src0Len=2, src1Len=8
(W) sends.ugm (1)        null:ud V8(0,0):ud V197(0,0):uq 0x100:ud 0x200f504:ud // $927:; ; dstLen=0, src0Len=1, src1Len=4
    sendsc.dc0 (1)       null:ud V8(0,0):ud V8(0,0):ud 0x80:ud D334(0,0)<0;1,0>:ud {EOT} // $989:; ; dstLen=0, src0Len=2, src1Len=2

BB3 [INIT,NoMaskWA] 	Preds: BB0 BB1 	Succs: BB4 BB5 
L182:
(W&!P339.0) jmpi (1)     L184 // $1003:

BB4 [NoMaskWA] 	Preds: BB3 	Succs: BB7 
L183:
(W) add (32)             V8(0,0)<1>:ud  In3(0,0)<0;1,0>:ud  0x1bc4abab:ud // $1004:
(W) jmpi (1)             L186 // $1010:

BB5 [NoMaskWA] 	Preds: BB3 	Succs: BB6 
L184:
    mov (32)             %arg(0,0)<1>:ud  V7(0,0)<1;1,0>:ud // $1011:
    pseudo_fcall (32)    F341(0,0)<0;1,0>:ud // $1014:

BB6 [NoMaskWA] 	Preds: BB5 	Succs: BB7 
L185:

BB7 [EXIT,NoMaskWA] 	Preds: BB4 BB6 	Succs: BB1 BB2 
L186:
    return (32) // $1015:

