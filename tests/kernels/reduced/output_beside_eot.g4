// The output in r127 displaced the EOT payload, whose earlier life then lay beyond a budget of 24.
//.platform TGLLP
//.thread_config numGRF=128
//.full_options "-preserver0 -fusedCallWA 1"
.kernel gen_1162955
//.private_bytes 4096
//.declare V1 (60)  rf=r size=64 type=ud align=16 words (r4.0)
//.declare V2 (61)  rf=r size=32 type=uw align=16 words (r6.0)
//.declare In3 (62)  rf=r size=4 type=ud align=2 words (r7.0)
//.declare V5 (64)  rf=r size=64 type=ud align=16 words
//.declare Edge7 (66)  rf=r size=32 type=ud align=16 words (r127.0) Input_Output
//.declare P10 (69)  rf=f16  size=2 type=uw align=1 words
//.declare Q11 (70)  rf=f19  size=4 type=uw align=1 words
//.declare V16 (75)  rf=r size=128 type=uq align=16 words (r68.0)
//.declare D17 (76)  rf=a size=4 type=ud align=2 words (a0.2)
//.declare V19 (78)  rf=r size=256 type=d align=16 words
//.declare V20 (79)  rf=r size=256 type=ud align=16 words
//.declare V21 (80)  rf=r size=256 type=d align=16 words
//.declare Q22 (81)  rf=f2  size=2 type=uw align=1 words

// simdSize = 16

BB0 [CALL,NoMaskWA] 	Preds: 	Succs: BB4
L0:
    mov (16)             V5(0,0)<1>:ud  V1(0,0)<1;1,0>:ud // $1:
    call (16)            L5 // $7:

BB1 [RETURN] 	Preds: BB4 	Succs: BB2 BB3
L1:
(W&!P10.0) jmpi (1)      L3 // $9:

BB2	Preds: BB1 	Succs: BB3
L2:
    and (4)  (nz)Q11.0   null<1>:ud  V2(0,0)<1;1,0>:uw  Edge7(0,0)<1;1,0>:uw // $12:

BB3	Preds: BB1 BB2 	Succs:
L3:
    mov (8)              V16(0,0)<1>:uq  V2(0,0)<1;1,0>:uw // $18:
    rol (16)             V5(0,0)<1>:ud  V5(0,0)<1;1,0>:ud  In3(0,0)<0;1,0>:ud // $27:
    sends.smpl (4)       null:ud V5(1,0):ud null:ud D17(0,0)<0;1,0>:ud 0x620072a8:ud {EOT} // $31:; ; dstLen=0, src0Len=1, src1Len=0

BB4 [INIT,EXIT,NoMaskWA] 	Preds: BB0 	Succs: BB1
L5:
    dpas.8x7 (8)         V19(0,0)<1>:f  V19(0,0)<1;1,0>:f  V20(0,0)<1;1,0>:d  V21(0,0)<1;1,0>:d // $37:
(W) sends.dc1 (1)        null:ud V5(0,0):ud V19(0,0):d 0x200:ud 0x20d5bff:ud // $38:; ; dstLen=0, src0Len=1, src1Len=8
(W) mov (1)              Q22(0,0)<1>:uw  In3(0,0)<0;1,0>:ud // $39:
    return (16) // $48:
