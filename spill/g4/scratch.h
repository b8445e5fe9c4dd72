// How a kernel reaches scratch memory: which message serves which offset, and what that message needs.
#pragma once

#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "visa/ir/kernel.h"
#include "visa/support/units.h"

namespace spillway::g4 {

struct ScratchAccess {
  const visa::Target* target = nullptr;
  std::optional<visa::Message> forced;
  bool frame_relative = false;  // the kernel has a stack
  Bytes base;                   // of the spill area: from FP, or else from the start of scratch
  // The GRF for message headers, addresses and the saved a0.2, once one is set aside.
  std::optional<int> header;
  std::vector<int> sizes;  // the GRFs that an intrinsic may move; empty for any
  bool needs_lsc = false;  // the kernel's options or attributes rule the other forms out
  // For each scattered store, in layout order, the first of the free GRFs in which its addresses can be built.
  std::vector<int> address_grfs;

  // Refuses a forced form that the platform or the ABI lacks, and sizes that cannot move every variable.
  absl::Status Check() const;
  // The best form that reaches up to `end`. A forced form is returned even if it does not.
  visa::Message FormFor(Bytes end) const;
  bool NeedsHeader(Bytes end) const { return FormFor(end) != visa::Message::kHword; }
  // How large the spill area can be before its messages need a header. Nothing if they never do.
  std::optional<int> BytesWithoutHeader() const;
  // Nothing has run on a GPU, so the default keeps to the forms that IGC's default output uses, and this is not one.
  bool scatters() const { return forced == visa::Message::kLsc && !frame_relative; }
  // How large it can be while a store can obey the execution mask.
  int BytesWithMaskedStores() const;
  int LargestSizeUpTo(int rows) const;
};

}  // namespace spillway::g4
