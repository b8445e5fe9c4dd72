// What the allocator does for the sake of cycles.
#include <set>

#include "regalloc/driver/verify.h"
#include "tests/support/kernels.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

using visa::Instruction;
using visa::Opcode;
using visa::Role;

// The text with `#` as each number below `count` in turn.
std::string Repeated(int count, std::string_view text) {
  std::string all;
  for (int i = 0; i < count; ++i) {
    for (const char c : text) c == '#' ? Append(all, i) : all.push_back(c);
  }
  return all;
}

std::string Names(int count, std::string_view pattern) {
  return std::string(Trim(Repeated(count, Concat(pattern, " "))));
}

template <typename PlaceOf>
std::set<int> PlacesIn(const visa::Kernel& kernel, Opcode opcode, PlaceOf place_of) {
  std::set<int> places;
  for (const Instruction& inst : kernel.instructions) {
    if (inst.opcode == opcode) places.insert(place_of(inst));
  }
  return places;
}

TEST(FalseDependences, LoadsThatCouldOverlapGetRegistersOfTheirOwn) {
  const visa::Kernel kernel = SmallKernel(
      Concat("S ", Names(6, "V#")),
      Concat(
          "mov (8) S(0,0)<1>:d 0x0:d\n",
          Repeated(
              6,
              "send.ugm (8) V#(0,0):d OUT(0,0) 0x2100500:ud\nadd (8) S(0,0)<1>:d S(0,0)<1;1,0>:d V#(0,0)<1;1,0>:d\n"),
          "out S\nend"));
  const visa::Kernel output = AllocateVerified(kernel).kernel;
  EXPECT_EQ(PlacesIn(output, Opcode::kAdd, [](const Instruction& inst) { return inst.src(1).offset; }).size(), 6);
}

TEST(FalseDependences, FlagsTakeTurns) {
  const visa::Kernel kernel = SmallKernel(Names(4, "V#"), Concat(Repeated(4, R"(.declare Q# rf=f16 size=2 type=uw
                                                       cmp (8) (gt)Q#.0 null<1>:d X(0,0)<1;1,0>:d 0x#:w
                                                       (Q#.0) sel (8) V#(0,0)<1>:d X(0,0)<1;1,0>:d 0x0:w
                                                      )"),
                                                                 Repeated(4, "out V#\n"), "end"));
  const visa::Kernel output = AllocateVerified(kernel).kernel;
  EXPECT_EQ(PlacesIn(output, Opcode::kCmp, [](const Instruction& inst) { return inst.flag().offset; }).size(), 4);
}

// Values that are made in turn and then read in turn, too many for the budget.
visa::Kernel Streamed(int count, std::string_view platform = "DG2") {
  return SmallKernel(Concat("S ", Names(count, "V#")),
                     Concat("lzd (8) S(0,0)<1>:d X(0,0)<1;1,0>:d\n",
                            Repeated(count, "math.pow (8) V#(0,0)<1>:f X(0,0)<1;1,0>:f S(0,0)<1;1,0>:f\n"),
                            Repeated(count, "add (8) S(0,0)<1>:d S(0,0)<1;1,0>:d V#(0,0)<1;1,0>:d\n"), "out S\nend"),
                     platform);
}

TEST(WideMessages, NeighboursTravelTogether) {
  const Statistics traffic = AllocateVerified(Streamed(200)).stats;
  EXPECT_GE(traffic.weighted_rows, 2 * (200 - 127));
  EXPECT_GE(traffic.weighted_rows, 3 * traffic.weighted_messages);
}

TEST(FalseDependences, AFillHasItsHeaderInItsOwnRegister) {
  for (const auto& [platform, message] : {std::pair("DG2", SpillMessage::kLsc), {"TGLLP", SpillMessage::kOword}}) {
    const regalloc::Allocation result = AllocateVerified(Streamed(200, platform), {.message = message});
    const auto shares_header = [](const Instruction& inst) {
      return inst.role == Role::kFill && inst.src(0).offset != inst.dst().offset;
    };
    ASSERT_GT(result.stats.fills, 4);
    // One may find its address left there by the last store.
    EXPECT_LE(std::ranges::count_if(result.kernel.instructions, shares_header), 1) << platform;
  }
}

// A divergent loop updates each A# into a T# that is read after the loop, and then runs `back` for each.
visa::Kernel CarriedPairs(std::string_view back) {
  constexpr int kPairs = 20;
  return SmallKernel(
      Concat(Names(kPairs, "A#"), " ", Names(kPairs, "T#")),
      Concat(Repeated(kPairs, "lzd (8) A#(0,0)<1>:d X(0,0)<1;1,0>:d\n"), "again:\n",
             Repeated(kPairs, "mul (8) T#(0,0)<1>:f A#(0,0)<1;1,0>:f X(0,0)<1;1,0>:f\n"),
             "cmp (8) (gt)P.0 null<1>:d T0(0,0)<1;1,0>:d 0x0:w\n(P.0) goto (8) done done\n", Repeated(kPairs, back),
             "goto (8) done again\ndone:\njoin (8)\n", Repeated(kPairs, "out T#\n"), "end"));
}

TEST(Coalescing, ValuesThatAgreeForEveryReaderShareARegister) {
  const regalloc::Allocation result =
      AllocateVerified(CarriedPairs("mov (8) A#(0,0)<1>:f T#(0,0)<1;1,0>:f\n"), {.budget = 28});
  EXPECT_EQ(result.stats.weighted_rows, 0);
  EXPECT_EQ(result.stats.removed_instructions, 20);
}

TEST(Coalescing, AWriteThatIgnoresTheMaskWouldDestroyParkedChannels) {
  const visa::Kernel kernel = CarriedPairs(
      "mov (8) A#(0,0)<1>:f T#(0,0)<1;1,0>:f\n(W) add (8) A#(0,0)<1>:f A#(0,0)<1;1,0>:f X(0,0)<1;1,0>:f\n");
  EXPECT_EQ(AllocateVerified(kernel).stats.removed_instructions, 0);
}

TEST(Coalescing, TheTwoPayloadsOfAMessageStayApart) {
  const visa::Kernel kernel = SmallKernel("A B", R"(
    add (8) A(0,0)<1>:d X(0,0)<1;1,0>:d 0x4:w
    mov (8) B(0,0)<1>:d A(0,0)<1;1,0>:d
    sends.ugm (8) null:ud A(0,0) B(0,0) 0x40:ud 0x2000504:ud
    end)");
  regalloc::Allocation result = AllocateVerified(kernel);
  Instruction& send = *std::ranges::find(result.kernel.instructions, Opcode::kSends, &Instruction::opcode);
  ASSERT_NE(send.src(0).offset, send.src(1).offset);
  send.src(1) = send.src(0);
  EXPECT_THAT(ErrorOf(Verify(kernel, result, {})), ::testing::HasSubstr("two payloads that overlap"));
}

TEST(Coalescing, TheSharedCaseOfLoopCopiesHasNoTraffic) {
  EXPECT_EQ(AllocateVerified(Load(SourcePath("tests/kernels/cases/allocate/loop_copies.g4"))).stats.weighted_rows, 0);
}

}  // namespace
}  // namespace spillway::testing
