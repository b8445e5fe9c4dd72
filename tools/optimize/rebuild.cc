#include "tools/optimize/rebuild.h"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "tools/cli/files.h"
#include "tools/igc/estimates.h"
#include "tools/optimize/stand_in.h"
#include "tools/optimize/ze_info.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

// As `ocloc -device` takes it, such as 20.1.0.
std::string IpVersionText(uint32_t version) {
  constexpr int kArchitectureShift = 22;
  constexpr int kReleaseShift = 14;
  constexpr uint32_t kRevisionMask = 0x3f;
  return Concat(version >> kArchitectureShift, ".", (version >> kReleaseShift) & UINT8_MAX, ".",
                version & kRevisionMask);
}

// As `ocloc -spec_const` takes them.
absl::StatusOr<std::string> SpecialisationConstants(const ElfFile& file) {
  const std::string_view ids = file.BytesOf(".misc.specConstantsIds");
  const std::string_view values = file.BytesOf(".misc.specConstantsValues");
  const size_t count = ids.size() / sizeof(uint32_t);
  if (ids.size() != count * sizeof(uint32_t) || values.size() != count * sizeof(uint64_t))
    return BadInput("the binary's specialisation constants cannot be read");
  std::string text;
  for (size_t i = 0; i < count; ++i) {
    uint32_t id = 0;
    uint64_t value = 0;
    std::memcpy(&id, &ids[i * sizeof(id)], sizeof(id));
    std::memcpy(&value, &values[i * sizeof(value)], sizeof(value));
    Append(text, id, ": ", value, "\n");
  }
  return text;
}

// The driver's run, and what it leaves in its folder.
class Rebuilding {
 public:
  Rebuilding(const Zebin& zebin, std::string device) : zebin_(zebin), device_(std::move(device)) {}

  absl::Status Build(const StockDriver& driver, bool stateful) {
    std::vector<std::string> arguments = {"compile", "-spirv_input", "-file", "module.spv", "-device", device_};
    arguments.insert(arguments.end(), {"-options", options(), "--format", "zebin", "-output", "rebuilt"});
    arguments.insert(arguments.end(), {"-output_no_suffix", zebin_.file.header.is_64_bit ? "-64" : "-32"});
    if (stateful) arguments.emplace_back("-force_stos_opt");
    SPILLWAY_ASSIGN_OR_RETURN(const std::string constants, SpecialisationConstants(zebin_.file));
    if (!constants.empty()) arguments.insert(arguments.end(), {"-spec_const", "constants"});
    SPILLWAY_RETURN_IF_ERROR(Put("constants", constants));
    SPILLWAY_RETURN_IF_ERROR(Put("module.spv", zebin_.file.BytesOf(".spv")));
    const absl::StatusOr<ProcessResult> ended =
        driver.Run(std::move(arguments),
                   {"IGC_ShaderDumpEnable=1", "IGC_DumpToCustomDir=.", Concat("IGC_VISAOptions=", kEstimateOptions),
                    R"(IGC_ShaderDumpRegexFilter=\.(asm|dat|visaasm|isaasm)$)"},
                   folder_);
    // An older finalizer aborts at these options.
    if (Contains(ToStd(ended.status().message()), ": unrecognized option"))
      return BadInput("this driver is too old: it gives no estimate of cycles");
    SPILLWAY_ASSIGN_OR_RETURN(const ProcessResult run, ended);
    if (LacksDevice(run))
      return absl::UnimplementedError(Concat("this ocloc is too old to know the device, ", device_));
    if (!run.succeeded && Contains(run.output, "Build failed"))
      return BadInput("this driver cannot build the binary's SPIR-V", LastWordsOf(run));
    if (!run.succeeded) return absl::UnavailableError(Concat("ocloc failed", LastWordsOf(run)));
    SPILLWAY_RETURN_IF_ERROR(CompareBinaries());
    SPILLWAY_ASSIGN_OR_RETURN(attempts_, FindEstimates(folder_.path().string(), run.output));
    return absl::OkStatus();
  }

  absl::StatusOr<ShippedKernel> Shipped(const ZebinKernel& kernel) const {
    const std::string& name = kernel.metadata.name;
    const ZeInfoKernel* stated = FindKernelInfo(stated_, name);
    const ZeInfoKernel* rebuilt = FindKernelInfo(rebuilt_, name);
    if (stated == nullptr || rebuilt == nullptr || stated->contents != rebuilt->contents)
      return BadInput("this driver does not reproduce its metadata");
    const std::vector<FinishedAttempt> attempts =
        attempts_.contains(name) ? attempts_.at(name) : std::vector<FinishedAttempt>();
    const auto shipped = std::ranges::find_if(attempts, [&](const FinishedAttempt& each) {
      const std::string code = ReadFile(each.listing.WithEnding(".dat")).value_or("");
      return !code.empty() && kernel.code.starts_with(code) &&
             kernel.code.find_first_not_of('\0', code.size()) == std::string::npos;
    });
    if (shipped == attempts.end()) return BadInput("the driver's dumps do not have its code");
    if (shipped->cycles == 0) return BadInput("this driver gives no estimate of its cycles");
    ShippedKernel result{kernel.metadata, device_, zebin_.platform, options()};
    result.cycles = shipped->cycles;
    result.visa = ReadFile(shipped->listing.WithEnding(".visaasm")).value_or("");
    result.scoped_visa = ReadFile(shipped->listing.WithEnding(".inline.visaasm")).value_or("");
    result.listing = ReadFile(shipped->listing.WithEnding(".asm")).value_or("");
    if (result.visa.empty()) return BadInput("the driver's dumps do not have its vISA");
    for (const FinishedAttempt& attempt : attempts) {
      std::string other = ReadFile(attempt.listing.WithEnding(".visaasm")).value_or("");
      if (result.scoped_visa.empty() && MayStandIn(other, result.visa)) result.other_visa = std::move(other);
    }
    return result;
  }

 private:
  std::string options() const { return SectionText(zebin_.file, ".misc.buildOptions"); }

  absl::Status Put(std::string_view name, std::string_view bytes) const {
    if (folder_.path().empty()) return absl::OkStatus();  // running the driver reports it
    const absl::Status status = WriteFile(folder_.path() / name, bytes);
    return status.ok() ? status : absl::UnavailableError(status.message());
  }

  absl::Status CompareBinaries() {
    const std::filesystem::path path = folder_.path() / "rebuilt.bin";
    const absl::StatusOr<ElfFile> file =
        ReadElf(ReadFile(IsFile(path) ? path : folder_.path() / "rebuilt").value_or(""));
    if (!file.ok()) return absl::UnavailableError("ocloc wrote no binary that can be read");
    for (const ElfSection& section : zebin_.file.sections) {
      if (!section.name.starts_with(".text") && !section.name.starts_with(".data")) continue;
      const ElfSection* again = file->Find(section.name);
      if (again == nullptr || again->bytes != section.bytes || again->relocations != section.relocations) {
        return absl::FailedPreconditionError(
            "this driver does not reproduce the binary: another version or other settings built it, or it is "
            "optimised already");
      }
    }
    SPILLWAY_ASSIGN_OR_RETURN(stated_, ReadZeInfo(SectionText(zebin_.file, ".ze_info")));
    SPILLWAY_ASSIGN_OR_RETURN(rebuilt_, ReadZeInfo(SectionText(*file, ".ze_info")));
    return absl::OkStatus();
  }

  const Zebin& zebin_;
  std::string device_;
  ScratchFolder folder_;
  std::vector<ZeInfoKernel> stated_;
  std::vector<ZeInfoKernel> rebuilt_;
  std::map<std::string, std::vector<FinishedAttempt>> attempts_;
};

absl::StatusOr<ShippedKernels> RebuildOnce(const Zebin& zebin, const StockDriver& driver, uint32_t ip_version,
                                           bool stateful) {
  Rebuilding rebuilding(zebin, IpVersionText(ip_version));
  SPILLWAY_RETURN_IF_ERROR(rebuilding.Build(driver, stateful));
  ShippedKernels kernels;
  for (const ZebinKernel& kernel : zebin.kernels) kernels.emplace(kernel.metadata.name, rebuilding.Shipped(kernel));
  return kernels;
}

}  // namespace

absl::StatusOr<ShippedKernels> RebuildZebin(const Zebin& zebin, const StockDriver& driver) {
  const std::optional<uint32_t> ip_version = NumberInNotes(zebin.file, ZebinNote::kIpVersion);
  if (!ip_version) return BadInput("the binary does not name its device, so its driver is too old");
  if (zebin.platform.empty())
    return absl::UnimplementedError(Concat("Spillway does not know the device, ", IpVersionText(*ip_version)));
  if (zebin.file.BytesOf(".spv").empty()) return BadInput("the binary does not embed its SPIR-V");
  absl::StatusOr<ShippedKernels> kernels = RebuildOnce(zebin, driver, *ip_version, /*stateful=*/false);
  // Unlike ocloc, the runtime may assume that no buffer has over 4 GB. The options do not record that.
  if (absl::IsFailedPrecondition(kernels.status()) && !Contains(zebin.file.BytesOf(".ze_info"), "has_4gb_buffers"))
    return RebuildOnce(zebin, driver, *ip_version, /*stateful=*/true);
  return kernels;
}

}  // namespace spillway::tools
