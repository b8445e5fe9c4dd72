// A source gives its register to the result and is filled for the next instruction, just after that result is stored.
//.platform XE2
//.thread_config numGRF=128
//.full_options ""
.kernel slot_until_the_fill
//.declare V1 (50)  rf=r size=64 type=ud align=32 words (r3.0)
//.declare V7 (56)  rf=r size=64 type=ud align=32 words
//.declare V9 (58)  rf=r size=512 type=ud align=32 words
//.declare V10 (59)  rf=r size=128 type=d align=32 words
//.declare V11 (60)  rf=r size=512 type=ud align=32 words
//.declare Eot13 (62)  rf=r size=64 type=ud align=32 words

// simdSize = 16

BB0	Preds: 	Succs: 
L0:
    mov (16)             V7(0,0)<1>:ud  r3.0<1;1,0>:ud // $1:
(W) sends.ugm (1)        V9(0,0):ud V7(0,0):ud null:ud 0x0:ud 0x280f700:ud // $3:; ; dstLen=8, src0Len=1, src1Len=0
(W) sends.ugm (1)        V10(0,0):d V7(0,0):ud null:ud 0x0:ud 0x220e500:ud // $4:; ; dstLen=2, src0Len=1, src1Len=0
    sends.ugm (16)       V11(0,0):ud V9(1,0):ud null:ud 0x0:ud 0x2403500:ud // $5:; ; dstLen=4, src0Len=1, src1Len=0
    sends.ugm (16)       null:ud V7(0,0):ud V9(0,0):ud 0x100:ud 0x2003504:ud // $9:; ; dstLen=0, src0Len=1, src1Len=4
(W) send.gtwy (1)        null<1>:ud Eot13(0,0):ud 0x2000010:ud {EOT} // $21:; ; dstLen=0, src0Len=1, src1Len=0

