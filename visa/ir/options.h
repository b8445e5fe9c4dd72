// The finalizer options and kernel attributes that change what an allocator may do. docs/kernel-format.md lists them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace spillway::visa {

struct FinalizerOptions {
  bool preemption = false;  // r0 is copied at entry, and inserted code neither reads nor writes it after that
  bool withholds_r1 = false;
  bool reserve_r0 = false;   // nothing is placed in r0
  bool preserve_r0 = false;  // the same, and functions find the thread's header there
  bool no_mask_wa = false;
  bool fused_call_wa = false;
  bool partial_int64 = false;
  bool no_send_overlap = false;
  bool kernel_arguments = false;  // the scratch surface is an extended descriptor without being shifted
  bool efficient_64b = false;     // messages are sendg, and calls follow version 3 of the ABI
  bool lsc_spills = false;
  // These are 0 if they are not given.
  int reserved_grfs = 0;
  int last_caller_save = 0;
  int spill_offset_bytes = 0;
  int total_grfs = 0;
  // An option that allocation has to refuse, and why. A text that has one can still be read.
  std::string refusal;

  static FinalizerOptions Parse(std::string_view text);
  friend bool operator==(const FinalizerOptions&, const FinalizerOptions&) = default;
};

// In GRFs, where they are stated.
struct CallSizes {
  std::optional<int> arguments;  // ArgSize
  std::optional<int> results;    // RetValSize
};

struct KernelAttributes {
  // Target="cm": every channel is dispatched, and a masked write leaves the other channels' bytes for any to read.
  bool cm = false;
  bool separate_spill_surface = false;  // SepSpillPvtSS
  bool states_target = false;
  bool may_be_cm = false;             // it states no target, and LooksLikeCm
  bool states_private_bytes = false;  // so that 0 means none, and not unknown
  CallSizes sizes;                    // of a function itself

  bool keeps_other_channels() const { return cm || may_be_cm; }
};

}  // namespace spillway::visa
