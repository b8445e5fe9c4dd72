//.kernel shares_a_slot
//.platform TGLLP
//.thread_config numGRF=128, numAcc=2, numSWSB=16
//.options_string ""
//.full_options "-enablePreemption "
//.instCount 7
//.RA type	GRAPH_COLORING_SPILL_FF_RA
//.spill size 64
//.private memory size 256

//.declare BuiltInR0 (0)  rf=r size=32 type=ud align=16 words (r0.0)
//.declare V0040 (50)  rf=r size=64 type=q align=16 words (spilled -> Scratch[8x32])
//.declare V0041 (51)  rf=r size=64 type=q align=16 words (spilled -> Scratch[8x32])

// B000: Preds:{},  Succs:{}
_main:
(W)     send.dc0 (16|M0)         null     r0      r2      0x80            0x020F1008           {$0} // wr:1h+2, rd:0; hword scratch block write x2 // scratch space spill: SP_GRF_V0041_0 from offset[8x32]; $1
(W)     send.dc0 (16|M0)         r4       r0      null    0x0            0x022C1008           {$1} // wr:1h+0, rd:2; hword scratch block read x2 // scratch space fill:  from offset[8x32]; $2
(W)     send.dc0 (16|M0)         null     r0      r4      0x80            0x020F1008           {$2} // wr:1h+2, rd:0; hword scratch block write x2 // scratch space spill: SP_GRF_V0040_0 from offset[8x32]; $3
(W)     send.dc0 (16|M0)         r6       r0      null    0x0            0x022C1008           {$3} // wr:1h+0, rd:2; hword scratch block read x2 // scratch space fill: FL_GRF_V0040_1 from offset[8x32]; $4
        add (8|M0)               r8.0<1>:d     r6.0<8;8,1>:d     -(abs)r[a0.2,32]<1,0>:d  {$3.dst}   // $4
(W)     mov (8|M0)               r112.0<1>:ud  r0.0<8;8,1>:ud                                        // $5
(W)     send.ts (8|M0)           null     r112    null    0x0            0x02000010           {EOT,@1} // wr:1+0, rd:0; end of thread // $5
