// An if and a call read the same flag, and the subroutine needs both flag registers for itself.
//.platform DG2
//.thread_config numGRF=128
//.full_options "-preserver0 -noMaskWA"
.kernel flag_across_full_subroutine
//.declare In4 rf=r size=4 type=ud align=2 words (r12.1)
//.declare V5 rf=r size=128 type=ud align=16 words
//.declare V6 rf=r size=128 type=ud align=16 words
//.declare P8 rf=f32  size=4 type=ud align=2 words
//.declare V21 rf=r size=256 type=ud align=16 words
//.declare V22 rf=r size=256 type=ud align=16 words
//.declare V25 rf=r size=256 type=d align=16 words
//.declare P61 rf=f32  size=4 type=ud align=2 words
//.declare Eot230 rf=r size=32 type=ud align=16 words
//.declare P237 rf=f32  size=4 type=ud align=2 words
// simdSize = 32
BB0 [CALL]
L0:
    cmp (16)  (ne)P61.0  null<1>:ud  V21(0,0)<1;1,0>:ud  In4(0,0)<0;1,0>:ud
    call (32)            L113
BB1 [RETURN]
L77:
(!P8.0) avg (16|M16)  (nz)P8.0 V5(2,0)<1>:ud  V25(6,0)<1;1,0>:ud  V22(2,0)<1;1,0>:ud
(P61.0) if (32)          L87  L91
BB2 [CALL]
L79:
(P61.0) call (32)        L113
BB3 [RETURN]
L86:
BB4
L87:
BB5
L91:
    endif (32)
(P61.0) not (16)         V6(0,0)<1>:ud  V6(0,0)<1;1,0>:ud
(W) send.gtwy (1)        null<1>:ud Eot230(0,0):ud 0x2000010:ud {EOT} // dstLen=0, src0Len=1, src1Len=0
BB6 [INIT,EXIT,NoMaskWA]
L113:
(W) xor (1)              P237(0,0)<1>:ud  P8(0,0)<0;1,0>:ud  0x10a9b709:ud
    return (32)
