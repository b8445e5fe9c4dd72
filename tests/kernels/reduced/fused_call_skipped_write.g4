// A thread with no channel on skips the write of r6, but runs the store that follows it.
//.platform TGLLP
//.thread_config numGRF=128
//.full_options "-noMaskWA -fusedCallWA 1"
.kernel fused_call_skipped_write
//.declare V1 rf=r size=64 type=ud align=16 words (r4.0)
//.declare V2 rf=r size=32 type=uw align=16 words (r6.0)
//.declare V6 rf=r size=64 type=ud align=16 words
//.declare V10 rf=r size=128 type=f align=16 words
//.declare G39 rf=r size=8 type=ud align=16 words
//.declare P44 rf=f16  size=2 type=uw align=1 words
//.declare Eot79 rf=r size=32 type=ud align=16 words
// simdSize = 16
BB0
L0:
    mov (16)             V6(0,0)<1>:ud  V1(0,0)<1;1,0>:ud
(P44.0) goto.fwd (16)    L10  L10
BB1 [NoMaskWA]
L3:
    pseudo_fcall (16)    callee0
BB2 [NoMaskWA]
L7:
(W) add (16)             r6.0<1>:uw  G39(0,1)<0;1,0>:ud  0x3321:uw
BB3
L10:
    join (16)
    rol (16)             V6(0,0)<1>:ud  V6(0,0)<1;1,0>:ud  r6.0<1;1,0>:uw
    sends.dc1 (16)       null:ud V6(0,0):ud V10(0,0):f 0x100:ud 0x4025c00:ud // dstLen=0, src0Len=2, src1Len=4
(W) send.ts (1)          null<1>:ud Eot79(0,0):ud 0x2000010:ud {EOT} // dstLen=0, src0Len=1, src1Len=0
