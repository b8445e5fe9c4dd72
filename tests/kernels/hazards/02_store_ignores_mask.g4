// Only some messages obey the execution mask, and only for dwords. V and H are overwritten in a branch, and the
// channels that skip it must keep their values whichever message the offset calls for.
//.platform DG2
.kernel store_ignores_mask
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare V rf=r size=32 type=d align=16 words
//.declare H rf=r size=16 type=w align=1 words
//.declare R rf=r size=32 type=d align=16 words
//.declare P rf=f16 size=2 type=uw align=1 words
//.declare END rf=r size=32 type=ud align=16 words

        add (8)         V(0,0)<1>:d X(0,0)<1;1,0>:d 0x1:w
        add (8)         H(0,0)<1>:w X(0,0)<1;1,0>:d 0x2:w
        cmp (8)         (lt)P.0 null<1>:d X(0,0)<1;1,0>:d 0x9:w
(P.0)   goto.fwd (8)    done done
        add (8)         V(0,0)<1>:d X(0,0)<1;1,0>:d 0x3:w                      // $1:
        add (8)         H(0,0)<1>:w X(0,0)<1;1,0>:d 0x4:w                      // $2:
done:
        join (8)        done
        add (8)         R(0,0)<1>:d V(0,0)<1;1,0>:d H(0,0)<1;1,0>:w            // $3:
        sends.ugm (8)   null:ud OUT(0,0) R(0,0) 0x40:ud 0x2000504:ud           // ; store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
