#include "tools/igc/binary_loader.h"

#include <elf.h>

#include <algorithm>

#include "tools/igc/archive.h"
#include "tools/igc/attempts.h"
#include "tools/igc/disassembly.h"
#include "visa/support/status.h"
#include "visa/target/platforms.h"

namespace spillway::tools {
namespace {

bool HoldsFunctions(const ElfFile& file, const std::string& kernel) {
  return std::ranges::any_of(file.symbols, [&](const ElfSymbol& symbol) {
    return symbol.section == ".text." + kernel && ELF64_ST_TYPE(symbol.info) == STT_FUNC && symbol.name != kernel;
  });
}

absl::StatusOr<std::vector<Subject>> LoadZebin(const std::string& path, std::string bytes,
                                               const std::string& platform) {
  absl::StatusOr<Zebin> zebin = ReadZebin(std::move(bytes), path);
  if (const DumpName name = DumpName::Parse(path); !zebin.ok() && !name.program.empty()) return PointToNeighbour(name);
  SPILLWAY_RETURN_IF_ERROR(zebin.status());
  if (zebin->platform.empty()) zebin->platform = visa::TargetNamed(platform);
  if (zebin->platform.empty()) return BadInput(path, ": this zebin names no platform that we know: pass --platform");
  std::vector<Subject> subjects;
  for (const ZebinKernel& kernel : zebin->kernels) {
    if (visa::IsSymbolTable(kernel.metadata.name) && !HoldsFunctions(zebin->file, kernel.metadata.name)) continue;
    subjects.push_back({.name = kernel.metadata.name});
    SPILLWAY_ASSIGN_OR_RETURN(subjects.back().igc, Disassemble(*zebin, kernel, path));
  }
  return subjects;
}

}  // namespace

absl::StatusOr<std::vector<Subject>> LoadBinary(const std::string& path, std::string bytes,
                                                const std::string& platform) {
  if (!LooksLikeArchive(bytes)) return LoadZebin(path, std::move(bytes), platform);
  SPILLWAY_ASSIGN_OR_RETURN(std::vector<ArchiveMember> members, ReadArchive(bytes, path));
  std::vector<Subject> subjects;
  for (ArchiveMember& member : members) {
    // The others are padding, and the program as SPIR-V.
    if (!member.name.starts_with("64.") && !member.name.starts_with("32.") && !LooksLikeElf(member.bytes)) continue;
    SPILLWAY_ASSIGN_OR_RETURN(std::vector<Subject> kernels,
                              LoadZebin(Concat(path, "(", member.name, ")"), std::move(member.bytes), platform));
    for (Subject& subject : kernels) {
      subject.device = member.name;
      subject.name = Concat(member.name, "/", subject.name);
    }
    std::ranges::move(kernels, std::back_inserter(subjects));
  }
  if (subjects.empty()) return BadInput(path, ": this archive holds no zebin with a kernel");
  return subjects;
}

}  // namespace spillway::tools
