// Version 2 of the stack-call ABI: which registers hold what, for one register mode.
#pragma once

#include <string_view>

#include "visa/ir/kernel.h"
#include "visa/support/bit_set.h"
#include "visa/support/units.h"

namespace spillway::visa {

struct Abi {
  // Bytes of the frame register.
  static constexpr int kReturnAddressByte = 0;  // IP and execution mask
  static constexpr int kSpByte = 8;
  static constexpr int kFpByte = 12;
  static constexpr int kLinkageBytes = 16;  // all of the above, which a function hands back unchanged
  static constexpr int kFrontEndFpByte = 16;
  static constexpr int kFrontEndSpByte = 24;
  // Bytes of the spill header. r0 has its scratch pointer in the same place as an OWord header.
  static constexpr int kLscAddressByte = 0;
  static constexpr int kOwordOffsetByte = 8;
  static constexpr int kScratchPointerByte = 20;
  static constexpr int kSavedAddressByte = 24;
  static constexpr int kSurfaceByte = 28;
  // a0.2:ud, the extended descriptor of LSC spills.
  static constexpr int kExtendedDescriptorByte = 8;
  // A send can only encode every second dword of a0 as a descriptor.
  static constexpr int kDescriptorAlignment = 8;
  static constexpr uint32_t kSurfaceMask = 0xFFFFFC00;
  static constexpr int kSurfaceShift = 4;
  static constexpr int kFrameAlignment = 64;

  explicit Abi(const Kernel& kernel)
      : first_argument(kernel.target->intel().first_argument_grf),
        argument_rows(kernel.target->intel().argument_grfs),
        result_rows(kernel.target->intel().result_grfs),
        first_callee_save((kernel.grf_count - 8) / 2),
        first_reserved(kernel.grf_count - 3),
        r0_copy(kernel.options.preserve_r0 && !kernel.options.preemption ? 0 : kernel.grf_count - 3),
        header(kernel.grf_count - 2),
        frame_register(kernel.grf_count - 1),
        stack_unit_bytes(kernel.target->intel().stack_unit_bytes) {}

  RegisterSet CallerSave() const { return RegisterSet::Range(1, first_callee_save); }
  RegisterSet CalleeSave() const { return RegisterSet::Range(first_callee_save, first_reserved); }

  int first_argument;  // results start here too
  int argument_rows;
  int result_rows;
  int first_callee_save;
  int first_reserved;
  int r0_copy;
  int header;
  int frame_register;
  int stack_unit_bytes;  // what SP and FP count
};

// The GRFs of the outputs that have a place, which must hold them at every exit.
inline RegisterSet OutputGrfs(const Kernel& kernel) {
  RegisterSet grfs;
  for (const Variable& each : kernel.variables) {
    if (each.file != File::kGrf || !each.output || !each.placed()) continue;
    grfs |= RegisterSet::Range(each.location / kernel.grf_bytes(),
                               CeilDiv(each.location + each.size_bytes, kernel.grf_bytes()));
  }
  return grfs;
}

// How IGC's dumps name the space that they keep for the fused-EU workaround: a flag's value, and temporaries.
inline constexpr std::string_view kGuardFlagPrefix = "WAFlag";
inline constexpr std::string_view kGuardTemporaryPrefix = "WATemp";

inline bool IsReservedSpace(const Kernel& kernel, VarId id) { return kernel.variables[id].reserved_space; }

// Whether a guard may keep the flag that it borrows in the variable.
inline bool HoldsGuardFlag(const Kernel& kernel, VarId id) {
  const Variable& variable = kernel.variables[id];
  return variable.reserved_space && variable.no_spill && variable.size_bytes == 8 &&
         2 * variable.align_words <= kernel.grf_bytes() && variable.for_guard_flag;
}

}  // namespace spillway::visa
