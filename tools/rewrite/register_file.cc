#include "tools/rewrite/register_file.h"

#include <algorithm>

#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::rewrite {
namespace {

std::string NameOfAlias(int byte, int size, visa::Type type) { return Concat("AT", byte, "_", size, NameOf(type)); }

}  // namespace

std::string RegisterFile::Alias(int byte, int size, visa::Type type) {
  size = RoundUp(size, SizeOf(type));
  end_ = std::max(end_, byte + size);
  aliases_.emplace(byte, size, type);
  return NameOfAlias(byte, size, type);
}

std::string RegisterFile::Region(int byte, int size, visa::Type type) {
  const int within = byte % grf_bytes_;
  return Concat(Alias(byte - within, RoundUp(within + size, grf_bytes_), type), "(0,", within / SizeOf(type), ")");
}

std::string RegisterFile::Declarations() const {
  if (aliases_.empty()) return {};
  std::string text =
      Concat(".decl REGISTERS v_type=G type=ud num_elts=", RoundUp(end_, grf_bytes_) / 4, " align=GRF\n");
  for (const auto& [byte, size, type] : aliases_) {
    Append(text, ".decl ", NameOfAlias(byte, size, type), " v_type=G type=", NameOf(type),
           " num_elts=", size / SizeOf(type), " alias=<REGISTERS, ", byte, ">\n");
  }
  return text;
}

}  // namespace spillway::rewrite
