// The values that inserted code computes for itself: addresses, headers, and what a function must hand back.
// Each symbol is a value, so the facts follow it through moves and scratch like any other.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "regalloc/check/facts.h"
#include "visa/ir/abi.h"

namespace spillway::regalloc::check {

struct Symbol {
  enum class Kind : uint8_t {
    kConstant,        // `number`
    kStack,           // a function's SP at entry, doubled `doublings` times, plus `number`
    kThreadHeader,    // the row that arrives in r0
    kScratchPointer,  // its dword 5
    kSurface,         // the bits of that dword that locate the scratch surface, plus `number`
    kDescriptor,      // the surface as an extended descriptor
    kEntry,           // what GRF `number` held when the function was entered
    kCallers,         // what a flag or address register held when a subroutine was called; `number` names both
    kChannels,        // a flag that has the bit of every channel that is on
  };

  Kind kind = Kind::kConstant;
  uint32_t number = 0;
  int doublings = 0;  // halvings if negative

  friend bool operator==(Symbol, Symbol) = default;
};

// The dwords of r0 that a message header must keep. The others hold an offset, or what the ABI parks there.
inline constexpr std::array kHeaderBytes = {4, 12, 16, Abi::kScratchPointerByte};

class Symbols {
 public:
  Symbols(const RowTable& rows, Facts& facts) : rows_(rows), facts_(facts) {}

  // The places hold the symbol, whose first byte is `skipped` bytes before theirs.
  void Put(Symbol symbol, const Extent& places, int skipped = 0);
  bool Holds(Symbol symbol, const Extent& places, int skipped = 0);
  // The number or address in a word or dword, if it is known.
  std::optional<Symbol> NumberIn(const Extent& element);
  bool OutlivesBlock(ValueId symbol) const {
    return symbols_[symbol.index() - rows_.value_count()].kind != Symbol::Kind::kChannels;
  }
  // The fact that is true of a flag or address register when the subroutine is called.
  Holding CallersContents(RoutineId subroutine, PlaceId place);
  bool IsCallersContents(ValueId symbol) const {
    return symbols_[symbol.index() - rows_.value_count()].kind == Symbol::Kind::kCallers;
  }

 private:
  ValueId Intern(Symbol symbol);

  const RowTable& rows_;
  Facts& facts_;
  std::vector<Symbol> symbols_;
  absl::flat_hash_map<uint64_t, ValueId> ids_;
};

// The element of an operand that one channel of its instruction uses.
Extent ElementOf(const Extent& operand, int channel, int bytes, Region region);

}  // namespace spillway::regalloc::check
