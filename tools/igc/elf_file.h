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
};

struct ElfRelocation {
  uint64_t offset = 0;
  uint32_t type = 0;
  std::string symbol;
  int64_t addend = 0;
};

struct ElfSection {
  std::string name;
  std::string bytes;  // zeros, for a section that takes no room in the file
  std::vector<ElfRelocation> relocations;
  uint32_t type = 0;
  uint64_t flags = 0;
  uint64_t alignment = 0;
};

// The tables of names, symbols and relocations are not among its sections.
struct ElfFile {
  std::vector<ElfSection> sections;
  std::vector<ElfSymbol> symbols;

  // Null if there is none.
  const ElfSection* Find(std::string_view name) const;
};

absl::StatusOr<ElfFile> ReadElf(std::string bytes);
absl::StatusOr<std::string> WriteElf(const ElfFile& file);

}  // namespace spillway::tools
