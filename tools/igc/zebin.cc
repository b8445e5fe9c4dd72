#include "tools/igc/zebin.h"

#include <elf.h>

#include <cstring>

#include "visa/support/status.h"
#include "visa/target/platforms.h"

namespace spillway::tools {

bool LooksLikeElf(std::string_view bytes) { return bytes.starts_with(ELFMAG); }

std::optional<uint32_t> NumberInNotes(const ElfFile& file, ZebinNote type) {
  const auto padded = [](uint64_t size) { return (size + 3) / 4 * 4; };
  std::string_view notes = file.BytesOf(".note.intelgt.compat");
  for (Elf32_Nhdr note; notes.size() >= sizeof(note);) {
    std::memcpy(&note, notes.data(), sizeof(note));
    const uint64_t value_at = sizeof(note) + padded(note.n_namesz);
    if (value_at + padded(note.n_descsz) > notes.size()) break;
    if (uint32_t value = 0; note.n_type == static_cast<uint32_t>(type) && note.n_descsz == sizeof(value)) {
      std::memcpy(&value, &notes[value_at], sizeof(value));
      return value;
    }
    notes.remove_prefix(value_at + padded(note.n_descsz));
  }
  return std::nullopt;
}

std::string SectionText(const ElfFile& file, std::string_view section) {
  const std::string_view bytes = file.BytesOf(section);
  return std::string(bytes.substr(0, bytes.find('\0')));
}

absl::StatusOr<Zebin> ReadZebin(std::string bytes, std::string_view path) {
  absl::StatusOr<ElfFile> file = ReadElf(std::move(bytes));
  if (!file.ok()) return BadInput(path, ": ", file.status().message());
  if (file->Find(".ze_info") == nullptr) {
    return BadInput(path, ": this ELF file is not a zebin. Give what `ocloc --format zebin` writes, the .spv file, ",
                    "or the folder that IGC_ShaderDumpEnable=1 fills");
  }
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<KernelMetadata> kernels,
                            ReadMetadata(SectionText(*file, ".ze_info"), path));
  const uint32_t family = NumberInNotes(*file, ZebinNote::kProductFamily).value_or(0);
  Zebin zebin{std::string(visa::TargetOfProductFamily(static_cast<int>(family)))};
  // Only the IP version tells the early Ponte Vecchio from the one that shipped, and ESIMD binaries have no family.
  const uint32_t ip_version = NumberInNotes(*file, ZebinNote::kIpVersion).value_or(0);
  if (const std::string_view target = visa::TargetOfIpVersion(ip_version); !target.empty()) zebin.platform = target;
  for (const KernelMetadata& kernel : kernels)
    zebin.kernels.push_back({kernel, std::string(file->BytesOf(".text." + kernel.name))});
  zebin.file = *std::move(file);
  return zebin;
}

}  // namespace spillway::tools
