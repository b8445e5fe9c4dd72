#include "spill/g4/scratch.h"

#include <algorithm>

#include "visa/ir/message.h"
#include "visa/support/status.h"

namespace spillway::g4 {

using visa::Message;

absl::Status ScratchAccess::Check() const {
  if (forced && !target->Has(*forced)) return BadInput(target->name(), " has no ", NameOf(*forced), " spill message");
  if (needs_lsc && FormFor(base) != Message::kLsc)
    return BadInput("the kernel's options or attributes allow only the lsc spill message");
  if (frame_relative && FormFor(base) == Message::kHword) {
    return BadInput("hword messages have a fixed offset, so they cannot reach the stack frame that stack calls need");
  }
  constexpr int kMostRows = 128;
  if (!sizes.empty() && (std::ranges::min(sizes) != 1 || std::ranges::max(sizes) > kMostRows))
    return BadInput("spill sizes must be from 1 to ", kMostRows, " GRFs, and include 1");
  return absl::OkStatus();
}

std::optional<int> ScratchAccess::BytesWithoutHeader() const {
  if (NeedsHeader(base + Bytes{1})) return 0;
  return NeedsHeader({visa::kHwordReachBytes + 1}) ? std::optional(visa::kHwordReachBytes - base.count) : std::nullopt;
}

int ScratchAccess::BytesWithMaskedStores() const {
  // The addresses of a scattered store are added as signed words.
  constexpr int kScatterReachBytes = 32 * 1024;
  const bool hword = !NeedsHeader(base + Bytes{1}) && target->intel().hword_write_obeys_mask;
  return std::max(0, (scatters() ? kScatterReachBytes : hword ? visa::kHwordReachBytes : 0) - base.count);
}

int ScratchAccess::LargestSizeUpTo(int rows) const {
  while (!sizes.empty() && std::ranges::count(sizes, rows) == 0) --rows;
  return rows;
}

Message ScratchAccess::FormFor(Bytes end) const {
  if (forced || needs_lsc) return forced.value_or(Message::kLsc);
  for (const Message form : target->intel().messages) {
    if (form != Message::kHword || (!frame_relative && end.count <= visa::kHwordReachBytes)) return form;
  }
  return Message::kHword;
}

}  // namespace spillway::g4
