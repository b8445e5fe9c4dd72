// How a kernel reaches scratch memory: which message serves which offset, and what that message needs.
#pragma once

#include <optional>

#include "absl/status/status.h"
#include "visa/ir/kernel.h"
#include "visa/support/units.h"

namespace spillway::spill {

struct ScratchAccess {
  const visa::Target* target = nullptr;
  std::optional<visa::Message> forced;
  bool frame_relative = false;  // the kernel has a stack
  Bytes base;                   // of the spill area: from FP, or else from the start of scratch
  // The GRF for message headers, addresses and the saved a0.2, once one is set aside.
  std::optional<int> header;

  // Refuses a forced form that the platform or the ABI lacks.
  absl::Status Check() const;
  // The best form that reaches up to `end`. A forced form is returned even if it does not.
  visa::Message FormFor(Bytes end) const;
  bool NeedsHeader(Bytes end) const { return FormFor(end) != visa::Message::kHword; }
};

}  // namespace spillway::spill
