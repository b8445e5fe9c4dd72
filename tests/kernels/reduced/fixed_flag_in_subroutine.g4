// A flag that crosses the call must keep out of f0, which the subroutine names.
//.platform PVCXT
//.thread_config numGRF=256
//.full_options ""
.kernel fixed_flag_in_subroutine
//.declare In3 (136)  rf=r size=4 type=ud align=2 words (r7.0)
//.declare Out5 (138)  rf=r size=4 type=ud align=2 words Output
//.declare P6 (139)  rf=f32  size=4 type=ud align=2 words
//.declare P30 (163)  rf=f32  size=4 type=ud align=2 words
//.declare Eot31 (164)  rf=r size=64 type=ud align=32 words
//.declare Q36 (169)  rf=f32  size=4 type=uw align=1 words (f2.0)
//.declare B37 (170)  rf=r size=32 type=w align=1 words
//.declare Eot87 (220)  rf=r size=64 type=ud align=32 words
//.declare Q90 (223)  rf=f1  size=2 type=uw align=1 words (f0.1)

// simdSize = 32

BB0 [CALL] 	Preds: 	Succs: BB4 
L0:
//.frequency 1e+14
(W) not (1)              P6(0,0)<1>:ud  P6(0,0)<0;1,0>:ud // $38:
    call (32)            L31 // $39:

BB1 [RETURN] 	Preds: BB4 	Succs: BB2 BB3 
L1:
//.frequency 1e+06
(W&!P30.0) jmpi (1)      L3 // $43:

BB2	Preds: BB1 	Succs: 
L2:
//.frequency 0.5
(W) send.gtwy (1)        null<1>:ud Eot31(0,0):ud 0x2000010:ud {EOT} // $45:; ; dstLen=0, src0Len=1, src1Len=0

BB3	Preds: BB1 	Succs: 
L3:
//.frequency 1e+06
(W&Q36.0) mov (16)       B37(0,0)<1>:uw  Q36(0,0)<0;1,0>:ud // $59:
(W) send.gtwy (1)        null<1>:ud Eot87(0,0):ud 0x2000010:ud {EOT} // $252:; ; dstLen=0, src0Len=1, src1Len=0

BB4 [INIT,EXIT] 	Preds: BB0 	Succs: BB1 
L31:
//.frequency 12.5
(W) mov (1)              Q90(0,0)<1>:uw  In3(0,0)<0;1,0>:ud // $258:
(P6.0) cmp (32)  (ne)P6.0 null<1>:ud  r4.0<1;1,0>:ud  Out5(0,0)<0;1,0>:ud // $260:
    return (32) // $268:
