// Six predicates are live with four flags to hold them. One is updated under its own predicate and one by logic,
// so neither saved copy stays good.
//.platform DG2
.kernel flag_updates
//.declare X rf=r size=32 type=d align=16 words (r2.0)
//.declare OUT rf=r size=32 type=ud align=16 words (r3.0)
//.declare R rf=r size=32 type=d align=16 words
//.declare P0 rf=f16 size=2 type=uw align=1 words
//.declare P1 rf=f16 size=2 type=uw align=1 words
//.declare P2 rf=f16 size=2 type=uw align=1 words
//.declare P3 rf=f16 size=2 type=uw align=1 words
//.declare P4 rf=f16 size=2 type=uw align=1 words
//.declare P5 rf=f16 size=2 type=uw align=1 words
//.declare END rf=r size=32 type=ud align=16 words

        mov (8)         R(0,0)<1>:d X(0,0)<1;1,0>:d
        cmp (8)         (lt)P0.0 null<1>:d X(0,0)<1;1,0>:d 0x1:w
        cmp (8)         (lt)P1.0 null<1>:d X(0,0)<1;1,0>:d 0x2:w
        cmp (8)         (lt)P2.0 null<1>:d X(0,0)<1;1,0>:d 0x3:w
        cmp (8)         (lt)P3.0 null<1>:d X(0,0)<1;1,0>:d 0x4:w
        cmp (8)         (lt)P4.0 null<1>:d X(0,0)<1;1,0>:d 0x5:w
        cmp (8)         (lt)P5.0 null<1>:d X(0,0)<1;1,0>:d 0x6:w
(P0.0)  add (8)         R(0,0)<1>:d R(0,0)<1;1,0>:d 0x1:w
(P1.0)  add (8)         R(0,0)<1>:d R(0,0)<1;1,0>:d 0x2:w
(P2.0)  add (8)         R(0,0)<1>:d R(0,0)<1;1,0>:d 0x3:w
(P3.0)  add (8)         R(0,0)<1>:d R(0,0)<1;1,0>:d 0x4:w
(P4.0)  add (8)         R(0,0)<1>:d R(0,0)<1;1,0>:d 0x5:w
(P5.0)  add (8)         R(0,0)<1>:d R(0,0)<1;1,0>:d 0x6:w
(P0.0)  cmp (8)         (gt)P0.0 null<1>:d R(0,0)<1;1,0>:d 0x7:w               // $1:
(W)     and (1)         P1(0,0)<1>:uw P1(0,0)<0;1,0>:uw P2(0,0)<0;1,0>:uw      // $2:
(P5.0)  xor (8)         R(0,0)<1>:d R(0,0)<1;1,0>:d 0xd:w
(P4.0)  xor (8)         R(0,0)<1>:d R(0,0)<1;1,0>:d 0xc:w
(P3.0)  xor (8)         R(0,0)<1>:d R(0,0)<1;1,0>:d 0xb:w
(P2.0)  xor (8)         R(0,0)<1>:d R(0,0)<1;1,0>:d 0xa:w
(P1.0)  xor (8)         R(0,0)<1>:d R(0,0)<1;1,0>:d 0x9:w
(P0.0)  xor (8)         R(0,0)<1>:d R(0,0)<1;1,0>:d 0x8:w
        sends.ugm (8)   null:ud OUT(0,0) R(0,0) 0x40:ud 0x2000504:ud           // ; store; dstLen=0, src0Len=1, src1Len=1
(W)     mov (8)         END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud
(W)     send.gtwy (1)   null<1>:ud END(0,0) 0x2000010:ud {EOT}
