// Real binaries, with made-up candidates and verdicts.
#include "tools/optimize/optimizer.h"

#include "absl/strings/str_replace.h"
#include "tests/support/driver.h"
#include "tools/igc/zebin.h"
#include "tools/optimize/splice.h"
#include "tools/optimize/stock_driver.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

std::string BuiltPair(const std::string& build_options) {
  std::vector<std::string> notes;
  return testing::Must(StockDriver(std::chrono::seconds(600))
                           .Compile(testing::SourcePath("tests/kernels/optimize/pair.cl"),
                                    {.platform = "bmg", .build_options = build_options}, notes));
}

// Other code for the same arguments.
Candidate SmallerHot(const std::string& build_options) {
  return {.visa = "new vISA",
          .binary = testing::Must(ReadElf(BuiltPair("-DN=20 " + build_options))),
          .cycles = 1000,
          .spill_bytes = 192,
          .scratch_bytes = 192};
}

// Gives the verdicts in turn.
OptimizeOptions MockedOptions(const std::vector<Candidate>& candidates, std::vector<absl::Status> verdicts) {
  OptimizeOptions options;
  options.kernels = {"hot"};
  options.find_candidates = [=](const ShippedKernel&, const SearchOptions&) { return candidates; };
  options.compare_kernels = [verdicts = std::move(verdicts), next = 0](auto&&...) mutable {
    const absl::Status& verdict = verdicts.at(next++);
    return verdict.ok() ? absl::StatusOr<Comparison>(Comparison{.runs = 1}) : verdict;
  };
  return options;
}

KernelOutcome LastOutcome(const OptimizeReport& report, std::string_view name) {
  const auto found = std::ranges::find(report.kernels.rbegin(), report.kernels.rend(), name, &KernelOutcome::name);
  return found == report.kernels.rend() ? KernelOutcome() : *found;
}

std::vector<uint64_t> PlacesIn(const ElfFile& file, const std::string& section) {
  std::vector<uint64_t> places;
  for (const ElfRelocation& relocation : file.Find(section)->relocations) places.push_back(relocation.offset);
  for (const ElfSymbol& symbol : file.symbols) {
    if (symbol.section == section) places.insert(places.end(), {symbol.value, symbol.size});
  }
  return places;
}

TEST(Optimizer, ChangesOnlyTheKernelThatItReplaces) {
  REQUIRE_TODAYS_DRIVER();
  const std::string bytes = BuiltPair("-DN=12 -DTABLE -g");
  const Candidate candidate = SmallerHot("-DTABLE");
  OptimizeOptions options = MockedOptions({candidate}, {absl::OkStatus()});
  options.search.fewest_registers = true;
  OptimizeReport report;
  const Zebin before = testing::Must(ReadZebin(bytes, ""));
  const Zebin after = testing::Must(ReadZebin(testing::Must(OptimizeBinary(bytes, "in", "", options, report)), ""));
  ASSERT_EQ(LastOutcome(report, "hot").reason, "");
  EXPECT_TRUE(after.file.BytesOf(".text.hot") == candidate.binary.BytesOf(".text.hot"));
  EXPECT_EQ(PlacesIn(after.file, ".text.hot"), PlacesIn(candidate.binary, ".text.hot"));
  EXPECT_EQ(PlacesIn(after.file, ".text.cold"), PlacesIn(before.file, ".text.cold"));
  for (const ZebinKernel& each : after.kernels)
    EXPECT_EQ(each.metadata.spill_bytes, each.metadata.name == "hot" ? 192 : 0);
  for (const ElfSection& section : before.file.sections) {
    const ElfSection* kept = after.file.Find(section.name);
    EXPECT_EQ(kept == nullptr, section.name.starts_with(".debug_")) << section.name;
    if (kept == nullptr) continue;
    EXPECT_EQ(*kept != section, section.name == ".text.hot" || section.name == ".ze_info") << section.name;
  }
  EXPECT_THAT(report.notes, ::testing::ElementsAre(::testing::HasSubstr(".debug_line")));
  ASSERT_EQ(report.kernels.size(), 2);
  EXPECT_EQ(LastOutcome(report, "hot").cycles_after, 1000);
  EXPECT_GT(LastOutcome(report, "hot").cycles_before, LastOutcome(report, "cold").cycles_before);
  EXPECT_EQ(LastOutcome(report, "cold").reason, "--kernel does not name it");
}

TEST(Optimizer, KeepsOnlyACandidateThatPassesItsChecks) {
  REQUIRE_TODAYS_DRIVER();
  const std::string bytes = BuiltPair("");
  std::vector<Candidate> candidates(4, SmallerHot(""));
  candidates[1].cycles = 1001;
  const absl::Status differs = WrongResult("they differ");
  const absl::Status unreached = absl::FailedPreconditionError("too little ran");
  OptimizeReport report;
  EXPECT_NE(testing::Must(OptimizeBinary(bytes, "in", "", MockedOptions(candidates, {unreached, {}}), report)), bytes);
  EXPECT_EQ(LastOutcome(report, "hot").cycles_after, 1001);
  EXPECT_THAT(LastOutcome(report, "hot").rejected, ::testing::ElementsAre("too little ran"));
  const OptimizeOptions all_fail = MockedOptions(candidates, {unreached, differs, {}});
  EXPECT_EQ(testing::Must(OptimizeBinary(bytes, "in", "", all_fail, report)), bytes);
  EXPECT_EQ(LastOutcome(report, "hot").reason, "they differ");
  EXPECT_EQ(LastOutcome(report, "hot").cycles_after, LastOutcome(report, "hot").cycles_before);
  const OptimizeOptions broken = MockedOptions(candidates, {absl::UnavailableError("iga64 hangs")});
  EXPECT_EQ(OptimizeBinary(bytes, "in", "", broken, report).status(), absl::UnavailableError("in: iga64 hangs"));
}

TEST(Optimizer, GoesBackToTheAttemptThatShippedIfTheOtherDiffers) {
  REQUIRE_TODAYS_DRIVER();
  std::vector<Candidate> candidates(3, SmallerHot(""));
  candidates[0].origin.other_attempt = candidates[1].origin.other_attempt = true;
  candidates[2].cycles = 1002;
  OptimizeReport report;
  EXPECT_OK(
      OptimizeBinary(BuiltPair(""), "in", "", MockedOptions(candidates, {WrongResult("no"), {}}), report).status());
  EXPECT_EQ(LastOutcome(report, "hot").cycles_after, 1002);
}

TEST(Optimizer, TakesTheEstimateOfTheAttemptThatShipped) {
  REQUIRE_TODAYS_DRIVER();
  std::vector<std::string> notes;
  const std::string bytes = testing::Must(StockDriver(std::chrono::seconds(600))
                                              .Compile(testing::SourcePath("tests/kernels/common/flash_prefill.cl"),
                                                       {.platform = "tgllp", .build_options = "-cl-std=CL2.0"}, notes));
  ShippedKernel shipped;
  OptimizeOptions options;
  options.find_candidates = [&](const ShippedKernel& kernel, const SearchOptions&) {
    shipped = kernel;
    return BadInput("no gain");
  };
  OptimizeReport report;
  EXPECT_EQ(testing::Must(OptimizeBinary(bytes, "in", "", options, report)), bytes);
  EXPECT_EQ(report.kernels.at(0).reason, "no gain");
  EXPECT_EQ(Concat(shipped.device, " ", shipped.target), "12.0.0 TGLLP");
  EXPECT_THAT(shipped.visa, ::testing::HasSubstr(Concat("SimdSize=", shipped.metadata.simd_width)));
  EXPECT_THAT(shipped.listing, ::testing::HasSubstr(Concat(".spill size ", shipped.metadata.spill_bytes, "\n")));
  EXPECT_GT(shipped.cycles, 1000);
}

TEST(Splice, RefusesCodeThatTheLoaderWouldTreatOtherwise) {
  REQUIRE_TODAYS_DRIVER();
  const ElfFile file = testing::Must(ReadElf(BuiltPair("-DN=8 -DTABLE")));
  const auto splice = [&](const auto& change) {
    Candidate candidate{.binary = file};
    change(candidate.binary);
    ElfFile result = file;
    const absl::Status status = SpliceKernel({.metadata = {"hot"}, .target = "XE2"}, candidate, result);
    EXPECT_TRUE(status.ok() || result == file);
    return status.ok() ? SectionText(result, ".ze_info") : testing::ErrorOf(status);
  };
  const auto restate = [](ElfFile& binary, const char* replacement) {
    absl::StrReplaceAll({{"offset_to_skip_per_thread_data_load: ", replacement}}, &binary.Find(".ze_info")->bytes);
  };
  using ::testing::HasSubstr;
  EXPECT_THAT(splice([](ElfFile& binary) { binary.Find(".text.hot")->relocations.clear(); }),
              HasSubstr("lacks the relocation"));
  EXPECT_THAT(splice([](ElfFile& binary) { binary.Find(".text.hot")->relocations[0].symbol.clear(); }),
              HasSubstr("does not name its relocations"));
  EXPECT_THAT(splice([](ElfFile& binary) {
                binary.Find(".text.hot")->relocations.push_back({0, 2, "other"});
              }),
              HasSubstr("only the new code has a relocation of other"));
  EXPECT_THAT(splice([](ElfFile& binary) {
                std::erase_if(binary.symbols, [](const ElfSymbol& symbol) { return symbol.name == "_entry"; });
              }),
              HasSubstr("lacks the symbol"));
  EXPECT_THAT(splice([&](ElfFile& binary) { restate(binary, "offset_to_skip_per_thread_data_load: 64 #"); }),
              HasSubstr("offset_to_skip_per_thread_data_load: 64\n"));
  EXPECT_THAT(splice([&](ElfFile& binary) { restate(binary, "offset_to_skip_set_ffid_gp: "); }),
              HasSubstr("only the new code's prologue"));
  EXPECT_THAT(splice([&](ElfFile& binary) {
                restate(binary, "unknown: ");
                ++binary.Find(".text.hot")->bytes[0];
              }),
              HasSubstr("another prologue"));
}

}  // namespace
}  // namespace spillway::tools
