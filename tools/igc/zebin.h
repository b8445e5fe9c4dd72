// A zebin: the ELF file that Intel's drivers load, with the code and the metadata of each kernel.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/igc/elf_file.h"
#include "tools/igc/metadata.h"

namespace spillway::tools {

struct ZebinKernel {
  KernelMetadata metadata;
  std::string code;
};

struct Zebin {
  std::string platform;  // empty if it names none that we know
  std::vector<ZebinKernel> kernels;
  ElfFile file;
};

enum class ZebinNote : uint8_t { kProductFamily = 1, kIpVersion = 6 };

bool LooksLikeElf(std::string_view bytes);

std::optional<uint32_t> NumberInNotes(const ElfFile& file, ZebinNote type);

// A section's bytes up to the first zero.
std::string SectionText(const ElfFile& file, std::string_view section);

absl::StatusOr<Zebin> ReadZebin(std::string bytes, std::string_view path);

}  // namespace spillway::tools
