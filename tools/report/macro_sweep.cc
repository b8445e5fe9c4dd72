#include "tools/report/macro_sweep.h"

#include <algorithm>
#include <map>

#include "absl/strings/numbers.h"
#include "tools/report/advice.h"
#include "tools/report/table.h"
#include "tools/report/wording.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

constexpr size_t kMostTiles = 256;

std::vector<std::string> ValuesIn(std::string_view list) {
  std::vector<std::string> values(1);
  int depth = 0;
  bool is_quoted = false;
  for (const char c : list) {
    is_quoted ^= c == '\'' || c == '"';
    depth += (c == '(' || c == '{' || c == '[' ? 1 : 0) - (c == ')' || c == '}' || c == ']' ? 1 : 0);
    if (c == ',' && depth == 0 && !is_quoted) {
      values.emplace_back();
    } else {
      values.back() += c;
    }
  }
  return values;
}

bool Fits(const SweptMode& row) {
  return row.igc && row.igc->verdict == IgcVerdict::kFits && WorkGroupWarning(*row.igc->build).empty();
}

// The build of a mode that fits, at the widest width. Null if none does.
const SweptMode* FittingRow(const Sweep& sweep, int grf_count) {
  const SweptMode* best = nullptr;
  for (const SweptMode* row : RowsOf(sweep)) {
    if (row->grf_count == grf_count && Fits(*row) &&
        (best == nullptr || row->igc->kernel().simd_size > best->igc->kernel().simd_size))
      best = row;
  }
  return best;
}

}  // namespace

absl::StatusOr<std::vector<Tile>> TilesOf(const std::vector<std::string>& defines) {
  std::vector<Tile> tiles(1);
  for (const std::string& define : defines) {
    const size_t start = std::min(define.find('='), define.size() - 1) + 1;
    const std::vector<std::string> values = ValuesIn(std::string_view(define).substr(start));
    if (tiles.size() * values.size() > kMostTiles)
      return BadInput("the macros have more than ", kMostTiles, " combinations");
    std::vector<Tile> more;
    for (const Tile& tile : tiles) {
      for (const std::string& value : values) {
        Tile& next = more.emplace_back(tile);
        next.defines.push_back(define.substr(0, start) + value);
        if (values.size() == 1) continue;
        Append(next.swept, next.swept.empty() ? "" : " ", "-D ", next.defines.back());
        if (double number = 0; absl::SimpleAtod(value, &number) && number > 0) next.size *= number;
      }
    }
    tiles = std::move(more);
  }
  return tiles;
}

void MarkLargest(std::span<SweptTile> tiles) {
  for (const SweptMode& mode : tiles[0].sweep.modes) {
    SweptTile* best = nullptr;
    std::pair<double, int64_t> best_rank;
    for (SweptTile& each : tiles) {
      const SweptMode* const row = FittingRow(each.sweep, mode.grf_count);
      if (row == nullptr) continue;
      const std::pair rank(each.tile->size, -row->igc->build->cycles / row->igc->kernel().simd_size);
      if (best == nullptr || rank > best_rank) std::tie(best, best_rank) = std::pair(&each, rank);
    }
    if (best != nullptr) best->largest_in.push_back(mode.grf_count);
  }
}

std::string TilesText(std::span<const SweptTile> tiles) {
  TextTable table = IgcTable();
  for (const SweptTile& each : tiles) AddIgcRows(each.sweep, each.tile->swept, table);
  const Subject& first = *tiles[0].subject;
  std::string text = Concat(KernelText(first.name), ": ", first.kernel.target->name(), ".", DriverText(first), "\n",
                            table.Render(), WidthsNote(first, tiles[0].sweep));
  for (const SweptMode& mode : tiles[0].sweep.modes) {
    const auto best = std::ranges::find_if(
        tiles, [&](const SweptTile& each) { return std::ranges::count(each.largest_in, mode.grf_count) != 0; });
    const SweptMode* const row = best == tiles.end() ? nullptr : FittingRow(best->sweep, mode.grf_count);
    Append(text, "With ", mode.grf_count, " GRFs, ",
           row == nullptr ? "no tile that was built does without spills and private memory"
                          : Concat("the largest tile that does not spill is ", best->tile->swept, ", at SIMD",
                                   row->igc->kernel().simd_size),
           ".\n");
  }
  return text;
}

}  // namespace spillway::tools
