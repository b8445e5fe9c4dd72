#include "tools/igc/elf_file.h"

#include <gelf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "visa/support/id.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

using ElfHandle = std::unique_ptr<Elf, decltype(&elf_end)>;

constexpr uint32_t kGtpinInfoSection = 0xff000012;  // its sh_info is a symbol's index
constexpr uint64_t kMostStoredZeros = uint64_t{64} << 20;

void StartLibelf() { [[maybe_unused]] static const unsigned kVersion = elf_version(EV_CURRENT); }

template <typename... Parts>
absl::Status DamagedElf(const Parts&... parts) {
  return BadInput("this ELF file is damaged: ", parts...);
}

class ElfReader {
 public:
  ElfReader(Elf* elf, std::string_view bytes) : elf_(elf), bytes_(bytes) {}

  absl::StatusOr<ElfFile> Read() && {
    SPILLWAY_RETURN_IF_ERROR(ReadHeaders());
    for (const Entry& entry : entries_) {
      if (entry.header.sh_type == SHT_SYMTAB) SPILLWAY_RETURN_IF_ERROR(ReadSymbols(entry));
    }
    for (Entry& entry : entries_) {
      if (!IsTable(entry)) SPILLWAY_RETURN_IF_ERROR(ReadSection(entry));
    }
    for (const Entry& entry : entries_) {
      if (entry.header.sh_type == SHT_REL || entry.header.sh_type == SHT_RELA)
        SPILLWAY_RETURN_IF_ERROR(ReadRelocations(entry));
    }
    return std::move(file_);
  }

 private:
  struct Entry {
    Elf_Scn* section = nullptr;
    GElf_Shdr header = {};
    std::string name;
    int position = -1;  // among the file's sections
  };

  static bool IsTable(const Entry& entry) {
    const uint32_t type = entry.header.sh_type;
    return type == SHT_NULL || type == SHT_SYMTAB || type == SHT_STRTAB || type == SHT_REL || type == SHT_RELA;
  }

  absl::Status ReadHeaders() {
    GElf_Ehdr header;
    size_t count = 0;
    size_t names = 0;
    if (elf_ == nullptr || gelf_getehdr(elf_, &header) == nullptr || elf_getshdrnum(elf_, &count) != 0 || count < 2 ||
        elf_getshdrstrndx(elf_, &names) != 0)
      return BadInput("this ELF file has no sections: is it truncated?");
    if (header.e_ident[EI_DATA] != ELFDATA2LSB) return DamagedElf("it is not little-endian");
    file_.header = {header.e_ident[EI_CLASS] == ELFCLASS64,
                    header.e_ident[EI_OSABI],
                    header.e_ident[EI_ABIVERSION],
                    header.e_type,
                    header.e_machine,
                    header.e_version,
                    header.e_flags,
                    header.e_entry,
                    header.e_phnum != 0};
    entries_.resize(count);
    uint64_t stored = 0;
    for (size_t index = 1; index < count; ++index) {
      Entry& entry = entries_[index];
      entry.section = elf_getscn(elf_, index);
      const GElf_Shdr* read = gelf_getshdr(entry.section, &entry.header);
      const char* name = read == nullptr ? nullptr : elf_strptr(elf_, names, read->sh_name);
      if (name == nullptr) return DamagedElf("section ", index, " has no name");
      entry.name = name;
      if (read->sh_type == SHT_NOBITS) continue;
      if (read->sh_offset > bytes_.size() || read->sh_size > bytes_.size() - read->sh_offset)
        return DamagedElf("section ", index, " lies past its end");
      stored += read->sh_size;
    }
    return stored <= bytes_.size() ? absl::OkStatus() : DamagedElf("its sections overlap");
  }

  absl::StatusOr<int> EntriesIn(const Entry& table, Elf_Type type) const {
    const size_t size = gelf_fsize(elf_, type, 1, EV_CURRENT);
    if (table.header.sh_size % size != 0) return DamagedElf("the table ", table.name, " is cut short");
    return static_cast<int>(table.header.sh_size / size);
  }

  absl::Status ReadSymbols(const Entry& table) {
    if (std::exchange(has_symbols_, true)) return DamagedElf("it has two tables of symbols");
    SPILLWAY_ASSIGN_OR_RETURN(const int count, EntriesIn(table, ELF_T_SYM));
    Elf_Data* data = elf_getdata(table.section, nullptr);
    for (int index = 1; index < count; ++index) {
      GElf_Sym raw;
      const char* name =
          gelf_getsym(data, index, &raw) == nullptr ? nullptr : elf_strptr(elf_, table.header.sh_link, raw.st_name);
      if (name == nullptr) return DamagedElf("symbol ", index, " has no name");
      ElfSymbol symbol{name, "", raw.st_value, raw.st_size, raw.st_info, raw.st_other};
      if (raw.st_shndx >= SHN_LORESERVE) {
        symbol.reserved_index = raw.st_shndx;
      } else if (raw.st_shndx != SHN_UNDEF) {
        if (raw.st_shndx >= entries_.size() || IsTable(entries_[raw.st_shndx]))
          return DamagedElf("symbol ", index, " is in no section");
        symbol.section = entries_[raw.st_shndx].name;
      }
      file_.symbols.push_back(std::move(symbol));
    }
    return absl::OkStatus();
  }

  absl::Status ReadSection(Entry& entry) {
    const GElf_Shdr& header = entry.header;
    if (!section_names_.insert(entry.name).second) return DamagedElf("two sections are named '", entry.name, "'");
    ElfSection section{.name = entry.name,
                       .type = header.sh_type,
                       .flags = header.sh_flags,
                       .alignment = header.sh_addralign,
                       .address = header.sh_addr,
                       .entry_size = header.sh_entsize,
                       .info = header.sh_info};
    if (header.sh_type == SHT_NOBITS) {
      section.bytes.resize(std::min(header.sh_size, zeros_left_));
      section.further_zeros = header.sh_size - section.bytes.size();
      zeros_left_ -= section.bytes.size();
    } else {
      section.bytes = bytes_.substr(header.sh_offset, header.sh_size);
    }
    if (header.sh_link >= entries_.size()) return DamagedElf(entry.name, " is linked to no section");
    section.link = entries_[header.sh_link].name;
    if (header.sh_type == kGtpinInfoSection && header.sh_info != 0 && header.sh_info <= file_.symbols.size())
      section.info_symbol = file_.symbols[std::exchange(section.info, 0) - 1].name;
    entry.position = Count(file_.sections);
    file_.sections.push_back(std::move(section));
    return absl::OkStatus();
  }

  absl::Status ReadRelocations(const Entry& table) {
    const bool has_addends = table.header.sh_type == SHT_RELA;
    SPILLWAY_ASSIGN_OR_RETURN(const int count, EntriesIn(table, has_addends ? ELF_T_RELA : ELF_T_REL));
    if (table.header.sh_info >= entries_.size() || entries_[table.header.sh_info].position < 0)
      return DamagedElf(table.name, " is for no section");
    ElfSection& target = file_.sections[entries_[table.header.sh_info].position];
    Elf_Data* data = elf_getdata(table.section, nullptr);
    for (int index = 0; index < count; ++index) {
      GElf_Rela raw = {};
      GElf_Rel plain = {};
      if (has_addends ? gelf_getrela(data, index, &raw) == nullptr : gelf_getrel(data, index, &plain) == nullptr)
        return DamagedElf(table.name, " cannot be read");
      if (!has_addends) raw = {plain.r_offset, plain.r_info, 0};
      const size_t number = GELF_R_SYM(raw.r_info);
      if (number > file_.symbols.size() || raw.r_offset >= target.bytes.size() + target.further_zeros)
        return DamagedElf("entry ", index, " of ", table.name, " points to nothing");
      const ElfSymbol symbol = number == 0 ? ElfSymbol() : file_.symbols[number - 1];
      target.relocations.push_back({raw.r_offset, static_cast<uint32_t>(GELF_R_TYPE(raw.r_info)), symbol.name,
                                    raw.r_addend, symbol.section, has_addends});
    }
    return absl::OkStatus();
  }

  Elf* elf_;
  std::string_view bytes_;
  std::vector<Entry> entries_;
  std::set<std::string> section_names_;
  uint64_t zeros_left_ = kMostStoredZeros;
  bool has_symbols_ = false;
  ElfFile file_;
};

// The sections come first, then the symbols, the relocations and the names.
class ElfWriter {
 public:
  ElfWriter(Elf* elf, const ElfFile& file) : elf_(elf), file_(file) {
    for (const ElfSection& section : file.sections) indices_.emplace(section.name, indices_.size() + 1);
    indices_.emplace(".symtab", indices_.size() + 1);
    for (const ElfSymbol& symbol : file.symbols) symbols_.push_back(&symbol);
    const auto is_local = [](const ElfSymbol* symbol) { return GELF_ST_BIND(symbol->info) == STB_LOCAL; };
    local_symbols_ = std::stable_partition(symbols_.begin(), symbols_.end(), is_local) - symbols_.begin();
    for (size_t i = 0; i < symbols_.size(); ++i) namesakes_[symbols_[i]->name].push_back(i + 1);
  }

  absl::Status Write() {
    if (indices_.size() != file_.sections.size() + 1) return BadInput("two sections have one name");
    if (gelf_newehdr(elf_, file_.header.is_64_bit ? ELFCLASS64 : ELFCLASS32) == nullptr) return LibelfError();
    end_ = SizeOf(ELF_T_EHDR);
    for (const ElfSection& section : file_.sections) SPILLWAY_RETURN_IF_ERROR(AddSection(section));
    SPILLWAY_ASSIGN_OR_RETURN(Elf_Scn* const symbols, AddSymbols());
    for (const ElfSection& section : file_.sections) {
      SPILLWAY_RETURN_IF_ERROR(AddRelocations(section, false));
      SPILLWAY_RETURN_IF_ERROR(AddRelocations(section, true));
    }
    const uint32_t name = Intern(".strtab");
    SPILLWAY_ASSIGN_OR_RETURN(Elf_Scn* const names, Add({.sh_name = name, .sh_type = SHT_STRTAB}, names_, ELF_T_BYTE));
    GElf_Shdr header;
    gelf_getshdr(symbols, &header);
    header.sh_link = static_cast<uint32_t>(elf_ndxscn(names));
    gelf_update_shdr(symbols, &header);
    return Finish(elf_ndxscn(names));
  }

 private:
  static absl::Status LibelfError() { return BadInput("libelf cannot write the file: ", elf_errmsg(-1)); }
  size_t SizeOf(Elf_Type type) const { return gelf_fsize(elf_, type, 1, EV_CURRENT); }

  uint32_t Intern(const std::string& name) {
    if (name.empty()) return 0;
    const auto offset = static_cast<uint32_t>(names_.size());
    names_.append(name).push_back('\0');
    return offset;
  }

  // The runtime reads tables in place, so everything is aligned.
  uint64_t AlignedEnd(uint64_t alignment) const {
    alignment = std::clamp<uint64_t>(alignment, sizeof(uint64_t), 4096);
    return (end_ + alignment - 1) / alignment * alignment;
  }

  absl::StatusOr<Elf_Scn*> Add(GElf_Shdr header, std::string bytes, Elf_Type type) {
    Elf_Scn* section = elf_newscn(elf_);
    Elf_Data* data = section == nullptr ? nullptr : elf_newdata(section);
    if (data == nullptr) return LibelfError();
    std::string& kept = buffers_.emplace_back(std::move(bytes));
    *data = {.d_buf = kept.data(), .d_type = type, .d_version = EV_CURRENT, .d_size = kept.size(), .d_align = 1};
    header.sh_offset = AlignedEnd(header.sh_addralign);
    if (header.sh_type != SHT_NOBITS) header.sh_size = kept.size();
    end_ = header.sh_offset + kept.size();
    if (gelf_update_shdr(section, &header) == 0) return LibelfError();
    return section;
  }

  absl::StatusOr<size_t> SectionIndex(const std::string& name) const {
    if (name.empty()) return SHN_UNDEF;
    const auto found = indices_.find(name);
    if (found == indices_.end()) return BadInput("there is no section ", name);
    return found->second;
  }

  absl::StatusOr<size_t> SymbolIndex(const std::string& name, const std::string& section) const {
    if (name.empty() && section.empty()) return STN_UNDEF;
    const auto namesakes = namesakes_.find(name);
    if (namesakes == namesakes_.end()) return BadInput("there is no symbol ", name);
    std::vector<size_t> found = namesakes->second;
    if (std::ranges::any_of(found, [&](size_t index) { return symbols_[index - 1]->section == section; }))
      std::erase_if(found, [&](size_t index) { return symbols_[index - 1]->section != section; });
    if (std::ranges::any_of(found, [&](size_t index) { return *symbols_[index - 1] != *symbols_[found[0] - 1]; }))
      return BadInput("several symbols are named '", name, "'");
    return found[0];
  }

  absl::Status AddSection(const ElfSection& section) {
    SPILLWAY_ASSIGN_OR_RETURN(const size_t link, SectionIndex(section.link));
    SPILLWAY_ASSIGN_OR_RETURN(const size_t symbol, SymbolIndex(section.info_symbol, ""));
    return Add({.sh_name = Intern(section.name),
                .sh_type = section.type,
                .sh_flags = section.flags,
                .sh_addr = section.address,
                .sh_size = section.bytes.size() + section.further_zeros,
                .sh_link = static_cast<uint32_t>(link),
                .sh_info = symbol != STN_UNDEF ? static_cast<uint32_t>(symbol) : section.info,
                .sh_addralign = section.alignment,
                .sh_entsize = section.entry_size},
               section.type == SHT_NOBITS ? "" : section.bytes, ELF_T_BYTE)
        .status();
  }

  absl::StatusOr<Elf_Scn*> AddSymbols() {
    const GElf_Shdr header = {.sh_name = Intern(".symtab"),
                              .sh_type = SHT_SYMTAB,
                              .sh_info = static_cast<uint32_t>(local_symbols_ + 1),
                              .sh_entsize = SizeOf(ELF_T_SYM)};
    SPILLWAY_ASSIGN_OR_RETURN(Elf_Scn* const table,
                              Add(header, std::string((symbols_.size() + 1) * header.sh_entsize, '\0'), ELF_T_SYM));
    int index = 0;
    for (const ElfSymbol* symbol : symbols_) {
      SPILLWAY_ASSIGN_OR_RETURN(const size_t section, SectionIndex(symbol->section));
      GElf_Sym raw = {
          Intern(symbol->name), symbol->info,
          symbol->other,        section != SHN_UNDEF ? static_cast<uint16_t>(section) : symbol->reserved_index,
          symbol->value,        symbol->size};
      if (gelf_update_sym(elf_getdata(table, nullptr), ++index, &raw) == 0) return LibelfError();
    }
    return table;
  }

  absl::Status AddRelocations(const ElfSection& target, bool has_addends) {
    std::vector<ElfRelocation> relocations = target.relocations;
    std::erase_if(relocations,
                  [&](const ElfRelocation& each) { return (each.explicit_addend || each.addend != 0) != has_addends; });
    if (relocations.empty()) return absl::OkStatus();
    const Elf_Type type = has_addends ? ELF_T_RELA : ELF_T_REL;
    const GElf_Shdr header = {.sh_name = Intern(Concat(has_addends ? ".rela" : ".rel", target.name)),
                              .sh_type = static_cast<uint32_t>(has_addends ? SHT_RELA : SHT_REL),
                              .sh_link = static_cast<uint32_t>(indices_.at(".symtab")),
                              .sh_info = static_cast<uint32_t>(indices_.at(target.name)),
                              .sh_entsize = SizeOf(type)};
    SPILLWAY_ASSIGN_OR_RETURN(Elf_Scn* const table,
                              Add(header, std::string(relocations.size() * header.sh_entsize, '\0'), type));
    Elf_Data* data = elf_getdata(table, nullptr);
    for (int index = 0; index < Count(relocations); ++index) {
      const ElfRelocation& each = relocations[index];
      SPILLWAY_ASSIGN_OR_RETURN(const size_t symbol, SymbolIndex(each.symbol, each.symbol_section));
      GElf_Rela raw = {each.offset, GELF_R_INFO(symbol, each.type), each.addend};
      GElf_Rel plain = {raw.r_offset, raw.r_info};
      if ((has_addends ? gelf_update_rela(data, index, &raw) : gelf_update_rel(data, index, &plain)) == 0)
        return LibelfError();
    }
    return absl::OkStatus();
  }

  absl::Status Finish(size_t names) {
    if (names >= SHN_LORESERVE) return BadInput("the file has too many sections");
    const ElfHeader& wanted = file_.header;
    GElf_Ehdr header;
    gelf_getehdr(elf_, &header);
    header.e_ident[EI_DATA] = ELFDATA2LSB;
    header.e_ident[EI_OSABI] = wanted.os_abi;
    header.e_ident[EI_ABIVERSION] = wanted.abi_version;
    header.e_type = wanted.type;
    header.e_machine = wanted.machine;
    header.e_version = wanted.version;
    header.e_flags = wanted.flags;
    header.e_entry = wanted.entry;
    header.e_shoff = AlignedEnd(0);
    header.e_shstrndx = static_cast<uint16_t>(names);
    elf_flagelf(elf_, ELF_C_SET, ELF_F_LAYOUT);
    return gelf_update_ehdr(elf_, &header) == 0 || elf_update(elf_, ELF_C_WRITE) < 0 ? LibelfError() : absl::OkStatus();
  }

  Elf* elf_;
  const ElfFile& file_;
  std::map<std::string, size_t> indices_;
  std::vector<const ElfSymbol*> symbols_;  // the local ones first
  size_t local_symbols_ = 0;
  std::map<std::string, std::vector<size_t>> namesakes_;
  std::string names_ = std::string(1, '\0');
  std::deque<std::string> buffers_;
  uint64_t end_ = 0;
};

}  // namespace

const ElfSection* ElfFile::Find(std::string_view name) const {
  const auto found = std::ranges::find(sections, name, &ElfSection::name);
  return found == sections.end() ? nullptr : &*found;
}

ElfSection* ElfFile::Find(std::string_view name) {
  const auto found = std::ranges::find(sections, name, &ElfSection::name);
  return found == sections.end() ? nullptr : &*found;
}

const ElfSymbol* ElfFile::SymbolOf(const ElfRelocation& relocation) const {
  const ElfSymbol* first = nullptr;
  for (const ElfSymbol& symbol : symbols) {
    if (symbol.name != relocation.symbol) continue;
    if (symbol.section == relocation.symbol_section) return &symbol;
    if (first == nullptr) first = &symbol;
  }
  return first;
}

std::string_view ElfFile::BytesOf(std::string_view name) const {
  const ElfSection* section = Find(name);
  return section == nullptr ? std::string_view() : section->bytes;
}

absl::StatusOr<ElfFile> ReadElf(std::string bytes) {
  StartLibelf();
  const ElfHandle elf(elf_memory(bytes.data(), bytes.size()), elf_end);
  return ElfReader(elf.get(), bytes).Read();
}

absl::StatusOr<std::string> WriteElf(const ElfFile& file) {
  if (file.header.has_segments) return BadInput("an ELF file with segments cannot be written");
  StartLibelf();
  const int descriptor = memfd_create("elf", MFD_CLOEXEC);
  if (descriptor < 0) return BadInput("cannot make a file in memory");
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  const ElfHandle elf(elf_begin(descriptor, ELF_C_WRITE, nullptr), elf_end);
  SPILLWAY_RETURN_IF_ERROR(ElfWriter(elf.get(), file).Write());
  std::string bytes(std::max<off_t>(lseek(descriptor, 0, SEEK_END), 0), '\0');
  if (pread(descriptor, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) return BadInput("cannot read it back");
  return bytes;
}

}  // namespace spillway::tools
