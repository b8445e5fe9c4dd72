//.platform PVC
//.thread_config numGRF=128
//.full_options ""
.kernel frozen_function
//.declare V (39)  rf=r size=64 type=d align=32 words (spilled)
//.declare W (40)  rf=r size=64 type=d align=32 words (r1.0)
//.declare R0_Copy0 (43)  rf=r size=64 type=ud align=32 words (r125.0) IsBuiltin

// simdSize = 16

BB0 [FCALL] 	Preds: 	Succs: BB1 
(W) shr (1)              a0.2<1>:ud  r126.7<0;1,0>:ud  0x4:ud // &0:; setup
(W) add (1)              r126.0<1>:ud  r127.2<0;1,0>:ud  0x0:ud // &0:; setup
(W) sends.ugm (1)        null:ud r126 r127 a0.2<0;1,0>:ud 0x4200d504:ud // &0:; store.ugm.d32x16t.a32 ss[..][A]; dstLen=0, src0Len=1, src1Len=1; spill to FP[0*64]
(W) mov (1)              r127.3<1>:ud  r127.2<0;1,0>:ud // &0:; frame
(W) add (1)              r127.2<1>:ud  r127.2<0;1,0>:ud  0x80:ud // &0:; frame
    mul (16)             r1.0<1>:f  r26.0<1;1,0>:f  0x40400000:f // &0:
(W) add (1)              r126.0<1>:ud  r127.3<0;1,0>:ud  0x40:ud // &0:; setup
(W) sends.ugm (1)        null:ud r126 r1 a0.2<0;1,0>:ud 0x4200d504:ud // &0:; store.ugm.d32x16t.a32 ss[..][A]; dstLen=0, src0Len=1, src1Len=1; spill to FP[1*64]
    mov (16)             r26.0<1>:d  r27.0<1;1,0>:d // &1:
    pseudo_fcall (16)    r127.0<1>:ud  callee // &2:


BB1	Preds: BB0 	Succs: 
(W) shr (1)              a0.2<1>:ud  r126.7<0;1,0>:ud  0x4:ud // &3:; setup
(W) add (1)              r126.0<1>:ud  r127.3<0;1,0>:ud  0x40:ud // &3:; setup
(W) sends.ugm (1)        r1:ud r126 null a0.2<0;1,0>:ud 0x4210d500:ud // &3:; load.ugm.d32x16t.a32 ss[..][A]; dstLen=1, src0Len=1, src1Len=0; fill from FP[1*64]
    add (16)             r1.0<1>:d  r26.0<1;1,0>:d  r1.0<1;1,0>:d // &3:
    mov (16)             r26.0<1>:d  r1.0<1;1,0>:d // &4:
(W) add (1)              r126.0<1>:ud  r127.3<0;1,0>:ud  0x0:ud // &5:; setup
(W) sends.ugm (1)        r10:ud r126 null a0.2<0;1,0>:ud 0x4210d500:ud // &5:; load.ugm.d32x16t.a32 ss[..][A]; dstLen=1, src0Len=1, src1Len=0; fill from FP[0*64]
(W) mov (4)              r127.0<1>:ud  r10.0<1;1,0>:ud // &5:; frame
    pseudo_fret (16)     r127.0<2;2,1>:ud // &5:


