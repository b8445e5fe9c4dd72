// A zebin: the ELF file that Intel's drivers load, with the code and the metadata of each kernel.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/igc/metadata.h"

namespace spillway::tools {

struct ZebinKernel {
  KernelMetadata metadata;
  std::string code;
};

struct Zebin {
  std::string platform;  // empty if it names none that we know
  std::vector<ZebinKernel> kernels;
};

bool LooksLikeElf(std::string_view bytes);

absl::StatusOr<Zebin> ReadZebin(std::string bytes, std::string_view path);

}  // namespace spillway::tools
