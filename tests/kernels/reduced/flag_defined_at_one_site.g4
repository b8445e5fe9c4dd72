// f0.0 is defined at the second call only, and the subroutine writes the other half of its register.
//.platform DG2
//.thread_config numGRF=128
//.full_options "-preserver0"
.kernel flag_defined_at_one_site
//.declare V8 (166)  rf=r size=32 type=ud align=16 words
//.declare Out9 (167)  rf=r size=4 type=ud align=2 words Output
//.declare P10 (168)  rf=f16  size=2 type=uw align=1 words
//.declare P11 (169)  rf=f16  size=2 type=uw align=1 words (f1.0) NoSpill Output
//.declare V13 (171)  rf=r size=512 type=ud align=16 words
//.declare P30 (188)  rf=f16  size=2 type=uw align=1 words
//.declare Eot110 (268)  rf=r size=32 type=ud align=16 words
//.declare Q112 (270)  rf=f4  size=2 type=uw align=1 words (f0.1)

// simdSize = 8

BB0 [CALL] 	Preds: 	Succs: BB5 
L0:
(W) and (1)              P30(0,0)<1>:uw  P10(0,0)<0;1,0>:uw  P11(0,0)<0;1,0>:uw // $35:
    call (8)             L43 // $36:

BB1 [RETURN] 	Preds: BB5 	Succs: BB2 BB3 
L3:
(!P30.0) goto.fwd (8)    L10  L10 // $42:

BB2	Preds: BB1 	Succs: BB3 
L5:

BB3 [CALL] 	Preds: BB1 BB2 	Succs: BB5 
L10:
    join (8) // $51:
(f0.0) cmp (4)  (ne)f0.0 null<1>:ud  V8(0,1)<1;1,0>:ud  V13(5,30):b // $115:
    call (8)             L43 // $207:

BB4 [RETURN] 	Preds: BB5 	Succs: 
L31:
(W) send.gtwy (1)        null<1>:ud Eot110(0,0):ud 0x2000010:ud {EOT} // $285:; ; dstLen=0, src0Len=1, src1Len=0

BB5 [INIT,EXIT] 	Preds: BB0 BB3 	Succs: BB1 BB4 
L43:
(W) mov (1)              Q112(0,0)<1>:uw  Out9(0,0)<0;1,0>:ud // $286:
    return (8) // $294:
