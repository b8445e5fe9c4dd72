// The source lines that a zebin's DWARF section `.debug_line` gives the code of a kernel.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/igc/elf_file.h"

namespace spillway::tools {

// It holds from its byte of the code until the next.
struct LineEntry {
  uint64_t byte = 0;
  std::string file;
  int line = 0;
};

// In the order of the code. Empty if there is no such table of DWARF 2 to 4, or if it is damaged.
std::vector<LineEntry> ReadLineTable(const ElfFile& file, const std::string& kernel);

}  // namespace spillway::tools
