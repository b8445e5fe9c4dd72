// What the hardware, the ABI and the spill messages ask of each register file of a kernel.
#pragma once

#include <span>
#include <vector>

#include "spill/g4/scratch.h"
#include "spillway/problem.h"
#include "visa/ir/kernel.h"
#include "visa/support/bit_set.h"

namespace spillway::g4 {

// What is allocated as one: a GRF, an address word, or half a flag. Predicate bits are indexed by channel, so in SIMD32
// every flag needs a whole register.
inline int RowBytesOf(const visa::Kernel& kernel, visa::File file) {
  return file == visa::File::kGrf ? kernel.grf_bytes() : file == visa::File::kFlag && kernel.simd_size > 16 ? 4 : 2;
}

// A file's number in a problem, and the way back.
inline int NumberOf(const visa::Kernel& kernel, visa::File file) { return kernel.target->StorageOf(file).file_index; }
visa::File FileNumbered(const visa::Kernel& kernel, int number);

inline host::RegisterMask MaskOf(const RegisterSet& set) { return {set.words()}; }
inline RegisterSet SetOf(const host::RegisterMask& mask) { return RegisterSet::OfWords(mask.words); }

struct GrfUse {
  RegisterSet tracked;  // those that are not reserved
  RegisterSet pool;     // those of them that any variable may take
  bool is_function = false;
  bool has_stack_calls = false;
  bool has_subroutines = false;
};

std::vector<host::FileSettings> SettingsOf(const visa::Kernel& kernel, const GrfUse& use, const ScratchAccess& scratch);

}  // namespace spillway::g4
