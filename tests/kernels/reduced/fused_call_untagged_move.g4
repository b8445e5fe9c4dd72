// A thread with no channel on runs a fill in a tagged loop, which needs a move in the untagged block before it.
//.platform DG2
//.thread_config numGRF=128
//.full_options "-enablePreemption -noMaskWA -fusedCallWA 1"
.kernel fused_call_untagged_move
//.declare V2 rf=r size=32 type=uw align=16 words (r6.0)
//.declare In3 rf=r size=4 type=ud align=2 words (r7.0)
//.declare V4 rf=r size=64 type=ud align=16 words
//.declare V5 rf=r size=64 type=ud align=16 words
//.declare P7 rf=f16  size=2 type=uw align=1 words
//.declare V8 rf=r size=512 type=f align=16 words
//.declare V9 rf=r size=256 type=ud align=16 words
//.declare V10 rf=r size=256 type=f align=16 words
//.declare V11 rf=r size=512 type=f align=16 words
//.declare V12 rf=r size=128 type=ud align=16 words
//.declare V15 rf=r size=256 type=d align=16 words
//.declare V16 rf=r size=256 type=f align=16 words
//.declare V19 rf=r size=128 type=ud align=16 words
//.declare V21 rf=r size=256 type=d align=16 words
//.declare V23 rf=r size=192 type=d align=16 words
//.declare V24 rf=r size=256 type=d align=16 words
//.declare V25 rf=r size=192 type=ud align=16 words
//.declare V26 rf=r size=512 type=ud align=16 words
//.declare P30 rf=f16  size=2 type=uw align=1 words
//.declare I43 rf=r size=2 type=uw align=1 words
//.declare A44 rf=a size=2 type=uw align=1 words
//.declare V47 rf=r size=64 type=ud align=16 words
//.declare S49 rf=r size=1 type=ub align=1 words
//.declare V50 rf=r size=64 type=ud align=16 words
//.declare P51 rf=f16  size=2 type=uw align=1 words
//.declare V64 rf=r size=192 type=d align=16 words
//.declare S65 rf=r size=4 type=ud align=2 words
//.declare P70 rf=f16  size=2 type=uw align=1 words
//.declare V73 rf=r size=64 type=d align=16 words
//.declare A155 rf=a size=32 type=uw align=1 words
//.declare V231 rf=r size=64 type=ud align=16 words
//.declare V232 rf=r size=64 type=ud align=16 words
//.declare Eot306 rf=r size=32 type=ud align=16 words
// simdSize = 16
BB0
L0:
    cmp (16)  (ge)P7.0   null<1>:uw  V2(0,0)<1;1,0>:uw  0x23f9:uw
(W) sends.ugm (1)        V9(0,0):ud V8(0,0):f null:ud 0x0:ud 0x280f500:ud // dstLen=8, src0Len=1, src1Len=0
    sends.ugm (16)       V11(8,0):f V4(0,0):ud null:ud 0x0:ud 0x4803500:ud // dstLen=8, src0Len=2, src1Len=0
    sends.ugm (16)       V12(0,0):ud V10(6,0):f null:ud 0x0:ud 0x4401500:ud // dstLen=4, src0Len=2, src1Len=0
    sends.ugm (16)       V15(0,0):d V4(0,0):ud null:ud 0x0:ud 0x4803500:ud // dstLen=8, src0Len=2, src1Len=0
    sends.ugm (16)       V16(0,0):f V10(4,0):f null:ud 0x0:ud 0x4803500:ud // dstLen=8, src0Len=2, src1Len=0
    sends.ugm (16)       V23(0,0):d V12(2,0):ud null:ud 0x0:ud 0x4602500:ud // dstLen=6, src0Len=2, src1Len=0
    sends.ugm (16)       V24(0,0):d V4(0,0):ud null:ud 0x0:ud 0x4803500:ud // dstLen=8, src0Len=2, src1Len=0
    sends.ugm (16)       V25(0,0):ud V21(4,0):d null:ud 0x0:ud 0x4602500:ud // dstLen=6, src0Len=2, src1Len=0
(W) sends.ugm (1)        V26(8,0):ud V15(2,0):d null:ud 0x0:ud 0x280f500:ud // dstLen=8, src0Len=1, src1Len=0
(P30.0) not (16)         V4(0,0)<1>:ud  V4(0,0)<1;1,0>:ud
    avg (16)             V19(2,0)<1>:ud  V15(2,0)<1;1,0>:ud  V5(0,0)<1;1,0>:ud
(W) add (1)              A44(0,0)<1>:uw  I43(0,0)<0;1,0>:uw  &V23+0
(!P7.0) if (16)          L22  L22
BB1
L16:
    mov (16)             %arg(0,0)<1>:ud  V9(0,0)<1;1,0>:ud
    mov (16)             V47(0,0)<1>:ud  %retval(0,0)<1;1,0>:ud
BB2 [NoMaskWA]
L18:
    xor (8|M8)           V15(1,0)<1>:d  V15(1,0)<1;1,0>:d  V16(5,0)<1;1,0>:d
    mov (16)             %arg(4,0)<1>:ud  V25(0,0)<1;1,0>:ud
    pseudo_fcall (16)    callee0
BB3 [NoMaskWA]
L19:
(P51.0) not (16)         V5(0,0)<1>:ud  V5(0,0)<1;1,0>:ud
(P7.0) while (16)        L18  L18
BB4
L21:
    sends.ugm (16)       null:ud V12(2,0):ud V47(0,0):ud 0x80:ud 0x4000504:ud // dstLen=0, src0Len=2, src1Len=2
    sends.ugm (16)       null:ud V11(8,0):f V50(0,0):ud 0x80:ud 0x4000504:ud // dstLen=0, src0Len=2, src1Len=2
    rol (16)             V4(0,0)<1>:ud  V4(0,0)<1;1,0>:ud  S49(0,0)<0;1,0>:ub
BB5
L22:
    endif (16)
BB6 [NoMaskWA]
L29:
    cmp (16)  (eq)P70.0  null<1>:ud  V19(2,0)<1;1,0>:ud  0x127cb5c1:ud
    add (16)             V9(4,0)<1>:ud  V9(4,0)<1;1,0>:ud  S65(0,0)<0;1,0>:ud
(P7.0) while (16)        L29  L29
BB7
L37:
    add (16)             V73(0,0)<1>:d  V24(4,0)<1;1,0>:d  V64(0,0)<1;1,0>:d
BB8 [NoMaskWA]
L44:
    pseudo_fcall (16)    In3(0,0)<0;1,0>:ud
BB9 [NoMaskWA]
L138:
(W) sends.ugm (1)        null:ud V26(12,0):ud V231(0,0):ud 0x80:ud 0x200d504:ud // dstLen=0, src0Len=1, src1Len=2
    mov (16)             V232(0,0)<1>:ud  r[A155(0,0), 0]<1,0>:ud
(W) send.gtwy (1)        null<1>:ud Eot306(0,0):ud 0x2000010:ud {EOT} // dstLen=0, src0Len=1, src1Len=0
