// While one side of the branch runs, V matters only to the channels that wait. WORDS gives its bytes to other
// channels than V does, so the two cannot share a register.
//.platform DG2
.kernel lane_layouts_differ
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare V rf=r size=32 type=d align=16 words
//.declare WORDS rf=r size=32 type=w align=16 words
//.declare R rf=r size=32 type=d align=16 words
//.declare P rf=f16 size=2 type=uw align=1 words
//.declare END rf=r size=32 type=ud align=16 words

        mul (8)         V(0,0)<1>:f X(0,0)<1;1,0>:f 3.0:f                      // $1:
        cmp (8)         (lt)P.0 null<1>:d X(0,0)<1;1,0>:d 0x9:w
(P.0)   goto.fwd (8)    other other
        sends.smpl (8)  WORDS(0,0):hf OUT(0,0) null 0x2:ud 0x42120000:ud       // $2:
        add (8)         R(0,0)<1>:d WORDS(0,0)<1;1,0>:w 0x1:w
        goto.fwd (8)    other done
other:
        join (8)        done
        add (8)         R(0,0)<1>:d V(0,0)<1;1,0>:d 0x1:w                      // $3:
done:
        join (8)        done
        sends.ugm (8)   null:ud OUT(0,0) R(0,0) 0x40:ud 0x2000504:ud           // ; store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
