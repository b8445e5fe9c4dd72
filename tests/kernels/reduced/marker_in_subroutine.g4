// The inner subroutine moves In3 away and back, and names it only in a marker.
//.platform DG2
//.thread_config numGRF=128
//.full_options "-enablePreemption -fusedCallWA 2 -partialInt64"
.kernel marker_in_subroutine
//.declare In3 (72)  rf=r size=4 type=ud align=2 words (r5.0)
//.declare In4 (73)  rf=r size=4 type=ud align=2 words (r5.1)
//.declare V5 (74)  rf=r size=32 type=ud align=16 words
//.declare V6 (75)  rf=r size=32 type=ud align=16 words
//.declare P7 (76)  rf=f16  size=2 type=uw align=2 words
//.declare V9 (78)  rf=r size=128 type=d align=16 words
//.declare P18 (87)  rf=f16  size=2 type=uw align=2 words
//.declare Eot24 (93)  rf=r size=32 type=ud align=16 words
//.declare V26 (95)  rf=r size=96 type=d align=16 words
//.declare S30 (99)  rf=r size=1 type=ub align=1 words
//.declare V34 (103)  rf=r size=32 type=ud align=64 words

// simdSize = 8

BB0	Preds: 	Succs: BB1 BB3 
L0:
(!P18.0) goto.fwd (8)    L11  L11 // $30:

BB1 [CALL] 	Preds: BB0 	Succs: BB4 
L7:
    mad (8)              V5(0,0)<1>:ud  V5(0,0)<1;1,0>:ud  r4.0<1;1,0>:uw  In3(0,0)<0;1,0>:ud // $31:
(W&P7.0) send.dcro (8)   V6(0,0):ud V6(0,0):ud 0x2213210a:ud // $34:; ; dstLen=1, src0Len=1, src1Len=0
    call (8)             L13 // $35:

BB2 [RETURN] 	Preds: BB5 	Succs: BB3 
L10:

BB3	Preds: BB0 BB2 	Succs: 
L11:
    join (8) // $42:
    rol (8)              V6(0,0)<1>:ud  V6(0,0)<1;1,0>:ud  r4.0<1;1,0>:uw // $44:
(W) sends.ugm (1)        null:ud V5(0,0):ud V9(0,0):d 0x100:ud 0x200e504:ud // $45:; ; dstLen=0, src0Len=1, src1Len=4
    rol (8)              V5(0,0)<1>:ud  V5(0,0)<1;1,0>:ud  In4(0,0)<0;1,0>:ud // $50:
(W) send.gtwy (1)        null<1>:ud Eot24(0,0):ud 0x2000010:ud {EOT} // $56:; ; dstLen=0, src0Len=1, src1Len=0

BB4 [CALL,INIT] 	Preds: BB1 	Succs: BB6 
L13:
(W) add (8)              V26(2,0)<1>:ud  In3(0,0)<0;1,0>:ud  0x3a92fddf:ud // $62:
    call (8)             L18 // $64:

BB5 [RETURN,EXIT] 	Preds: BB6 	Succs: BB2 
L14:
(W) xor (1)              S30(0,0)<1>:ub  In3(0,0)<0;1,0>:ud  0x3c1d:uw // $65:
    return (8) // $77:

BB6 [INIT,EXIT] 	Preds: BB4 	Succs: BB5 
L18:
    mov (8)              V34(0,0)<1>:ud  V5(0,1)<0;1,0>:ud // $78:
    intrinsic.flagSpill (1) In3(0,0)<0;1,0>:ud // $80:
    return (8) // $81:

