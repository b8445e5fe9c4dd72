// An ELF file as plain data, which can be edited and written again.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace spillway::tools {

struct ElfSymbol {
  std::string name;
  std::string section;  // empty if the loader supplies the symbol
  uint64_t value = 0;
  uint64_t size = 0;
  uint8_t info = 0;
  uint8_t other = 0;
  uint16_t reserved_index = 0;  // such as SHN_ABS, in place of a section

  bool operator==(const ElfSymbol&) const = default;
};

struct ElfRelocation {
  uint64_t offset = 0;
  uint32_t type = 0;
  std::string symbol;
  int64_t addend = 0;
  std::string symbol_section;    // tells symbols of one name apart; empty for the first of them
  bool explicit_addend = false;  // it is written to a RELA table even if the addend is 0

  bool operator==(const ElfRelocation&) const = default;
};

struct ElfSection {
  std::string name;
  std::string bytes;  // zeros, for a section that takes no room in the file
  std::vector<ElfRelocation> relocations;
  uint32_t type = 0;
  uint64_t flags = 0;
  uint64_t alignment = 0;
  uint64_t address = 0;
  uint64_t entry_size = 0;
  uint64_t further_zeros = 0;  // `bytes` holds only the first 64 MB of a section that takes no room
  std::string link;            // the section that sh_link names
  uint32_t info = 0;
  std::string info_symbol;  // in place of `info`, where that is a symbol's index

  bool operator==(const ElfSection&) const = default;
};

// The defaults are those of a zebin.
struct ElfHeader {
  bool is_64_bit = true;
  uint8_t os_abi = 0;
  uint8_t abi_version = 1;
  uint16_t type = 1;
  uint16_t machine = 205;
  uint32_t version = 1;
  uint32_t flags = 0;
  uint64_t entry = 0;
  bool has_segments = false;  // they are not read, so such a file cannot be written

  bool operator==(const ElfHeader&) const = default;
};

// The tables of names, symbols and relocations are not among its sections.
struct ElfFile {
  std::vector<ElfSection> sections;
  std::vector<ElfSymbol> symbols;
  ElfHeader header;

  // Null if there is none.
  const ElfSection* Find(std::string_view name) const;
  ElfSection* Find(std::string_view name);
  // The symbol that a relocation names, or null.
  const ElfSymbol* SymbolOf(const ElfRelocation& relocation) const;
  // Empty if there is no such section.
  std::string_view BytesOf(std::string_view name) const;

  bool operator==(const ElfFile&) const = default;
};

// Refuses a file that is cut short, or whose tables point to what it does not have.
absl::StatusOr<ElfFile> ReadElf(std::string bytes);
// Sections and symbols share one table of names, as Intel's runtime expects.
absl::StatusOr<std::string> WriteElf(const ElfFile& file);

}  // namespace spillway::tools
