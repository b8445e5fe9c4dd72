// The guard's NoSpill variable must survive the call, but inputs fill all registers below the subroutine's share.
//.platform TGLLP
//.thread_config numGRF=128
//.full_options "-enablePreemption -noMaskWA"
.kernel pinned_beside_subroutine
//.declare V1 rf=r size=128 type=ud align=16 words (r6.0)
//.declare P27 rf=f32  size=4 type=ud align=2 words
//.declare V51 rf=r size=256 type=d align=16 words
//.declare Eot59 rf=r size=32 type=ud align=16 words
//.declare V61 rf=r size=128 type=ud align=16 words
//.declare P62 rf=f32  size=4 type=ud align=2 words
//.declare V63 rf=r size=64 type=bf align=16 words
// simdSize = 32
BB0 [CALL]
L0:
    sends.dc1 (16|M16)   null:ud r8:ud V51(6,0):d 0x80:ud 0x4025e00:ud // dstLen=0, src0Len=2, src1Len=2
(!P27.0) call (32)       L2
BB1 [RETURN]
L1:
(W) send.ts (1)          null<1>:ud Eot59(0,0):ud 0x2000010:ud {EOT} // dstLen=0, src0Len=1, src1Len=0
BB2 [INIT,EXIT,NoMaskWA]
L2:
(W) sends.dc1 (1)        null:ud r2:ud V61(0,0):ud 0x100:ud 0x20d5aff:ud // dstLen=0, src0Len=1, src1Len=4
    rol (16)             V1(0,0)<1>:ud  V1(0,0)<1;1,0>:ud  V63(0,0)<1;1,0>:uw
(P62.0) not (16)         r2.0<1>:ud  r2.0<1;1,0>:ud
(P62.0) not (16|M16)     r4.0<1>:ud  r4.0<1;1,0>:ud
    return (32)
