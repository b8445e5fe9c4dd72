#include "tools/emulate/kernel.h"

#include <algorithm>
#include <chrono>
#include <cstring>

#include "tools/cli/files.h"
#include "tools/emulate/code/reader.h"
#include "tools/emulate/machine/memory.h"
#include "tools/opencl/process.h"
#include "visa/support/status.h"
#include "visa/target/builtin.h"

namespace spillway::tools::emulate {
namespace {

constexpr auto kDataSections =
    std::to_array<std::string_view>({".data.const", ".data.const.string", ".data.global", ".bss.const", ".bss.global"});

enum RelocationType : uint32_t {
  kAddress = 1,
  kAddressLow = 2,
  kAddressHigh = 3,
  kPerThreadOffset = 4,
  kAddress16 = 7
};

absl::StatusOr<uint64_t> ValueOf(const ElfFile& file, const ElfRelocation& relocation, const Interface& interface) {
  const std::string& name = relocation.symbol;
  if (relocation.type == kPerThreadOffset || name == "__INTEL_PER_THREAD_OFF") return interface.IndirectBytes().count;
  // The size of the implicit arguments, which only stack calls need.
  if (name == "__INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0") return 0;
  const auto symbol = std::ranges::find(file.symbols, name, &ElfSymbol::name);
  const auto* const section =
      symbol == file.symbols.end() ? kDataSections.end() : std::ranges::find(kDataSections, symbol->section);
  if (section == kDataSections.end())
    return absl::UnimplementedError(Concat("the emulator has no address for the symbol ", name));
  return BaseOf(kFirstDataRegion + static_cast<int>(section - kDataSections.begin())) + symbol->value +
         relocation.addend;
}

absl::StatusOr<std::string> Relocated(const ElfFile& file, const ElfSection& section, const Interface& interface) {
  std::string bytes = section.bytes;
  for (const ElfRelocation& relocation : section.relocations) {
    SPILLWAY_ASSIGN_OR_RETURN(uint64_t value, ValueOf(file, relocation, interface));
    const uint32_t type = relocation.type;
    if (type < kAddress || (type > kPerThreadOffset && type != kAddress16))
      return absl::UnimplementedError(Concat("the emulator does not know relocations of type ", type));
    const size_t size = type == kAddress ? 8 : type == kAddress16 ? 2 : 4;
    if (relocation.offset > bytes.size() || size > bytes.size() - relocation.offset)
      return BadInput("a relocation lies outside ", section.name);
    if (type == kAddressHigh) value >>= 32;
    std::memcpy(&bytes[relocation.offset], &value, size);
  }
  return bytes;
}

absl::StatusOr<std::string> ListingOf(std::string_view code, const visa::Target& target, const std::string& iga64) {
  const ScratchFolder folder;
  if (folder.path().empty()) return absl::UnavailableError("cannot make a temporary folder");
  SPILLWAY_RETURN_IF_ERROR(WriteFile(folder.path() / "code", code));
  // iga64 has one name for all of Xe3P.
  const std::string platform = target.intel().assembler_platform;
  const absl::StatusOr<ProcessResult> run =
      RunProcess({iga64, "-d", "-p=" + platform, "-Xprint-pc", "-Xprint-hex-floats", "code", "-o", "text"}, {},
                 folder.path(), std::chrono::seconds(60));
  if (absl::IsCancelled(run.status())) return run.status();
  if (!run.ok()) return absl::UnavailableError(Concat("cannot run ", iga64, ": ", run.status().message()));
  if (run->timed_out || run->crashed)
    return absl::UnavailableError(Concat(iga64, run->timed_out ? " did not finish" : " crashed"));
  if (!run->succeeded)
    return BadInput(iga64, " cannot disassemble the code for ", target.name(), ", so it may be too old");
  return ReadFile(folder.path() / "text");
}

}  // namespace

absl::StatusOr<Kernel> LoadKernel(const ElfFile& file, std::string_view name, std::string_view target_name,
                                  const std::string& iga64) {
  SPILLWAY_ASSIGN_OR_RETURN(const auto target, visa::BuiltinTarget(target_name));
  if (!target->runs_kernels()) return BadInput(target_name, " is not an Intel GPU");
  const ElfSection* const metadata = file.Find(".ze_info");
  const ElfSection* const text = file.Find(Concat(".text.", name));
  if (metadata == nullptr || text == nullptr) return BadInput("the binary has no kernel ", name);
  Kernel kernel;
  SPILLWAY_ASSIGN_OR_RETURN(kernel.interface, ReadInterface(metadata->bytes, name));
  const int grf_count = kernel.interface.grf_count;
  if (!target->ModeOf(grf_count)) return BadInput(target->name(), " has no mode with ", grf_count, " GRFs");
  for (const std::string_view section_name : kDataSections) {
    std::string& bytes = kernel.data.emplace_back();
    if (const ElfSection* const section = file.Find(section_name)) {
      SPILLWAY_ASSIGN_OR_RETURN(bytes, Relocated(file, *section, kernel.interface));
    }
  }
  SPILLWAY_ASSIGN_OR_RETURN(const std::string code, Relocated(file, *text, kernel.interface));
  SPILLWAY_ASSIGN_OR_RETURN(const std::string listing, ListingOf(code, *target, iga64));
  SPILLWAY_ASSIGN_OR_RETURN(kernel.program, ReadProgram(listing, target, grf_count));
  return kernel;
}

}  // namespace spillway::tools::emulate
