// The stall model, on worked examples for GFX10 and Intel.
#include "visa/target/stalls.h"

#include "tests/support/fixtures.h"
#include "tools/report/bank_conflicts.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/support/strings.h"
#include "visa/target/builtin.h"

namespace spillway::visa {
namespace {

using ::testing::ElementsAre;
using testing::Must;

// Sources such as `v2, s8:4`, where the number after the colon counts registers.
int Stalls(std::string_view platform, std::string_view sources) {
  const auto target = Must(BuiltinTarget(platform));
  const std::vector<FileDescription>& files = target->description().files;
  std::vector<std::vector<RegisterRead>> groups(files.size());
  for (const std::string_view source : Split(sources, ", ")) {
    const std::vector<std::string_view> parts = Split(source, ":");
    const RegisterInfo info = target->FindRegister(parts[0]).value();
    groups[info.file_index].push_back({info.encoding - files[info.file_index].first_encoding,
                                       parts.size() > 1 ? std::stoi(std::string(parts[1])) : 1});
  }
  int stalls = 0;
  for (size_t file = 0; file < files.size(); ++file) stalls += StallsOf(files[file].reads, groups[file]);
  return stalls;
}

TEST(MaskRule, MatchesTheWorkedExamples) {
  const std::vector<std::pair<std::string_view, int>> examples = {
      {"v2, v7, v9", 0},      {"v3, v11, v19", 2}, {"v6, v6, v10", 1}, {"v3:2, v7:2", 2},  {"v2:3, v4:2, v8", 1},
      {"v8:4, v13:2, v2", 3}, {"s6, s7, v3", 0},   {"s5, s20, v2", 1}, {"s8:4, s26:2", 1}, {"vcc_lo, s26, a1", 1},
      {"v0:8, v0", 0},        {"v0, v0:8", 1},     {"v1.h, v5.l", 1},  {"a1, a5", 0},      {"m0, s12", 1}};
  for (const auto& [sources, stalls] : examples) EXPECT_EQ(Stalls("GFX10", sources), stalls) << sources;
}

TEST(BundleRule, MatchesTheWorkedExamples) {
  const auto on_three_parts = [](std::string_view sources) {
    return std::vector{Stalls("TGLLP", sources), Stalls("DG2", sources), Stalls("PVCXT", sources)};
  };
  EXPECT_THAT(on_three_parts("r10, r26, r5"), ElementsAre(1, 0, 0));
  EXPECT_THAT(on_three_parts("r10, r12, r14"), ElementsAre(1, 0, 1));
  EXPECT_THAT(on_three_parts("r10, r11, r5"), ElementsAre(0, 1, 0));
  EXPECT_THAT(on_three_parts("r10, r42, r74"), ElementsAre(2, 1, 2));
  EXPECT_THAT(on_three_parts("r10, r10, r12"), ElementsAre(0, 0, 0));
}

TEST(BundleRule, CountsEachHalf) {
  EXPECT_EQ(Stalls("TGLLP", "r10:2, r26:2"), 2);
  EXPECT_EQ(Stalls("TGLLP", "r10:2, r26"), 1);
  EXPECT_EQ(Stalls("XE2", "r10:2, r26:2"), 1);  // second halves have 16 bundles
}

Kernel AllocatedText(std::string_view platform, std::string_view code) {
  return testing::Parse(
      Concat(".kernel k\nBB0\tPreds: \tSuccs: \n", code,
             "\n(W) send.gtwy (1) null:ud r127 0x2000010:ud {EOT} // ; dstLen=0, src0Len=1, src1Len=0\n"),
      platform);
}

int Conflicts(std::string_view code) { return BankConflicts(AllocatedText("TGLLP", code)); }

constexpr std::string_view kClash = "add (8) r2.0<1>:d r10.0<1;1,0>:d r26.0<1;1,0>:d\n";

TEST(ConflictCounter, ScalarsAreNotReadAgainInTheSecondHalf) {
  EXPECT_EQ(BankConflicts(AllocatedText("DG2", "add3 (16) r8.0<1>:d r36.0<1;0>:d r4.0<0;0>:d r5.0<0>:d")), 1);
}

TEST(ConflictCounter, APortKeepsItsRegisterUntilSomethingDisturbsIt) {
  EXPECT_EQ(Conflicts(Concat(kClash, kClash)), 1);
  EXPECT_EQ(Conflicts(Concat(kClash, "intrinsic.use (1) r3.0<0;1,0>:d\n", kClash)), 1);
  EXPECT_EQ(Conflicts(Concat(kClash, "mov (8) r3.0<1>:d 0x0:d\n", kClash)), 2);
  EXPECT_EQ(Conflicts(Concat(kClash, "math.pow (8) r3.0<1>:f r10.0<1;1,0>:f r26.0<1;1,0>:f\n", kClash)), 2);
}

TEST(ConflictCounter, ADestinationEmptiesItsPortFirst) {
  const std::string_view first = "add (8) r2.0<1>:d r10.0<1;1,0>:d r3.0<1;1,0>:d\n";
  EXPECT_EQ(Conflicts(Concat(first, kClash)), 0);
  EXPECT_EQ(Conflicts(Concat(first, "add (8) r10.0<1>:d r10.0<1;1,0>:d r26.0<1;1,0>:d")), 1);
}

TEST(ConflictCounter, AKeptFloatSrc1IsKeptForBothHalves) {
  const auto pair = [](std::string_view type) {
    return Conflicts(Concat("add (16) r2.0<1>:f r4.0<1;1,0>:f r26.0<0;1,0>:f\n",  //
                            "add (16) r2.0<1>:", type, " r10.0<1;1,0>:", type, " r26.0<1;1,0>:", type));
  };
  EXPECT_EQ(pair("d"), 1);
  EXPECT_EQ(pair("f"), 0);
}

TEST(ConflictCounter, LoopsWeighMore) {
  const Kernel kernel = AllocatedText("TGLLP", Concat(kClash, "BB1\tPreds: \tSuccs: \ntop:\nmov (8) r3.0<1>:d 0x0:d\n",
                                                      kClash, "(W&f0.0) jmpi (1) top\nBB2\tPreds: \tSuccs: "));
  EXPECT_EQ(BankConflicts(kernel), 2);
  EXPECT_EQ(WeightedBankConflicts(kernel, Must(FindLoops(kernel, Must(BuildFlowGraph(kernel))))), 1 + 4);
}

}  // namespace
}  // namespace spillway::visa
