// A fused EU may run the inner block with no channel on. The write to V is then skipped, but the NoMask spill code
// around it still runs unless it is guarded. The slot must survive.
//.platform TGLLP
//.full_options "-noMaskWA"
.kernel fused_eu_no_mask
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare V rf=r size=32 type=d align=16 words
//.declare R rf=r size=32 type=d align=16 words
//.declare P rf=f16 size=2 type=uw align=1 words
//.declare Q rf=f16 size=2 type=uw align=1 words
//.declare WAFlag rf=r size=8 type=ud align=2 words NoSpill Input_Output
//.declare END rf=r size=32 type=ud align=16 words

(W)     mul (8)         V(0,0)<1>:f X(0,0)<1;1,0>:f 2.0:f
        cmp (8)         (lt)P.0 null<1>:d X(0,0)<1;1,0>:d 0x9:w
(P.0)   goto.fwd (8)    done done
        mul (8)         R(0,0)<1>:f X(0,0)<1;1,0>:f 4.0:f
        sends.dc1 (8)   null:ud OUT(0,0) R(0,0) 0x4c:ud 0x2026e00:ud           // ; store; dstLen=0, src0Len=1, src1Len=1
        cmp (8)         (lt)Q.0 null<1>:d X(0,0)<1;1,0>:d 0x5:w
(Q.0)   goto.fwd (8)    inner_done inner_done
BB2 [NoMaskWA]
(W)     mul (8)         V(0,0)<1>:f X(0,0)<1;1,0>:f 3.0:f                      // $1:
inner_done:
        join (8)        done
done:
        join (8)        done
        sends.dc1 (8)   null:ud OUT(0,0) V(0,0) 0x4c:ud 0x2026e00:ud           // $2:; store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.ts (1)     null<1>:ud END(0,0) 0x2000010:ud {EOT}
