#include "tools/rewrite/register_file.h"

#include <algorithm>

#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::rewrite {
namespace {

std::string NameOfAlias(std::string_view variable, int byte, int size, visa::Type type) {
  return Concat(variable == kRegisters ? "R" : variable, "_", byte, "_", size, NameOf(type));
}

}  // namespace

std::string RegisterFile::Alias(int byte, int size, visa::Type type, std::string_view variable) {
  size = RoundUp(size, SizeOf(type));
  if (variable == kRegisters) end_ = std::max(end_, byte + size);
  aliases_.emplace(variable, byte, size, type);
  return NameOfAlias(variable, byte, size, type);
}

std::string RegisterFile::Region(int byte, int size, visa::Type type, std::string_view variable) {
  // Where IGC emulates an addition of qwords, it drops the position of each operand within its alias.
  if (size == SizeOf(type)) return Concat(Alias(byte, size, type, variable), "(0,0)");
  constexpr int kRowsOfRegion = 256;  // vISA keeps a row in one byte
  const int start = byte - byte % (kRowsOfRegion * grf_bytes_);
  if (variable == kRegisters) end_ = std::max(end_, byte + size);
  int& extent = views_[{variable, start, type}];
  extent = std::max(extent, byte + size - start);
  return Concat(NameOfAlias(variable, start, 0, type), "(", (byte - start) / grf_bytes_, ",",
                byte % grf_bytes_ / SizeOf(type), ")");
}

std::string RegisterFile::Declarations() const {
  std::string text;
  if (end_ != 0)
    Append(text, ".decl ", kRegisters, " v_type=G type=ud num_elts=", RoundUp(end_, grf_bytes_) / 4, " align=GRF\n");
  const auto declare = [&](const std::string& name, std::string_view variable, int byte, int size, visa::Type type) {
    Append(text, ".decl ", name, " v_type=G type=", NameOf(type), " num_elts=", size / SizeOf(type), " alias=<",
           variable, ", ", byte, ">\n");
  };
  for (const auto& [view, size] : views_) {
    const auto& [variable, byte, type] = view;
    declare(NameOfAlias(variable, byte, 0, type), variable, byte, size, type);
  }
  for (const auto& [variable, byte, size, type] : aliases_)
    declare(NameOfAlias(variable, byte, size, type), variable, byte, size, type);
  return text;
}

}  // namespace spillway::rewrite
