// A message reads past END, which also ends the thread and so has to reach the last GRFs.
//.platform DG2
.kernel eot_past_budget
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare V rf=r size=128 type=d align=16 words
//.declare END rf=r size=32 type=ud align=16 words

(W)     sends.ugm (1)   V(0,0):d OUT(0,0) null 0x0:ud 0x240e500:ud             // $1:
(W)     sends.ugm (1)   null:ud OUT(0,0) V(2,0) 0x80:ud 0x200d504:ud           // $2:
(W)     sends.ugm (1)   null:ud OUT(0,0) END(0,0) 0x80:ud 0x200d504:ud           // $3:
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
