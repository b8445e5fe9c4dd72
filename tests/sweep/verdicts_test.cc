// The verdicts of `spillsim verify` on real kernels: IGC's outputs, and ours with a spill or a fill taken out.
#include <cstdlib>
#include <iostream>
#include <set>

#include "regalloc/driver/verify.h"
#include "tests/support/fixtures.h"
#include "visa/ir/edits.h"
#include "visa/sim/compare.h"
#include "visa/support/random.h"
#include "visa/support/strings.h"
#include "visa/text/printer.h"
#include "visa/text/reader.h"

namespace spillway::regalloc {
namespace {

// With SPILLWAY_DROPS=N both tests take every kernel, and each gets N mutants. Otherwise only small kernels are run.
const char* Drops() { return std::getenv("SPILLWAY_DROPS"); }  // NOLINT(concurrency-mt-unsafe)

// IGC knew the sizes that its dump leaves out, and so did not keep the whole area.
visa::Kernel PassingNothingOn(visa::Kernel kernel) {
  kernel.attributes.sizes = {0, 0};
  for (visa::Instruction& inst : kernel.instructions) {
    if (inst.opcode == visa::Opcode::kStackCall) inst.note = kernel.text.Add("RetValSize=0");
  }
  return kernel;
}

TEST(CorpusVerdicts, CallOnlyTheKnownOutputsOfIgcWrong) {
  REQUIRE_SHARED();
  constexpr int kSmallKernel = 300;
  const std::set<std::string> known = {"darktable-diffuse_pde_sub-dg2-simd16",
                                       "darktable-filmicrgb_chroma_stack-tgllp-simd16_f0",
                                       "pyopencl-k_bessel_jv_sub-pvc-simd32", "pyopencl-k_bessel_jv_sub-xe2-simd32"};
  int proved = 0;
  for (const std::filesystem::path& path : testing::FilesIn(testing::SharedPath("corpus/kernels"), ".g4")) {
    const visa::Kernel input = PassingNothingOn(testing::Load(path));
    const visa::Kernel output = testing::Load(testing::UnpackedCorpus("igc") / path.filename());
    const bool is_wrong = known.contains(path.stem().string());
    // The simulator's own tests run the outputs that are proved.
    CheckResult result = Check(input, output, {});
    const bool runs = Drops() != nullptr || is_wrong || input.instructions.size() <= kSmallKernel;
    if (result.verdict == Verdict::kNotProved && runs) result = Judge(input, output, {});
    EXPECT_EQ(result.verdict == Verdict::kWrong, is_wrong) << path << ": " << result.reason;
    proved += result.verdict == Verdict::kProved ? 1 : 0;
  }
  std::cout << proved << " proved\n";
  EXPECT_GE(proved, 120);
}

// In those, IGC leaves the payload of a sendg in the middle of a GRF.
TEST(CorpusVerdicts, CallOnlyTheKnownOutputsOfIgcWrongOnCurrentGpus) {
  REQUIRE_SHARED();
  for (const std::filesystem::path& path : testing::FilesIn(testing::SharedPath("current/kernels"), ".g4")) {
    const visa::Kernel output = testing::Load(testing::UnpackedCorpus("igc", "current") / path.filename());
    const bool is_wrong = Judge(testing::Load(path), output, {}).verdict == Verdict::kWrong;
    EXPECT_EQ(is_wrong, path.stem().string().starts_with("own-treewalk-cri")) << path;
  }
}

std::vector<std::filesystem::path> KernelsThatIgcSpills() {
  std::vector<std::filesystem::path> paths;
  const std::string table = testing::Slurp(testing::SharedPath("corpus/igc.tsv"));
  for (const std::string_view row : Split(table, "\n")) {
    const std::vector<std::string_view> columns = Split(row, "\t");
    if (columns[1] == "spills") paths.push_back(testing::SharedPath(Concat("corpus/kernels/", columns[0], ".g4")));
  }
  return paths;
}

// A proof says that the transfer was not needed. Runs that go there and compare every read must agree.
absl::Status CompareAllReads(const visa::Kernel& input, const visa::Kernel& mutant, visa::InstId at) {
  std::vector<std::pair<visa::InstId, visa::InstId>> pairs;
  visa::BlockId goal;
  for (const visa::BlockId block : mutant.blocks.ids()) {
    for (const visa::InstId id : mutant.blocks[block].instructions) {
      if (!mutant.instructions[id].inserted()) pairs.emplace_back(mutant.instructions[id].origin, id);
      if (id == at) goal = block;
    }
  }
  return visa::CompareFocusedRuns(input, mutant, {goal, {}, pairs, true}, {});
}

TEST(CorpusVerdicts, CallADroppedSpillOrFillWrong) {
  REQUIRE_SHARED();
  constexpr int kSmallKernel = 2000;
  const char* drops = Drops();
  const int64_t mutants = drops != nullptr ? std::strtol(drops, nullptr, 10) : 2;
  Random random(mutants);
  std::array<int, 3> verdicts = {};
  for (const std::filesystem::path& path : KernelsThatIgcSpills()) {
    const visa::Kernel input = testing::Load(path);
    if (drops == nullptr && input.instructions.size() > kSmallKernel) continue;
    const visa::Kernel output = testing::Must(Allocator().Allocate(input, {})).kernel;
    std::vector<visa::InstId> transfers;
    for (const visa::InstId id : output.instructions.ids()) {
      const visa::Role role = output.instructions[id].role;
      if (role == visa::Role::kSpill || role == visa::Role::kFill) transfers.push_back(id);
    }
    for (int64_t left = mutants; left > 0 && !transfers.empty(); --left) {
      std::swap(transfers[random.Below(Count(transfers))], transfers.back());
      const visa::InstId dropped = transfers.back();
      transfers.pop_back();
      visa::Kernel mutant = output;
      visa::Edits edits;
      edits.Delete(dropped);
      edits.Apply(mutant);
      const CheckResult result = Judge(input, mutant, {});
      ++verdicts[static_cast<int>(result.verdict)];
      const std::string name = Concat(path.stem().string(), " without instruction ", dropped.index());
      if (result.verdict == Verdict::kNotProved) std::cout << name << ": " << result.reason << "\n";
      if (Check(input, mutant, {}).verdict != Verdict::kProved) continue;
      EXPECT_EQ(result.reason, "") << name;
      EXPECT_OK(CompareAllReads(input, mutant, dropped)) << name;
    }
  }
  const auto [not_needed, not_proved, wrong] = verdicts;
  std::cout << wrong << " wrong, " << not_proved << " not proved, " << not_needed << " not needed\n";
  EXPECT_GT(wrong, 0);
  EXPECT_GE(100 * wrong, 99 * (wrong + not_proved));
}

}  // namespace
}  // namespace spillway::regalloc
