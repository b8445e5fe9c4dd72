//.kernel _ZTSN4demo5ScaleIfLi4EEE
//.platform XE2
//.thread_config numGRF=256, numAcc=8, numSWSB=32
//.options_string ""
//.full_options "-enablePreemptionR0Only -TotalGRFNum 256 "
//.instCount 16
//.RA type	GRAPH_COLORING_SPILL_FF_RA
//.spill size 192
//.spill flag store 1
//.spill flag load 2

//.declare BuiltInR0 (0)  rf=r size=64 type=ud align=32 words (r0.0) IsBuiltin
//.declare Sum (40)  rf=r size=128 type=f align=32 words (spilled -> Scratch[0x64])
//.declare SumBits (41)  rf=r size=128 type=ud alias=Sum+0 align=32 words (spilled)
//.declare  (42)  rf=r size=64 type=d align=32 words (spilled -> Scratch[2x64])
//.declare P1 (43)  rf=f16  size=2 type=uw align=1 words (spilled -> )
//.declare Step (44)  rf=r size=64 type=f align=32 words (r12.0)

// B000: Preds:{},  Succs:{B001}
// File: /nowhere/scale.cpp

// Line 3:  float2 sum = 0;
        mov (32|M0)              r8.0<1>:f     0.0:f                               {Compacted}       //  ALU pipe: float; $1
(W)     store.ugm.d32x32t.a32 (1|M0)  ss[a0.2][r4:1-0x10000] r8:2  {F@1,$1} // ex_desc:a0.2; desc:0x4200E504 //  spill to offset[0*64] of ?; ; $1
        mov (16|M0)              r10.0<1>:d    r1.0<1;1,0>:uw                                        //  ALU pipe: int; $2
(W)     store.ugm.d32x16t.a32 (1|M0)  ss[a0.2][r4:1-0xFF80] r10:1  {I@1,$2} // ex_desc:a0.2; desc:0x4200D504 //  spill to offset[2*64] of ?; ; $2
// B001: Preds:{B000, B003},  Succs:{B003}
_0_001:

// Line 4:  for (int i = 0; i < n; i++)
        call (16|M0)             r5.4          step                             {A@1}                // $4
// B002: Preds:{B003},  Succs:{B001, B004}
        cmp (16|M0)   (lt)f0.0   null<1>:d     r6.0<0;1,0>:d     r6.1<0;1,0>:d                       //  ALU pipe: int; $5
(f0.0)  goto.b (16|M0)                       _0_002            _0_001                                // $6
_0_002:
        join (16|M0)                         L400                                                    // 
L400:

// Line 6:  out[id] = sum.x;
(W)     load.ugm.d32x16t.a32 (1|M0)  r10:1      ss[a0.2][r4:1-0xFF80]  {$3} // ex_desc:a0.2; desc:0x4210D500 //  fill from offset[2*64] of ?; ; $8
        store.ugm.d32.a32 (16|M0)  bti[0][r10:1] r12:1           {$3.dst,$4} // ex_desc:0x0; desc:0x62000504 // $8
(W)     send.gtwy (1|M0)         null     r240  null:0  0x0            0x02000010           {EOT} // wr:1+0, rd:0; end of thread // $9
// B003: [INIT,EXIT],  Preds:{B001},  Succs:{B002}
step:

// Line 5:  sum = sum * x + 1;
(W)     load.ugm.d32x32t.a32 (1|M0)  r8:2       ss[a0.2][r4:1-0x10000]  {$5} // ex_desc:a0.2; desc:0x4220E500 //  fill from offset[0*64] of ?; ; $11
        mad (32|M0)              r8.0<1>:f     r6.2<0;0>:f       r8.0<1;0>:f       r6.3<0>:f        {$5.dst} //  ALU pipe: float; $11
(W)     store.ugm.d32x32t.a32 (1|M0)  ss[a0.2][r4:1-0x10000] r8:2  {F@1,$6} // ex_desc:a0.2; desc:0x4200E504 //  spill to offset[0*64] of ?; ; $11
        mov (16|M0)              r12.0<1>:f    r8.0<1;1,0>:f                                         //  ALU pipe: float; $12
        ret (16|M0)                          r5.4                             {A@1}                  // $13
