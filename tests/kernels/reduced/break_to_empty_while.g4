// If all channels break, the thread runs the while with none on. Its flag is then filled from a slot never stored.
//.platform PVCXT
//.thread_config numGRF=128
//.full_options "-preserver0"
.kernel break_to_empty_while
//.declare P9 rf=f32  size=4 type=ud align=2 words
//.declare V54 rf=r size=128 type=f align=32 words
//.declare Eot97 rf=r size=64 type=ud align=32 words
// simdSize = 32
BB0
L0:
    cmp (32)  (ne)P9.0   null<1>:uw  r6.0<1;1,0>:uw  0x1e31:uw
BB1
L20:
(P9.0) break (32)        L34  L34
BB2 [FCALL]
L21:
(P9.0) mul (32)  (nz)P9.0 V54(0,0)<1>:f  V54(0,0)<1;1,0>:f  0x1331875d:f
    pseudo_fcall (32)    callee1
BB3
L26:
BB4
L34:
(P9.0) while (32)        L20  L20
BB5
L35:
(W) send.gtwy (1)        null<1>:ud Eot97(0,0):ud 0x2000010:ud {EOT} // dstLen=0, src0Len=1, src1Len=0
