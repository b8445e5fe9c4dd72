// The only place for the spare register is in the middle of the free ones.
//.platform ARL
//.thread_config numGRF=128
//.full_options "-enablePreemption -noSendSrcDstOverlap"
.kernel gen_2011555
//.private_bytes 0
//.declare V0 (77)  rf=r size=64 type=ud align=16 words (r2.0)
//.declare V1 (78)  rf=r size=64 type=ud align=16 words (r4.0)
//.declare In3 (80)  rf=r size=4 type=ud align=2 words (r7.0)
//.declare V4 (81)  rf=r size=64 type=ud align=64 words
//.declare V5 (82)  rf=r size=64 type=ud align=16 words
//.declare V12 (89)  rf=r size=256 type=ud align=16 words
//.declare P17 (94)  rf=f16  size=2 type=uw align=1 words
//.declare Eot18 (95)  rf=r size=32 type=ud align=16 words
//.declare Eot31 (108)  rf=r size=32 type=ud align=16 words


BB0	Preds: 	Succs: BB1 BB2 
L0:
    sends.ugm (16)       V12(0,0):ud V5(0,0):ud null:ud 0x0:ud 0x4803500:ud // $7:; ; dstLen=8, src0Len=2, src1Len=0
(W) cmp (16)  (lt)P17.0  null<1>:ud  In3(0,0)<0;1,0>:ud  0x2a2c2357:ud // $12:
(W&P17.0) jmpi (1)       L3 // $13:


BB1	Preds: BB0 	Succs: 
L1:
(W) send.gtwy (1)        null<1>:ud Eot18(0,0):ud 0x2000010:ud {EOT} // $15:; ; dstLen=0, src0Len=1, src1Len=0


BB2	Preds: BB0 	Succs: 
L3:
    sends.ugm (16)       null:ud V4(0,0):ud V12(0,0):ud 0x200:ud 0x4003504:ud // $65:; ; dstLen=0, src0Len=2, src1Len=8
(W) send.gtwy (1)        null<1>:ud Eot31(0,0):ud 0x2000010:ud {EOT} // $78:; ; dstLen=0, src0Len=1, src1Len=0


