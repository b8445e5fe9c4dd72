#include "tools/optimize/finalize.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "absl/strings/str_join.h"
#include "tools/cli/files.h"
#include "tools/igc/estimates.h"
#include "tools/optimize/scratch_order.h"
#include "tools/optimize/wrapper.h"
#include "tools/rewrite/reader.h"
#include "visa/lower/statement.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

// These name the module, ask for debug information, or say when to give up and how many GRFs to take.
constexpr auto kOptionsOfOneBuild = std::to_array<std::string_view>(
    {"-hashmovs", "-hashmovs1", "-abortOnSpill", "-abortonspill", "-TotalGRFNum", "-autoGRFSelection", "-maxGRFNum",
     "-minGRFNum", "-generateDebugInfo", "-setstartbp", "-addKernelID", "-kernelCostInfo", "-dumpKCI",
     "-dumpVISAJsonStats", "-shaderDumpRegexFilter"});

// The finalizer's options that decide the code, each with its arguments.
std::set<std::string> OptionsThatMatter(std::string_view visa) {
  std::vector<std::string> options;
  for (const std::string_view word : Split(rewrite::OptionsOf(visa), " ")) {
    if (word.starts_with('-') || options.empty()) options.emplace_back();
    Append(options.back(), options.back().empty() ? "" : " ", word);
  }
  std::erase_if(options, [](const std::string& option) {
    return std::ranges::count(kOptionsOfOneBuild, visa::Cursor(option).TakeWord()) != 0;
  });
  return {options.begin(), options.end()};
}

std::vector<std::string> SettingsFor(const ShippedKernel& kernel) {
  return {"IGC_DisableRecompilation=1",
          "IGC_ShaderDumpEnable=1",
          "IGC_DumpToCustomDir=.",
          R"(IGC_ShaderDumpRegexFilter=\.(asm|visaasm|isaasm)$)",
          Concat("IGC_TotalGRFNum=", kernel.metadata.grf_count),
          Concat("IGC_VISAOptions=", kEstimateOptions, " ", absl::StrJoin(OptionsThatMatter(kernel.visa), " "))};
}

// These decide the statement that sets cr0.
std::string FloatOptionsOf(const ShippedKernel& kernel) {
  std::string options;
  for (const std::string_view word : Split(kernel.options, " ")) {
    if (word.ends_with("-denorms-are-zero")) Append(options, word, " ");
  }
  return options;
}

absl::StatusOr<std::string> ReadDump(const ScratchFolder& folder, std::string_view extension) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path(), error)) {
    if (entry.path().extension() == extension) return ReadFile(entry.path().string());
  }
  return BadInput("the driver left no ", extension, " file for our text");
}

// The number after the last such words, or 0.
int64_t NumberAfter(std::string_view text, std::string_view words) {
  const size_t at = text.rfind(words);
  return at == std::string_view::npos ? 0 : visa::Cursor(text.substr(at + words.size())).TakeInteger().value_or(0);
}

// Whether the driver read our text as it read the shipped kernel's.
absl::Status CheckSetting(const ShippedKernel& kernel, std::string_view read, std::string_view float_mode) {
  const std::vector<std::string_view> wanted = Split(rewrite::OptionsOf(kernel.visa), " ");
  for (const std::string& option : OptionsThatMatter(read)) {
    if (std::ranges::count(wanted, visa::Cursor(option).TakeWord()) == 0)
      return BadInput("the driver finalizes inline vISA with ", option, ", unlike this kernel");
  }
  const std::vector<std::string_view> start =
      Split(read.substr(std::min(read.find("\n_main_0:"), read.size()), 400), "\n");
  if (start.size() < 2 || visa::CodeOf(start[1]) != float_mode)
    return BadInput("its floating-point mode is not the one that the driver gives inline vISA");
  return absl::OkStatus();
}

// Gives what the driver prints.
absl::StatusOr<std::string> BuildInWrapper(const ShippedKernel& kernel, std::string_view visa,
                                           const ScratchFolder& folder, const StockDriver& driver) {
  const std::string module = WrapInSpirv(visa, kernel.metadata.name, kernel.metadata.simd_width);
  const absl::Status written =
      folder.path().empty() ? absl::OkStatus() : WriteFile(folder.path() / "wrapper.spv", module);
  if (!written.ok()) return absl::UnavailableError(written.message());
  SPILLWAY_ASSIGN_OR_RETURN(ProcessResult run,
                            driver.Run({"compile", "-spirv_input", "-file", "wrapper.spv", "-device", kernel.device,
                                        "-options", FloatOptionsOf(kernel), "-output", "wrapper", "-output_no_suffix"},
                                       SettingsFor(kernel), folder));
  if (!run.succeeded) return BadInput("the driver cannot read its vISA back", LastWordsOf(run));
  return std::move(run.output);
}

}  // namespace

absl::StatusOr<std::string> Reprint(const ShippedKernel& kernel, std::string_view visa, const StockDriver& driver) {
  const ScratchFolder folder;
  SPILLWAY_RETURN_IF_ERROR(BuildInWrapper(kernel, visa, folder, driver).status());
  return ReadDump(folder, ".isaasm");
}

absl::StatusOr<Finalized> Finalize(const ShippedKernel& kernel, std::string_view visa, std::string_view float_mode,
                                   const StockDriver& driver) {
  const ScratchFolder folder;
  SPILLWAY_ASSIGN_OR_RETURN(const std::string output, BuildInWrapper(kernel, visa, folder, driver));
  Finalized finalized{.cycles = NumberAfter(output, "Total Cycles = ")};
  SPILLWAY_ASSIGN_OR_RETURN(finalized.listing, ReadDump(folder, ".asm"));
  if (NumberAfter(finalized.listing, "//.spill size ") != 0) return DoesNotFit("IGC spills in our allocation");
  SPILLWAY_RETURN_IF_ERROR(CheckScratchOrder(finalized.listing));
  if (finalized.cycles == 0) return BadInput("the driver gives no estimate for our vISA");
  if (NumberAfter(finalized.listing, "numGRF=") != kernel.metadata.grf_count)
    return BadInput("the driver does not finalize our vISA with ", kernel.metadata.grf_count, " GRFs");
  SPILLWAY_ASSIGN_OR_RETURN(const std::string read, ReadDump(folder, ".isaasm"));
  SPILLWAY_RETURN_IF_ERROR(CheckSetting(kernel, read, float_mode));
  SPILLWAY_ASSIGN_OR_RETURN(std::string bytes, ReadDump(folder, ".bin"));
  SPILLWAY_ASSIGN_OR_RETURN(finalized.binary, ReadElf(std::move(bytes)));
  return finalized;
}

}  // namespace spillway::tools
