// Under preemption, the input in r1 returns there for the next trip of the loop.
//.platform PVC
//.thread_config numGRF=128
//.full_options "-enablePreemption"
.kernel input_back_in_r1
//.declare V7 (87)  rf=r size=64 type=ud align=32 words
//.declare P9 (89)  rf=f16  size=2 type=uw align=1 words
//.declare Ids14 (94)  rf=r size=64 type=uw align=32 words (r1.0)
//.declare V21 (101)  rf=r size=128 type=ud align=32 words
//.declare P35 (115)  rf=f16  size=2 type=uw align=1 words
//.declare Eot44 (124)  rf=r size=64 type=ud align=32 words

// simdSize = 16

BB0	Preds: 	Succs: BB1 
L0:
//.frequency 1e+14

BB1 [FCALL] 	Preds: BB0 BB2 	Succs: BB2 
L1:
//.frequency 12.5
    mov (1)              %arg(6,7)<4>:df  Ids14(0,4)<4;1,0>:hf // $13:
(W&P9.0) pseudo_fcall (1) callee1 // $15:

BB2	Preds: BB1 	Succs: BB3 BB1 
L2:
//.frequency 1
    sendsc.gtwy (4)      V21(0,0):ud V7(0,0):ud Ids14(0,0):uw 0x40:ud 0x422459c6:ud // $24:; ; dstLen=2, src0Len=1, src1Len=1
(P35.0) goto.bwd (16)    L9  L1 // $59:

BB3	Preds: BB2 	Succs: 
L9:
//.frequency 0.001
    join (16) // $60:
(W) send.gtwy (1)        null<1>:ud Eot44(0,0):ud 0x2000010:ud {EOT} // $95:; ; dstLen=0, src0Len=1, src1Len=0
