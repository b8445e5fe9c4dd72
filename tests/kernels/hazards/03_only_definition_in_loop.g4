// V has one definition, but channels leave the loop on different passes. Each later pass must keep what the
// channels that have left put in the slot.
//.platform DG2
.kernel only_definition_in_loop
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare V rf=r size=32 type=d align=16 words
//.declare N rf=r size=32 type=d align=16 words
//.declare P rf=f16 size=2 type=uw align=1 words
//.declare END rf=r size=32 type=ud align=16 words

        mov (8)         N(0,0)<1>:d 0x0:w
again:
        add (8)         N(0,0)<1>:d N(0,0)<1;1,0>:d 0x1:w
        mul (8)         V(0,0)<1>:f X(0,0)<1;1,0>:f N(0,0)<1;1,0>:f            // $1:
        cmp (8)         (lt)P.0 null<1>:d N(0,0)<1;1,0>:d X(0,0)<1;1,0>:d
(P.0)   goto.bwd (8)    done again
done:
        join (8)        done
        sends.ugm (8)   null:ud OUT(0,0) V(0,0) 0x40:ud 0x2000504:ud           // $2:; store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
