// A goto and a call read the same flag, and the subroutine makes a stack call, which no flag survives.
//.platform XE3
//.thread_config numGRF=128
//.full_options "-enablePreemption"
.kernel flag_of_two_branches
//.declare In3 rf=r size=4 type=ud align=2 words (r5.0)
//.declare V4 rf=r size=64 type=ud align=32 words
//.declare V5 rf=r size=64 type=ud align=32 words
//.declare P77 rf=f16  size=2 type=uw align=1 words
//.declare Eot279 rf=r size=64 type=ud align=32 words
// simdSize = 16
BB0
L0:
    cmp (16)  (ge)P77.0  null<1>:ud  V4(0,0)<1;1,0>:ud  0x38f93653:ud
(P77.0) goto.fwd (16)    L46  L46
BB1 [CALL]
L44:
(!P77.0) call (16)       L116
BB2 [RETURN]
L45:
BB3
L46:
    join (16)
(P77.0) not (16)         V5(0,0)<1>:ud  V5(0,0)<1;1,0>:ud
(W) send.gtwy (1)        null<1>:ud Eot279(0,0):ud 0x2000010:ud {EOT} // dstLen=0, src0Len=1, src1Len=0
BB4 [INIT]
L116:
    pseudo_fcall (16)    In3(0,0)<0;1,0>:ud
BB5 [EXIT]
L117:
    return (16)
