#include "tools/listing/header.h"

#include <algorithm>
#include <array>
#include <utility>

#include "visa/support/bit_set.h"
#include "visa/support/source_text.h"
#include "visa/support/status.h"

namespace spillway::visa {
namespace {

constexpr auto kHeaderFigures = std::to_array<std::pair<std::string_view, int ListingHeader::*>>({
    {".instCount", &ListingHeader::instructions},
    {".spill size", &ListingHeader::spill_bytes},
    {".private memory size", &ListingHeader::private_bytes},
    {".spill flag store", &ListingHeader::flag_stores},
    {".spill flag load", &ListingHeader::flag_loads},
});

// Calls `visit` with what follows the slashes on each line of the header, until it returns false.
template <typename Visit>
void VisitHeader(LineReader& lines, Visit visit) {
  while (lines.Next()) {
    Cursor text(Trim(lines.line()));
    if (text.done()) continue;
    if (!text.Take("//") || text.rest().starts_with(".declare") || !visit(text)) return;
  }
}

// Gives the cause of a failure, or nothing.
std::string_view ReadHeaderLine(Cursor text, ListingHeader& header) {
  if (text.Take(".kernel ")) {
    header.kernel = Trim(text.rest());
  } else if (text.Take(".platform")) {
    header.platform = text.TakeWord();
  } else if (text.Take(".full_options")) {
    header.finalizer_options = WithoutQuotes(Trim(text.rest()));
  } else if (text.Take(".git-hash")) {
    header.git_hash = text.TakeWord();
  } else if (text.Take(".thread_config")) {
    text.SkipBlanks();
    header.grf_count = text.Take("numGRF=") ? text.TakeInteger(1, RegisterSet::kSize).value_or(0) : 0;
    if (header.grf_count == 0) return "expected numGRF=N, with at most 512 GRFs";
  }
  for (const auto& [key, figure] : kHeaderFigures) {
    if (!text.Take(key)) continue;
    header.*figure = ParseNumber(text.rest(), 0, INT32_MAX).value_or(-1);
    if (header.*figure < 0) return "expected a whole number";
  }
  return {};
}

}  // namespace

int GrfCountOfCode(std::string_view kernel, int stated) {
  constexpr int kGrfsOfFunctions = 128;
  return IsSymbolTable(kernel) ? std::max(stated, kGrfsOfFunctions) : stated;
}

bool LooksLikeListing(std::string_view bytes) {
  std::string storage;
  const absl::StatusOr<std::string_view> text = DecodeText(bytes, {}, storage);
  if (!text.ok()) return false;
  bool found = false;
  LineReader lines(*text, {});
  VisitHeader(lines, [&](Cursor line) {
    found = line.Take(".instCount") || line.Take(".options_string") || line.Take(".RA type");
    return !found;
  });
  return found;
}

absl::StatusOr<ListingHeader> ReadListingHeader(std::string_view bytes, std::string_view path) {
  std::string storage;
  SPILLWAY_ASSIGN_OR_RETURN(const std::string_view text, DecodeText(bytes, path, storage));
  ListingHeader header;
  std::string_view cause;
  LineReader lines(text, path);
  VisitHeader(lines, [&](Cursor line) {
    cause = ReadHeaderLine(line, header);
    return cause.empty();
  });
  if (!cause.empty()) return lines.Error(lines.line(), cause);
  if (header.platform.empty()) return BadInput(path, ": a listing starts with //.kernel and //.platform lines");
  return header;
}

}  // namespace spillway::visa
