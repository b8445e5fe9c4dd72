// The stack-call ABI: which registers hold what, for one register mode. -enableEfficient64b has version 3, and all else
// version 2.
#pragma once

#include <algorithm>
#include <string_view>

#include "visa/ir/kernel.h"
#include "visa/support/bit_set.h"
#include "visa/support/units.h"

namespace spillway::visa {

struct Abi {
  // Bytes of the frame register.
  static constexpr int kSpByte = 8;
  static constexpr int kFrontEndBytes = 16;  // %fp and %sp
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
  static constexpr uint32_t kSeparateSurfaceBytes = 0x400;  // from the surface of private memory to that of spills
  static constexpr int kSurfaceByteInS0 = 56;               // s0.7:uq, where sendg finds the scratch surface
  static constexpr int kFrameAlignment = 64;

  explicit Abi(const Kernel& kernel)
      : version3(kernel.options.efficient_64b),
        first_argument(kernel.target->intel().first_argument_grf),
        argument_rows(kernel.target->intel().argument_grfs),
        result_rows(kernel.target->intel().result_grfs),
        first_reserved(kernel.grf_count - 3),
        first_callee_save(kernel.options.last_caller_save == 0
                              ? (kernel.grf_count - 8) / 2
                              : std::min(kernel.options.last_caller_save + 1, first_reserved)),
        r0_copy(kernel.options.preserve_r0 && !kernel.options.preemption ? 0 : first_reserved),
        header(version3 ? first_callee_save - 1 : kernel.grf_count - 2),
        frame_register(kernel.grf_count -
                       (version3 && kernel.grf_count - 1 == kernel.target->intel().null_grf ? 2 : 1)),
        stack_unit_bytes(kernel.target->intel().stack_unit_bytes) {}

  RegisterSet CallerSave() const { return RegisterSet::Range(1, first_callee_save); }
  // Version 3 has no spill header of its own, and so one more callee-save register, which Spillway leaves alone.
  RegisterSet CalleeSave() const {
    const int first = r0_copy == 0 ? first_reserved : r0_copy + 1;
    return RegisterSet::Range(first_callee_save, first_reserved) |
           RegisterSet::Range(first, version3 ? frame_register : 0);
  }

  // Whether the ABI itself has a use for the GRF.
  bool Keeps(int grf) const {
    return grf >= frame_register || (!version3 && grf == header) || (grf == r0_copy && grf != 0);
  }

  // More bytes of the frame register. A return address has the IP and the execution mask.
  int fp_byte() const { return version3 ? 0 : 12; }
  int return_address_byte() const { return version3 ? 16 : 0; }
  int return_address_bytes() const { return target_bytes() + 4; }
  int return_address_alignment() const { return 2 * target_bytes(); }
  int target_bytes() const { return version3 ? 8 : 4; }  // of the address of a function
  // SP, FP and the return address lie in so many, which a function hands back unchanged. %fp and %sp come next.
  int linkage_bytes() const { return version3 ? 32 : 16; }
  int front_end_byte() const { return linkage_bytes(); }

  bool version3;
  int first_argument;  // results start here too
  int argument_rows;
  int result_rows;
  int first_reserved;
  int first_callee_save;
  int r0_copy;
  int header;  // in version 3, a caller-save register that is Spillway's choice
  int frame_register;
  int stack_unit_bytes;  // what SP and FP count
};

// Those of -reservedGRFNum. They end where the GRFs for the payload of an EOT send usually begin.
inline RegisterSet GrfsReservedByOptions(const Kernel& kernel) {
  const int end = kernel.grf_count - 16;
  return RegisterSet::Range(end - kernel.options.reserved_grfs, end);
}

inline Operand ScratchSurfaceInS0() {
  return Operand::SpecialRegister(Special::kS0, Abi::kSurfaceByteInS0, Type::kUQ).AsPayload();
}

inline bool WritesScratchSurfaceInS0(const Instruction& inst) {
  const Operand& dst = inst.dst();
  return dst.is_direct(File::kSpecial) && dst.id == static_cast<int>(Special::kS0) &&
         dst.offset + (dst.region.LastElement(inst.exec_size) + 1) * SizeOf(dst.type) > Abi::kSurfaceByteInS0;
}

// The registers that a send without a 64-bit descriptor can name.
inline constexpr int kGrfsWithoutSendg = 256;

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
