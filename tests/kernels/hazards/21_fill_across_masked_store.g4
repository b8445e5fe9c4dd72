// V is filled, changed by a masked store, and filled again. The first fill cannot stand in for the second.
//.platform DG2
.kernel fill_across_masked_store
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare V rf=r size=32 type=d align=16 words
//.declare P rf=f16 size=2 type=uw align=1 words
//.declare END rf=r size=32 type=ud align=16 words

(W)     mul (8)         V(0,0)<1>:f X(0,0)<1;1,0>:f 2.0:f
        cmp (8)         (lt)P.0 null<1>:d X(0,0)<1;1,0>:d 0x9:w
(P.0)   goto.fwd (8)    done done
(W)     sends.ugm (1)   null:ud OUT(0,0) V(0,0) 0x40:ud 0x200c504:ud           // $1:; block store; dstLen=0, src0Len=1, src1Len=1
        mul (8)         V(0,0)<1>:f X(0,0)<1;1,0>:f 3.0:f                      // $2:
(W)     sends.ugm (1)   null:ud OUT(0,0) V(0,0) 0x40:ud 0x200c504:ud           // $3:; block store; dstLen=0, src0Len=1, src1Len=1
done:
        join (8)        done
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
