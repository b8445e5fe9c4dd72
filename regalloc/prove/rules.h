// What an answer must keep to whatever its values are. Each check relies on those above it.
#pragma once

#include "absl/status/status.h"
#include "regalloc/prove/layout.h"

namespace spillway::regalloc::prove {

// Every index names something, every place exists, and the edits are in order.
absl::Status CheckForm(const Layout& layout, const host::Answer& answer);
// The constraints on homes, on operands and on the operands of repeats.
absl::Status CheckPlaces(const Layout& layout, const host::Answer& answer);
// Each edit is one that the machine and the host can make.
absl::Status CheckEdits(const Layout& layout, const host::Answer& answer);

// Whether the instruction is a copy with both sides in one place.
bool IsIdleCopy(const Layout& layout, const host::Answer& answer, int instruction);
// The operand whose registers a masked spill stores, or kNone.
int WriteSpilledBy(const Layout& layout, const host::Answer& answer, const host::Edit& spill);
// The error as a fault of that edit, at the instruction that the edit comes before.
absl::Status BlameEdit(const Layout& layout, const host::Answer& answer, int index, const absl::Status& error);

absl::Status CheckOrder(const visa::Target& target, const host::Problem& problem, std::span<const int> order);

}  // namespace spillway::regalloc::prove
