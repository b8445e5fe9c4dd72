// V267 is recomputed from V5 just before a masked write of V5, so that write cannot do without its fill.
//.platform DG2
//.thread_config numGRF=128
//.full_options "-preserver0 -noMaskWA"
.kernel remat_before_masked_write
//.declare In4 rf=r size=4 type=ud align=2 words (r5.1)
//.declare V5 rf=r size=32 type=ud align=16 words
//.declare V6 rf=r size=32 type=ud align=16 words
//.declare P8 rf=f16  size=2 type=uw align=1 words
//.declare S155 rf=r size=2 type=uw align=1 words
//.declare S217 rf=r size=4 type=ud align=2 words
//.declare Eot262 rf=r size=32 type=ud align=16 words
//.declare V267 rf=r size=8 type=b align=1 words
//.declare V268 rf=r size=32 type=ud align=16 words
// simdSize = 8
BB0 [CALL]
L0:
    rol (8)              V5(0,0)<1>:ud  V5(0,0)<1;1,0>:ud  S155(0,0)<0;1,0>:uw
    call (8)             L176
BB1 [RETURN]
L116:
    rol (8)              V5(0,0)<1>:ud  V5(0,0)<1;1,0>:ud  S217(0,0)<0;1,0>:ud
(W) add (8)              V5(0,0)<1>:ud  In4(0,0)<0;1,0>:ud  0x205623d1:ud
(W) sends.ugm (1)        null:ud V5(0,0):ud V6(0,0):ud 0x40:ud 0x200c504:ud // dstLen=0, src0Len=1, src1Len=1
(W) send.gtwy (1)        null<1>:ud Eot262(0,0):ud 0x2000010:ud {EOT} // dstLen=0, src0Len=1, src1Len=0
BB2 [INIT,EXIT,NoMaskWA]
L176:
    mov (8)              V267(0,0)<1>:b  V5(0,0)<1;1,0>:ud
    xor (8)              V268(0,0)<1>:ud  acc0.0<1;1,0>:ud  V268(0,0)<1;1,0>:ud
(P8.0) sel (8)           V5(0,0)<1>:ud  V267(0,0)<1;1,0>:ub  V267(0,0)<1;1,0>:ub
    return (8)
