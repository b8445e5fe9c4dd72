// The vISA text of the corpus, against the dumps that IGC made from it.
#include <cstdlib>

#include "regalloc/driver/verify.h"
#include "tests/support/fixtures.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/lower/visa_reader.h"
#include "visa/support/strings.h"
#include "visa/text/printer.h"
#include "visa/text/reader.h"

namespace spillway::visa {
namespace {

using testing::Must;

struct CorpusEntry {
  Kernel dump;
  Kernel lowered;
};

// Calls `visit` for each row of igc.tsv whose name and group `wanted` accepts.
template <typename Wanted, typename Visit>
void ForEachEntry(Wanted wanted, Visit visit) {
  const std::string table = testing::Slurp(testing::SharedPath("corpus/igc.tsv"));
  const std::vector<std::string_view> rows = Split(table, "\n");
  for (const std::string_view row : std::span(rows).subspan(1)) {
    const std::vector<std::string_view> cells = Split(row, "\t");
    if (!wanted(cells[0], cells[1])) continue;
    const std::filesystem::path text = testing::UnpackedCorpus("visaasm") / cells[cells.size() - 2];
    CorpusEntry entry{testing::Load(testing::SharedPath(Concat("corpus/kernels/", cells[0], ".g4")))};
    entry.lowered = Must(ReadVisa(
        testing::Slurp(text), {.path = text.string(), .target = entry.dump.target, .grf_count = entry.dump.grf_count}));
    visit(entry);
  }
}

TEST(VisaCorpusTest, PeakPressureAgreesWithIgcsOwnLowering) {
  REQUIRE_SHARED();
  regalloc::Allocator allocator;
  int kernels = 0;
  int close = 0;
  ForEachEntry([](std::string_view, std::string_view group) { return group != "calls"; },
               [&](const CorpusEntry& entry) {
                 const int theirs = Must(allocator.EstimatePressure(entry.dump));
                 ++kernels;
                 close += std::abs(Must(allocator.EstimatePressure(entry.lowered)) - theirs) <= 0.15 * theirs ? 1 : 0;
               });
  EXPECT_GT(close, 0.8 * kernels);
}

TEST(VisaCorpusTest, OurOwnKernelsAllocateAndVerify) {
  REQUIRE_SHARED();
  regalloc::Allocator allocator;
  int kernels = 0;
  ForEachEntry(
      [](std::string_view name, std::string_view) { return name.starts_with("own-") && !Contains(name, "-xe"); },
      [&](const CorpusEntry& entry) {
        ++kernels;
        EXPECT_OK(regalloc::Verify(entry.lowered, Must(allocator.Allocate(entry.lowered, {})), {}))
            << entry.lowered.path;
      });
  EXPECT_GT(kernels, 0);
}

TEST(VisaCorpusTest, LowersTheCorpusToKernelsThatPrintAndReadBack) {
  REQUIRE_SHARED();
  const auto files = testing::FilesIn(testing::UnpackedCorpus("visaasm"), ".visaasm");
  ASSERT_FALSE(files.empty());
  for (const std::filesystem::path& file : files) {
    const absl::StatusOr<Kernel> kernel = ReadVisa(testing::Slurp(file), {.path = file.string()});
    EXPECT_OK(kernel);
    if (!kernel.ok()) continue;
    EXPECT_EQ(kernel->grf_bytes(), Contains(file.filename().string(), "-pvc-") ? 64 : 32) << file;
    EXPECT_OK(BuildFlowGraph(*kernel));
    EXPECT_OK(ReadKernel(PrintKernel(*kernel), {.path = file.string()}));
  }
}

}  // namespace
}  // namespace spillway::visa
