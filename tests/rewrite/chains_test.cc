// Chains of integer arithmetic that are computed again after crowded code.
#include "tools/rewrite/chains.h"

#include <gmock/gmock.h>

#include "tests/support/fixtures.h"
#include "tools/optimize/stand_in.h"
#include "tools/rewrite/reader.h"
#include "tools/rewrite/rewrite.h"
#include "visa/support/strings.h"

namespace spillway::rewrite {
namespace {

constexpr std::string_view kAddress = R"(mov (M1, 16) WIDE(0,0)<1> INDEX(0,0)<1;1,0>
shl (M1, 16) OFFSET(0,0)<1> WIDE(0,0)<1;1,0> 0x2:q
add (M1, 16) ADDRESS(0,0)<1> OFFSET(0,0)<1;1,0> BASE(0,0)<0;1,0>
)";
constexpr std::string_view kStore = "lsc_store.ugm (M1, 16) flat[ADDRESS]:a64 SUM:d32\n";

struct Parts {
  std::string before{kAddress};
  std::string in_loop;
  std::string after{kStore};
  int crowd = 15;  // values of eight GRFs that live round the loop
};

Program RoundALoop(const Parts& parts) {
  std::string text = R"(.decl INDEX v_type=G type=d num_elts=16 align=GRF
.decl SUM v_type=G type=d num_elts=16 align=GRF
.decl BASE v_type=G type=q num_elts=1 align=qword
.decl P v_type=P num_elts=16
.input INDEX offset=64 size=64
.input BASE offset=128 size=8
)";
  for (const char* name : {"WIDE", "OFFSET", "ADDRESS"})
    Append(text, ".decl ", name, " v_type=G type=q num_elts=16 align=GRF\n");
  std::string sums;
  for (int index = 0; index < parts.crowd; ++index) {
    Append(text, ".decl L", index, " v_type=G type=d num_elts=128 align=GRF\n", "lsc_load.ugm (M1, 16) L", index,
           ":d32x8 flat[INDEX]:a32\n");
    Append(sums, "add (M1, 16) SUM(0,0)<1> SUM(0,0)<1;1,0> L", index, "(7,0)<1;1,0>\n");
  }
  Append(text, "mov (M1, 16) SUM(0,0)<1> 0x0:d\ncmp.lt (M1, 16) P INDEX(0,0)<1;1,0> 0x5:d\n", parts.before, "LOOP:\n",
         sums, parts.in_loop, "(P) goto (M1, 16) LOOP\n", parts.after, "ret (M1, 1)\n");
  return testing::Must(ReadProgram(text, "XE2"));
}

// The opcodes of the last block, or nothing if no chain is repeated.
std::string EndOf(const Parts& parts) {
  const std::optional<Program> program = WithRepeatedChains(RoundALoop(parts), 128);
  if (!program) return "";
  EXPECT_OK(Rewrite(*program, {.room = 2, .longest_left = 3}).status());
  std::string opcodes;
  for (const StatementId id : program->blocks.back().statements)
    Append(opcodes, program->statements[id].text.substr(0, 3), " ");
  return opcodes;
}

TEST(RepeatedChains, AnAddressSinksPastACrowdedLoop) {
  EXPECT_EQ(EndOf({}), "mov shl add lsc ret ");
  const Program program = WithRepeatedChains(RoundALoop({}), 128).value_or(Program());
  EXPECT_EQ(std::ranges::count_if(program.statements, [](const Statement& each) { return Contains(each.text, "shl"); }),
            1);
}

TEST(RepeatedChains, NothingChangesWhereThereIsRoom) { EXPECT_EQ(EndOf({.crowd = 4}), ""); }

TEST(RepeatedChains, NoSourceMayChangeOnTheWay) {
  EXPECT_EQ(EndOf({.in_loop = "add (M1, 16) INDEX(0,0)<1> INDEX(0,0)<1;1,0> 0x1:d\n"}), "");
  EXPECT_EQ(EndOf({.in_loop = "add (M1_NM, 1) BASE(0,0)<1> BASE(0,0)<0;1,0> 0x1:q\n"}), "");
  // The next trip of the loop sees this write, although it comes after the use.
  EXPECT_EQ(EndOf({.in_loop = Concat(kStore, "add (M1_NM, 1) BASE(0,0)<1> BASE(0,0)<0;1,0> 0x1:q\n"), .after = ""}),
            "");
}

TEST(RepeatedChains, AChannelThatHasLeftALoopKeepsItsOwnValue) {
  // Other channels go on, and change the scalar before they come to the definition.
  const std::string outer = "OUTER:\nadd (M1_NM, 1) BASE(0,0)<1> BASE(0,0)<0;1,0> 0x1:q\n";
  EXPECT_EQ(EndOf({.before = Concat(outer, kAddress, "(P) goto (M1, 16) OUTER\n")}), "");
}

TEST(RepeatedChains, LoopsThatOverlapCountAsOne) {
  // A channel waits at LAST while others change the scalar, and then goes back to the use.
  const std::string outer = "OUTER:\nadd (M1_NM, 1) BASE(0,0)<1> BASE(0,0)<0;1,0> 0x1:q\n";
  const std::string after = Concat("USE:\n", kStore, "(P) goto (M1, 16) LAST\n(P) goto (M1, 16) OUTER\nLAST:\n");
  EXPECT_NE(EndOf({.before = Concat(outer, kAddress), .after = after}), "");
  EXPECT_EQ(EndOf({.before = Concat(outer, kAddress), .after = after + "(P) goto (M1, 16) USE\n"}), "");
}

TEST(RepeatedChains, TheDefinitionHasToRunFirstForEveryChannelThatIsRead) {
  EXPECT_EQ(EndOf({.before = Concat("(P) goto (M1, 16) SKIP\n", kAddress, "SKIP:\n")}), "");
  EXPECT_EQ(EndOf({.after = "lsc_store.ugm (M1_NM, 16) flat[ADDRESS]:a64 SUM:d32\n"}), "");
  EXPECT_EQ(EndOf({.after = "mov (M1, 16) SUM(0,0)<1> ADDRESS(0,3)<0;1,0>\n"}), "");
}

TEST(OtherAttempt, StandsInOnlyWithTheSameInterface) {
  const auto text = [](std::string_view input, std::string_view attribute, std::string_view statement) {
    return Concat(".input ", input, " size=8\n.kernel_attr ", attribute, "\n  ", statement, " // $1\n");
  };
  const std::string shipped = text("V1 offset=64", "SimdSize=16", "lsc_load.ugm (M1, 16) V2:d32 bti(0x1)[V1]:a32");
  const std::string_view other = "lsc_load.ugm (M1, 16) V3:d32 bti(0x1)[V7]:a32";
  EXPECT_TRUE(tools::MayStandIn(text("V7 offset=64", "SimdSize=16", other), shipped));
  EXPECT_FALSE(tools::MayStandIn(shipped, shipped));
  EXPECT_FALSE(tools::MayStandIn(text("V7 offset=72", "SimdSize=16", other), shipped));
  EXPECT_FALSE(tools::MayStandIn(text("V7 offset=64", "SimdSize=32", other), shipped));
  EXPECT_FALSE(
      tools::MayStandIn(text("V7 offset=64", "SimdSize=16", "lsc_load.ugm (M1, 16) V3:d32 bti(0x2)[V7]:a32"), shipped));
}

}  // namespace
}  // namespace spillway::rewrite
