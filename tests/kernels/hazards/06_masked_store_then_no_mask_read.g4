// The masked write changes only some lanes of V, so its register is no substitute for the slot. The block store
// must see the first value in the other lanes.
//.platform DG2
.kernel masked_store_then_no_mask_read
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare V rf=r size=32 type=d align=16 words
//.declare P rf=f16 size=2 type=uw align=1 words
//.declare END rf=r size=32 type=ud align=16 words

        cmp (8)         (lt)P.0 null<1>:d X(0,0)<1;1,0>:d 0x9:w
(P.0)   goto.fwd (8)    done done
(W)     add (8)         V(0,0)<1>:d X(0,0)<1;1,0>:d 0x1:w                      // $1:
        add (8)         V(0,0)<1>:d X(0,0)<1;1,0>:d 0x2:w                      // $2:
(W)     sends.ugm (1)   null:ud OUT(0,0) V(0,0) 0x40:ud 0x200c504:ud           // $3:; block store; dstLen=0, src0Len=1, src1Len=1
done:
        join (8)        done
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
