// vISA as a client of the allocator, without the driver.
#include "tools/rewrite/rewrite.h"

#include <gmock/gmock.h>

#include "tests/support/fixtures.h"
#include "tools/optimize/scratch_order.h"
#include "tools/rewrite/division.h"
#include "tools/rewrite/flow.h"
#include "tools/rewrite/reader.h"
#include "tools/rewrite/reorder.h"
#include "tools/rewrite/scopes.h"
#include "visa/support/strings.h"

namespace spillway::rewrite {
namespace {

using host::Overlap;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::UnorderedElementsAre;
using visa::Passage;

// A to D are vectors of 16 dwords, Q and R of 16 qwords, S and T scalars, and M is eight GRFs of 64 bytes.
absl::StatusOr<Program> Read(std::string_view body, std::string_view target = "XE2") {
  std::string text = ".kernel \"k\"\n";
  const auto declare = [&](std::string_view names, std::string_view rest) {
    for (const std::string_view name : Split(names, " ")) Append(text, ".decl ", name, " v_type=", rest, "\n");
  };
  declare("A B C D", "G type=d num_elts=16 align=GRF");
  declare("Q R", "G type=uq num_elts=16 align=GRF");
  declare("S T", "G type=d num_elts=1 align=dword");
  declare("M", "G type=d num_elts=128 align=GRF");
  declare("U", "G type=uq num_elts=1 align=qword");
  declare("A0", "A num_elts=1");
  return ReadProgram(Concat(text, ".input Q offset=128 size=128\n_main_0:\n", body, "\nret (M1, 1)\n"), target);
}

const Statement& StatementWith(const Program& program, std::string_view words) {
  const auto found =
      std::ranges::find_if(program.statements, [&](const Statement& each) { return Contains(each.text, words); });
  if (found == program.statements.end()) throw std::runtime_error("no such statement");
  return *found;
}

// Each reference as `NAME offset+size`, with `=` after a result.
std::string Footprints(std::string_view statement, std::string_view target = "XE2") {
  const Program program = testing::Must(Read(statement, target));
  std::string text;
  for (const Reference& each : StatementWith(program, statement).references) {
    Append(text, text.empty() ? "" : ", ", program.variables[each.variable].name, " ", each.operand.offset, "+",
           each.operand.size, each.reads() ? "" : "=");
  }
  return text;
}

Overlap OverlapOf(std::string_view statement, int source, std::string_view target = "XE2") {
  const Program program = testing::Must(Read(statement, target));
  return StatementWith(program, statement).references.at(source).operand.overlap;
}

std::string Rewritten(std::string_view body, const Plan& plan = {}, std::string_view target = "XE2") {
  return testing::Must(Rewrite(testing::Must(Read(body, target)), plan)).text;
}

TEST(RewriteReader, DescribesTheBytesOfEachOperand) {
  EXPECT_EQ(Footprints("add (M1, 8) M(1,1)<2> (-)A(0,8)<1;1,0> S(0,0)<0;1,0>"), "A 32+32, S 0+4, M 68+60=");
  EXPECT_EQ(Footprints("addc (M1, 16) A(0,0)<1> B(0,0)<1> C(0,0)<1;1,0> 0x1:ud"), "C 0+64, A 0+64=, B 0+64=");
  EXPECT_EQ(Footprints("madw (M1, 8) M(0,0)<1> A(0,0)<1;1,0> 0x3:d 0x0:d"), "A 0+32, M 0+128=");
  EXPECT_EQ(Footprints("lsc_load.ugm (M1, 16) M.128:d32x3 bss(S)[0x4*A+0x10]:a32"), "S 0+4, A 0+64, M 128+192=");
  EXPECT_EQ(Footprints("lsc_store.ugm (M1_NM, 1) flat[U]:a64 M:d64x32t"), "U 0+8, M 0+256");
  EXPECT_EQ(Footprints("lsc_load_block2d.ugm (M1, 1) M:d16.2x12x8nn flat[U,0x9F,S,0x9F,0x0,T]"),
            "U 0+8, S 0+4, T 0+4, M 0+512=");
  EXPECT_EQ(Footprints("dpas.u4.s8.8.2 (M1, 16) M.256 %null.0 M.0 A(0,0)"), "M 0+256, A 0+64, M 256+128=");
  EXPECT_EQ(Footprints("gather4_scaled.RA (M1, 16) T6 S(0,0)<0;1,0> A.0 M.0", "TGLLP"), "S 0+4, A 0+64, M 0+128=");
}

TEST(RewriteReader, ReservesThePaddingOfANarrowMessage) {
  const Program program = testing::Must(Read("lsc_atomic_iadd.ugm (M1_NM, 1) T:d32 flat[U]:a64 S %null"));
  const std::vector<Reference>& references = StatementWith(program, "atomic").references;
  EXPECT_EQ(program.variables[references.at(0).variable].size_bytes, 128);
  EXPECT_EQ(program.variables[references.at(2).variable].size_bytes, 64);
}

TEST(RewriteReader, LetsOnlyTheVerySameBytesOverlap) {
  EXPECT_EQ(OverlapOf("add (M1, 16) R(0,0)<1> Q(0,0)<1;1,0> A(0,0)<1;1,0>", 0), Overlap::kExact);
  EXPECT_EQ(OverlapOf("add (M1, 16) R(0,0)<1> Q(0,0)<1;1,0> A(0,0)<1;1,0>", 1), Overlap::kApart);
  EXPECT_EQ(OverlapOf("add (M1, 16) R(0,0)<1> Q(0,0)<1;1,0> 0x1:q", 0, "DG2"), Overlap::kApart);
  EXPECT_EQ(OverlapOf("mov (M1, 16) A(0,0)<1> Q(0,0)<1;1,0>", 0), Overlap::kApart);
  EXPECT_EQ(OverlapOf("dpas.hf.hf.8.1 (M1, 16) A.0 B.0 M.0 C(0,0)", 1), Overlap::kApart);
  EXPECT_EQ(OverlapOf("lsc_load.ugm (M1, 16) A:d32 flat[Q]:a64", 0), Overlap::kAny);
  EXPECT_EQ(OverlapOf("lsc_load.ugm (M1, 16) A:d32 flat[Q]:a64", 0, "PVCXT"), Overlap::kApart);
}

TEST(RewriteReader, RefusesWhatItCannotFollow) {
  EXPECT_THAT(testing::ErrorOf(Read("fcall (M1, 16) f 1 0")), HasSubstr("stack calls"));
  EXPECT_THAT(testing::ErrorOf(Read("switchjmp (M1, 1) S(0,0)<0;1,0> (a, b)")), HasSubstr("switchjmp"));
  EXPECT_THAT(testing::ErrorOf(Read("goto (M1, 16) nowhere")), HasSubstr("lacks the label nowhere"));
  EXPECT_THAT(testing::ErrorOf(Read("ret (M1, 1)\nbarrier")), HasSubstr("middle"));
  EXPECT_THAT(testing::ErrorOf(Read(".kernel_attr SepSpillPvtSS")), HasSubstr("SepSpillPvtSS"));
  EXPECT_THAT(testing::ErrorOf(Read(".decl A v_type=P num_elts=1")), HasSubstr("declared twice"));
  EXPECT_THAT(testing::ErrorOf(ReadProgram("barrier\n", "XE2")), HasSubstr("cut short"));
}

TEST(Rewrite, LeavesToIgcWhatItCannotDescribe) {
  const std::string text = Rewritten(R"(mov (M1, 16) A(0,0)<1> 0x1:d
      mov (M1, 16) B(0,0)<1> 0x2:d
      mov (M1, 16) C(0,0)<1> 0x3:d
      unheard_of (M1, 16) A.0
      addr_add (M1_NM, 1) A0(0)<1> &B 0x4:uw
      add (M1, 16) D(0,0)<1> r[A0(0),0]<0;1,0>:d C(0,0)<1;1,0>)");
  EXPECT_THAT(text, HasSubstr("mov (M1, 16) A(0,0)<1> 0x1:d\nmov (M1, 16) B(0,0)<1> 0x2:d\n"));
  EXPECT_THAT(text, Not(HasSubstr("C(0,0)")));
}

TEST(Rewrite, GivesIgcNoOperandWhosePositionItWouldDrop) {
  const std::string text = Rewritten(R"(add (M1_NM, 1) U(0,0)<1> Q(1,1)<0;1,0> 0x80:uq
      lsc_atomic_icas.ugm (M1, 16) A:d32 flat[Q]:a64 B C)",
                                     {}, "DG2");
  EXPECT_THAT(text, ::testing::ContainsRegex(R"(<1> R_[0-9]+_8uq\(0,0\)<0;1,0> 0x80)"));
  EXPECT_THAT(text, HasSubstr(":a64 B C\n"));
}

TEST(Rewrite, ShortLivesTakeTheRoomOfTemporariesOnlyWhereItIsFree) {
  const Program program = testing::Must(Read(R"(add (M1, 16) A(0,0)<1> S(0,0)<0;1,0> 0x1:d
      add (M1, 16) B(0,0)<1> A(0,0)<1;1,0> 0x1:d
      mov (M1, 16) R(0,0)<1> C(0,0)<1;1,0>
      lsc_store.ugm (M1, 16) flat[R]:a64 B:d32)"));
  const Division division = Divide(program, FindLives(program), {.longest_left = 8, .leaves_payloads = true});
  // The move to qwords needs both GRFs that IGC has.
  EXPECT_EQ(division.our_grfs, 128 - 3 - 2);
  EXPECT_EQ(division.ours[VariableId(0)], 0);
  EXPECT_EQ(division.ours[VariableId(1)], 1);
}

TEST(Rewrite, ForwardsACopyOnlyWhileItsSourceStands) {
  const std::string copy = "mov (M1_NM, 1) S(0,0)<1> M(1,3)<0;1,0>\n";
  const std::string use = "add (M1, 16) A(0,0)<1> S(0,0)<0;1,0> 0x7:d\n";
  const auto source_of = [](const std::string& body) {
    const Program program = testing::Must(Read(body));
    const Reference& source = StatementWith(program, "0x7:d").references.at(0);
    return Concat(program.variables[source.variable].name, "+", source.operand.offset);
  };
  EXPECT_EQ(source_of(copy + use), "M+76");
  EXPECT_EQ(source_of(copy + "mov (M1, 16) M(0,0)<1> 0x0:d\n" + use), "M+76");
  EXPECT_EQ(source_of(copy + "mov (M1, 16) M(1,0)<1> 0x0:d\n" + use), "S+0");
  EXPECT_EQ(source_of(copy + "next:\n" + use), "S+0");
}

TEST(Rewrite, AValueThatALoopCarriesIsNotLocal) {
  const Program program = testing::Must(Read(R"(loop:
      mov (M1, 16) M(0,0)<1> 0x0:d
      add (M1, 16) A(0,0)<1> M(0,0)<1;1,0> M(1,0)<1;1,0>
      mov (M1, 16) M(1,0)<1> A(0,0)<1;1,0>
      (P1) goto (M1, 16) loop)"));
  const IdVector<VariableId, Life> lives = FindLives(program);
  EXPECT_TRUE(lives[VariableId(0)].local);
  EXPECT_FALSE(lives[VariableId(8)].local);
}

TEST(RewriteFlow, AUniformJumpOverAJoinMakesItsChannelsWait) {
  const Program program = testing::Must(Read(R"((P1) goto (M1, 16) other
      goto (M1, 1) end
      other:
      barrier
      end:)"));
  std::vector<std::tuple<int, int, Passage>> edges;
  for (const visa::FlowEdge& edge : FindFlow(program).edges)
    edges.emplace_back(edge.from.index(), edge.to.index(), edge.passage);
  EXPECT_THAT(edges, UnorderedElementsAre(std::tuple(0, 1, Passage::kBoth), std::tuple(0, 2, Passage::kChannels),
                                          std::tuple(1, 3, Passage::kChannels), std::tuple(1, 2, Passage::kThread),
                                          std::tuple(2, 3, Passage::kBoth), std::tuple(2, 3, Passage::kSkip)));
}

constexpr std::string_view kThreeValues = R"(lsc_load.ugm (M1, 16) A:d32 flat[Q]:a64
    lsc_load.ugm (M1, 16) B:d32 flat[Q+0x40]:a64
    lsc_load.ugm (M1, 16) C:d32 flat[Q+0x80]:a64
    lsc_store.ugm (M1, 16) flat[Q]:a64 C:d32
    lsc_store.ugm (M1, 16) flat[Q+0x40]:a64 B:d32
    lsc_store.ugm (M1, 16) flat[Q+0x80]:a64 A:d32)";

TEST(RewriteFlow, ALoopAtTheStartOfASubroutineHasItsEdge) {
  const std::string start = "call (M1, 16) f\nret (M1, 1)\n.function \"f\"\nf:\nLOOP:\n(P1) goto (M1, 16) ";
  const std::vector<visa::FlowEdge> edges = FindFlow(testing::Must(Read(start + "LOOP"))).edges;
  EXPECT_TRUE(std::ranges::any_of(edges, [](const visa::FlowEdge& edge) { return edge.to == edge.from; }));
  EXPECT_THAT(testing::ErrorOf(Read(start + "f").status()), HasSubstr("a jump to a subroutine"));
}

TEST(Rewrite, SpillsLieAbovePrivateMemory) {
  const Program program = testing::Must(Read(Concat(".kernel_attr SpillMemOffset=100\n", kThreeValues)));
  const rewrite::Rewritten result = testing::Must(Rewrite(program, {.most_grfs = 3}));
  EXPECT_EQ(result.spill_bytes, 128);
  EXPECT_EQ(result.scratch_bytes, 256);
  EXPECT_THAT(result.text, HasSubstr("SpillMemOffset=256\n"));
  EXPECT_THAT(result.text, HasSubstr("[SPILL_ADDRESS-0xff80]"));
  EXPECT_THAT(result.text, Not(HasSubstr("[SPILL_ADDRESS-0x10000]")));
}

TEST(Rewrite, AWriteOfTheHeaderStandsBetweenAnHwordSpillAndItsFill) {
  const std::string text = Rewritten(kThreeValues, {.most_grfs = 3}, "PVCXT");
  const size_t fill = text.find("raw_sends.10.1.0.1");
  ASSERT_NE(fill, std::string::npos);
  EXPECT_GT(text.rfind("and (M1_NM, 1) SPILL_HEADER", fill), text.rfind("raw_sends.10.1.1.0", fill));
  EXPECT_LT(text.rfind("and (M1_NM, 1) SPILL_HEADER", fill), fill);
}

TEST(ScratchOrder, RejectsAFillThatPassedItsSpill) {
  const std::string spill = "(W) send.dc0 (16|M0) null r2 r10:2 0x0 0x020F1004 {$3} // hword; $7\n";
  const auto fill = [](std::string_view descriptor) {
    return Concat("(W) send.dc0 (16|M0) r10 r2 null:0 0x0 ", descriptor, " {$4} // hword; $9\n");
  };
  EXPECT_OK(tools::CheckScratchOrder(spill + fill("0x021C0005")));
  EXPECT_OK(tools::CheckScratchOrder(fill("0x021C0006") + spill));
  EXPECT_THAT(testing::ErrorOf(tools::CheckScratchOrder(fill("0x021C0005") + spill)), HasSubstr("at byte 160"));
}

TEST(Scopes, EachVariableGetsItsOwnName) {
  EXPECT_EQ(WithoutScopes(R"(.decl d v_type=G type=d
{ .decl d v_type=G type=d alias=<d, 0> attrs={Output}
mov d(0,0)<1> V0040 0x1:d // d
} mov d(0,0)<1>)"),
            "\n.decl d v_type=G type=d\n\n .decl d_in_1 v_type=G type=d alias=<d, 0> attrs={Output}\n"
            "mov d_in_1(0,0)<1> U0040 0x1:d\n\n mov d(0,0)<1>\n");
}

// Thirty loads of eight GRFs, then `between`, and then their sum.
int LoadsBeforeFirstSum(std::string_view between) {
  std::string loads;
  std::string sums;
  for (int index = 0; index < 30; ++index) {
    Append(loads, ".decl L", index, " v_type=G type=d num_elts=128 align=GRF\n", "lsc_load.ugm (M1, 16) L", index,
           ":d32x8 flat[Q]:a64\n");
    for (int row = 0; row < 8; ++row)
      Append(sums, "add (M1, 16) A(0,0)<1> A(0,0)<1;1,0> L", index, "(", row, ",0)<1;1,0>\n");
  }
  const Program given = testing::Must(Read(Concat("mov (M1, 16) A(0,0)<1> 0x0:d\n", loads, between, "\n", sums,
                                                  "lsc_store.ugm (M1, 16) flat[Q]:a64 A:d32")));
  const Program program = testing::Must(Reordered(given, 128)).value_or(given);
  return static_cast<int>(std::count_if(&program.statements[StatementId(0)], &StatementWith(program, "add (M1, 16) A"),
                                        [](const Statement& each) { return each.text.starts_with("lsc_load"); }));
}

TEST(StatementOrder, LoadsSinkButPassNoStoreOrFence) {
  EXPECT_LT(LoadsBeforeFirstSum(""), 16);
  EXPECT_EQ(LoadsBeforeFirstSum("lsc_store.ugm (M1, 16) flat[Q]:a64 A:d32"), 30);
  EXPECT_EQ(LoadsBeforeFirstSum("lsc_fence.ugm.none.group"), 30);
}

}  // namespace
}  // namespace spillway::rewrite
