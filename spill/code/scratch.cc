#include "spill/code/scratch.h"

#include "visa/ir/message.h"
#include "visa/support/status.h"

namespace spillway::spill {

using visa::Message;

absl::Status ScratchAccess::Check() const {
  if (forced && !target->Has(*forced)) return BadInput(target->name(), " has no ", NameOf(*forced), " spill message");
  if (frame_relative && FormFor(base) == Message::kHword) {
    return BadInput("hword messages have a fixed offset, so they cannot reach the stack frame that stack calls need");
  }
  return absl::OkStatus();
}

Message ScratchAccess::FormFor(Bytes end) const {
  if (forced) return *forced;
  for (const Message form : target->intel().messages) {
    if (form != Message::kHword || (!frame_relative && end.count <= visa::kHwordReachBytes)) return form;
  }
  return Message::kHword;
}

}  // namespace spillway::spill
