// A masked write was taken to end the life of half a flag register, although the other half is read across channels.
//.platform MTL
//.thread_config numGRF=128
//.full_options "-enablePreemption -reserveR0 -noSendSrcDstOverlap -lscNonStackSpill -reservedGRFNum 1"
.kernel gen_4032941
//.private_bytes 0
//.declare In3 (106)  rf=r size=4 type=ud align=2 words (r5.0)
//.declare P6 (109)  rf=f16  size=2 type=uw align=1 words
//.declare P7 (110)  rf=f16  size=2 type=uw align=1 words (f1.0)
//.declare V16 (119)  rf=r size=192 type=d align=16 words
//.declare V19 (122)  rf=r size=64 type=d align=8 words
//.declare Q22 (125)  rf=f32  size=4 type=uw align=1 words
//.declare B23 (126)  rf=r size=4 type=ud align=2 words
//.declare V24 (127)  rf=r size=32 type=f align=16 words
//.declare S42 (145)  rf=r size=4 type=ud align=8 words
//.declare S43 (146)  rf=r size=4 type=ud align=2 words
//.declare P53 (156)  rf=f16  size=2 type=uw align=1 words
//.declare Eot54 (157)  rf=r size=32 type=ud align=8 words
//.declare Q56 (159)  rf=f8  size=2 type=uw align=1 words (f1.1)
//.declare B57 (160)  rf=r size=16 type=b align=64 words
//.declare Eot67 (170)  rf=r size=32 type=ud align=16 words

// simdSize = 8

BB0	Preds: 	Succs: BB1 
L0:
(W) cmp (8)  (ge)P6.0    null<1>:ud  In3(0,0)<0;1,0>:ud  In3(0,0)<0;1,0>:ud // $2:
(W) mov (1)              P7(0,0)<1>:uw  In3(0,0)<0;1,0>:ud // $3:
(W&Q22.0) mov (2)        B23(0,0)<1>:uw  Q22(0,0)<0;1,0>:ud // $33:
    math.invm (8)  (ov)P7.0 V24(0,0)<1>.acc4:f  V19(0,0).noacc:f  V19(0,0).noacc:f // $34:


BB1	Preds: BB0 	Succs: BB2 BB3 
L1:
(P6.0) cmp (8)  (ge)P6.0 null<1>:uw  r4.0<1;1,0>:uw  S42(0,0)<0;1,0>:ud // $98:
(P7.0) xor (4)           V16(3,3)<2>:ud  S43(0,0)<0;1,0>:ud  0x125a4a3b:ud // $99:
(W&P53.0) jmpi (1)       L4 // $107:


BB2	Preds: BB1 	Succs: 
L3:
(W) send.gtwy (1)        null<1>:ud Eot54(0,0):ud 0x2000010:ud {EOT} // $109:; ; dstLen=0, src0Len=1, src1Len=0


BB3	Preds: BB1 	Succs: 
L4:
(Q56.0.all8h) mov (8)    B57(0,0)<1>:uw  0xa5:uw {Atomic} // $113:
(W) send.gtwy (1)        null<1>:ud Eot67(0,0):ud 0x2000010:ud {EOT} // $165:; ; dstLen=0, src0Len=1, src1Len=0


