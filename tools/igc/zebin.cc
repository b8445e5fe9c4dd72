#include "tools/igc/zebin.h"

#include <gelf.h>

#include <cstring>
#include <map>
#include <memory>

#include "visa/support/status.h"
#include "visa/target/platforms.h"

namespace spillway::tools {
namespace {

using ElfSections = std::map<std::string, Elf_Data*>;

ElfSections SectionsOf(Elf* elf) {
  ElfSections sections;
  size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return sections;
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section != nullptr; section = elf_nextscn(elf, section)) {
    GElf_Shdr header;
    const char* name = gelf_getshdr(section, &header) == nullptr ? nullptr : elf_strptr(elf, names, header.sh_name);
    Elf_Data* data = elf_getdata(section, nullptr);
    if (name != nullptr && data != nullptr && data->d_buf != nullptr) sections.emplace(name, data);
  }
  return sections;
}

std::string BytesOf(const ElfSections& sections, const std::string& name) {
  const auto found = sections.find(name);
  return found == sections.end() ? ""
                                 : std::string(static_cast<const char*>(found->second->d_buf), found->second->d_size);
}

std::string PlatformInNotes(const ElfSections& sections) {
  constexpr uint32_t kProductFamilyNote = 1;
  const auto notes = sections.find(".note.intelgt.compat");
  if (notes == sections.end()) return {};
  GElf_Nhdr note;
  size_t name_at = 0;
  size_t value_at = 0;
  for (size_t at = 0; (at = gelf_getnote(notes->second, at, &note, &name_at, &value_at)) != 0;) {
    int32_t family = 0;
    if (note.n_type != kProductFamilyNote || note.n_descsz != sizeof(family)) continue;
    std::memcpy(&family, static_cast<const char*>(notes->second->d_buf) + value_at, sizeof(family));
    return std::string(visa::TargetOfProductFamily(family));
  }
  return {};
}

}  // namespace

bool LooksLikeElf(std::string_view bytes) { return bytes.starts_with(ELFMAG); }

absl::StatusOr<Zebin> ReadZebin(std::string bytes, std::string_view path) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_memory(bytes.data(), bytes.size()), elf_end);
  const ElfSections sections = elf ? SectionsOf(elf.get()) : ElfSections();
  if (sections.empty()) return BadInput(path, ": this ELF file has no sections: is it truncated?");
  if (!sections.contains(".ze_info")) {
    return BadInput(path, ": this ELF file is not a zebin. Give what `ocloc --format zebin` writes, the .spv file, ",
                    "or the folder that IGC_ShaderDumpEnable=1 fills");
  }
  const std::string yaml = BytesOf(sections, ".ze_info");
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<KernelMetadata> kernels,
                            ReadMetadata(yaml.substr(0, yaml.find('\0')), path));
  Zebin zebin{PlatformInNotes(sections)};
  for (const KernelMetadata& kernel : kernels)
    zebin.kernels.push_back({kernel, BytesOf(sections, ".text." + kernel.name)});
  return zebin;
}

}  // namespace spillway::tools
