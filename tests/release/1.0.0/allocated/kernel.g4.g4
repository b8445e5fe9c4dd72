//.platform DG2
//.thread_config numGRF=128
//.full_options "-enablePreemption -noMaskWA"
.kernel frozen
//.declare X (49)  rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT (50)  rf=r size=32 type=ud align=16 words (r3.0)
//.declare TABLE (51)  rf=r size=64 type=d align=16 words (r6.0)
//.declare BIG (52)  rf=r size=128 type=d align=16 words (spilled)
//.declare U (53)  rf=r size=32 type=d align=16 words (spilled)
//.declare V (54)  rf=r size=32 type=d align=16 words (spilled)
//.declare W (55)  rf=r size=32 type=d align=16 words (spilled)
//.declare K (56)  rf=r size=4 type=ud align=2 words (r4.5)
//.declare I (57)  rf=r size=2 type=uw align=1 words (r4.9)
//.declare A (58)  rf=a size=2 type=uw align=1 words (a0.0)
//.declare P (59)  rf=f16  size=2 type=uw align=1 words (f0.1)
//.declare Q (60)  rf=f16  size=2 type=uw align=1 words (f0.0)
//.declare END (61)  rf=r size=32 type=ud align=16 words (r112.0)
//.declare R0_Copy0 (62)  rf=r size=32 type=ud align=16 words (r10.0) IsBuiltin
//.declare WAFlag_guard (63)  rf=r size=8 type=ud align=2 words (r4.6) NoSpill Input_Output

// simdSize = 8

BB0	Preds: 	Succs: BB1 
(W) sends.dc0 (8)        null:ud r10 r2 0x4a:ud 0x20f0000:ud // $1:&0:; scratch write; dstLen=0, src0Len=1, src1Len=1; spill to offset[0*32]
(W) mov (1)              r4.5<1>:ud  0x7:ud // $1:&0:
(W) sends.ugm (1)        r6:d r3 null 0x0:ud 0x220d500:ud // $2:&1:; ; dstLen=2, src0Len=1, src1Len=0
(W) sends.dc0 (16)       null:ud r10 r6 0x8a:ud 0x20f1001:ud // $2:&1:; scratch write; ImmOff=+0x20; dstLen=0, src0Len=1, src1Len=2; spill to offset[1*32]
(W) sends.ugm (1)        r6:d r3 null 0x0:ud 0x240e500:ud // $3:&2:; ; dstLen=4, src0Len=1, src1Len=0
(W) sends.dc0 (16)       null:ud r10 r6 0x10a:ud 0x20f2003:ud // $3:&2:; scratch write; ImmOff=+0x60; dstLen=0, src0Len=1, src1Len=4; spill to offset[3*32]
    mul (8)              r8.0<1>:f  r2.0<1;1,0>:f  0x40400000:f // $4:&3:
    mul (8)              r5.0<1>:f  r2.0<1;1,0>:f  0x40a00000:f // $5:&4:
    cmp (8)  (gt)f0.0    null<1>:d  r2.0<1;1,0>:d  0x9:w // $6:&5:


BB1 [NoMaskWA] 	Preds: BB0 BB1 	Succs: BB2 BB1 
again:
(W) sends.dc0 (8)        null:ud r10 r5 0x4a:ud 0x20f0007:ud // $7:&6:; scratch write; ImmOff=+0xE0; dstLen=0, src0Len=1, src1Len=1; spill to offset[7*32]
(W) send.dc0 (16)        r6.0<1>:ud r10 0x22c1001:ud // $9:&8:; scratch read; ImmOff=+0x20; dstLen=2, src0Len=1, src1Len=0; fill from offset[1*32]
(W) and (1)              r4.9<1>:uw  r2.0<0;1,0>:uw  0x20:uw // $7:&6:
(W) add (1)              a0.0<1>:uw  r4.9<0;1,0>:uw  &TABLE(r6.0:d)+0 // $8:&7:
    add (8)              r5.0<1>:d  r[a0.0, 0]<1;1,0>:d  r8.0<1;1,0>:d // $9:&8:
(W) mov (8)              r2.0<1>:ud  r8.0<1;1,0>:ud // $10:&9:; move
(W) send.dc0 (16)        r6.0<1>:ud r10 0x24c2003:ud // $10:&9:; scratch read; ImmOff=+0x60; dstLen=4, src0Len=1, src1Len=0; fill from offset[3*32]
(W) sends.ugm (1)        null:ud r3 r6 0x100:ud 0x200e504:ud // $10:&9:; ; dstLen=0, src0Len=1, src1Len=4
(W) mov (8)              r7.0<1>:ud  r5.0<1;1,0>:ud // $11:&10:; move
(W) send.dc0 (16)        r5.0<1>:ud r10 0x21c0007:ud // $11:&10:; scratch read; ImmOff=+0xE0; dstLen=1, src0Len=1, src1Len=0; fill from offset[7*32]
(f0.0) add (8)           r5.0<2>:uw  r7.0<2;1,0>:uw  r4.10<0;1,0>:uw // $11:&10:
(W) mov (8)              r6.0<1>:ud  r2.0<1;1,0>:ud // $12:&11:; move
(W) send.dc0 (16)        r2.0<1>:ud r10 0x21c0000:ud // $12:&11:; scratch read; dstLen=1, src0Len=1, src1Len=0; fill from offset[0*32]
    cmp (8)  (lt)f0.1    null<1>:d  r7.0<1;1,0>:d  r2.0<1;1,0>:d // $12:&11:
(W) mov (8)              r8.0<1>:ud  r6.0<1;1,0>:ud // $13:&12:; move
(f0.1) goto.bwd (8)      done  again // $13:&12:


BB2	Preds: BB1 	Succs: 
done:
    join (8) // $14:&13:
    sends.ugm (8)        null:ud r3 r5 0x40:ud 0x2000504:ud // $15:&14:; ; dstLen=0, src0Len=1, src1Len=1
(W) mov (8)              r112.0<1>:ud  r10.0<1;1,0>:ud // $16:&15:
(W) send.gtwy (1)        null<1>:ud r112 0x2000010:ud {EOT} // $17:&16:; ; dstLen=0, src0Len=1, src1Len=0


