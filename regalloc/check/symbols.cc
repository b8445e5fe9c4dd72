#include "regalloc/check/symbols.h"

namespace spillway::regalloc::check {
namespace {

// Where in the slice's row the symbol begins.
int ShiftOf(const Extent& places, const Slice& slice, int skipped) {
  return places.offset - skipped - (slice.row - places.first_row) * places.row_bytes;
}

}  // namespace

ValueId Symbols::Intern(Symbol symbol) {
  const uint64_t key = uint64_t{static_cast<uint8_t>(symbol.doublings)} << 40 |
                       uint64_t{static_cast<uint8_t>(symbol.kind)} << 32 | symbol.number;
  const auto [entry, added] = ids_.try_emplace(key, rows_.value_count() + Count(symbols_));
  if (added) symbols_.push_back(symbol);
  return entry->second;
}

Holding Symbols::CallersContents(RoutineId subroutine, PlaceId place) {
  const auto number = static_cast<uint32_t>(subroutine.index() * rows_.register_count() + place.index());
  return {Intern({Symbol::Kind::kCallers, number}), place, 0, kWholeRow};
}

void Symbols::Put(Symbol symbol, const Extent& places, int skipped) {
  places.ForEachRow([&](const Slice& slice) {
    const int shift = ShiftOf(places, slice, skipped);
    facts_.Hold({Intern(symbol), PlaceId(slice.row), shift, Translate(slice.mask, places.bits, -shift, false)},
                TranslateLanes(slice.lanes, places.bits, -shift, false));
  });
}

bool Symbols::Holds(Symbol symbol, const Extent& places, int skipped) {
  const ValueId wanted = Intern(symbol);
  bool holds = true;
  places.ForEachRow([&](const Slice& slice) {
    const int shift = ShiftOf(places, slice, skipped);
    uint64_t missing = Translate(slice.mask, places.bits, -shift, false);
    facts_.ForEachSymbolAt(PlaceId(slice.row), slice.lanes, [&](const Holding& holding) {
      if (holding.value == wanted && holding.shift == shift) missing &= ~holding.mask;
    });
    holds &= missing == 0;
  });
  return holds;
}

std::optional<Symbol> Symbols::NumberIn(const Extent& element) {
  std::optional<Symbol> found;
  const int bytes = (element.footprint.end - element.footprint.begin) / (element.bits ? 8 : 1);
  element.ForEachRow([&](const Slice& slice) {
    facts_.ForEachSymbolAt(PlaceId(slice.row), slice.lanes, [&](const Holding& holding) {
      const Symbol symbol = symbols_[holding.value.index() - rows_.value_count()];
      const int first = ShiftOf(element, slice, 0) - holding.shift;  // the byte of the symbol
      if (first < 0 || (ShiftUp(LowBits(bytes), first) & ~holding.mask) != 0) return;
      if (symbol.kind == Symbol::Kind::kConstant && first + bytes <= 4) {
        found = Symbol{symbol.kind, static_cast<uint32_t>((symbol.number >> 8 * first) & LowBits(8 * bytes))};
      } else if (symbol.kind == Symbol::Kind::kThreadHeader) {
        if (bytes == 4 && first == Abi::kScratchPointerByte) found = Symbol{Symbol::Kind::kScratchPointer};
      } else if (symbol.kind < Symbol::Kind::kEntry && bytes == 4 && first == 0) {
        found = symbol;
      }
    });
  });
  return found;
}

Extent ElementOf(const Extent& operand, int channel, int bytes, Region region) {
  const int scale = operand.bits ? 8 : 1;
  Extent element = operand;
  element.offset += region.ElementOf(channel) * bytes;
  element.footprint = {.begin = scale * element.offset, .end = scale * (element.offset + bytes)};
  element.footprint.pitch = operand.footprint.pitch;
  element.footprint.first_channel = operand.footprint.first_channel + channel;
  return element;
}

}  // namespace spillway::regalloc::check
