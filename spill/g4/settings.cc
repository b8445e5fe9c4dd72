#include "spill/g4/settings.h"

#include "visa/ir/abi.h"
#include "visa/ir/message.h"

namespace spillway::g4 {
namespace {

using visa::File;

constexpr RegisterSet kDescriptorWords =
    RegisterSet::Range(visa::Abi::kExtendedDescriptorByte / 2, visa::Abi::kExtendedDescriptorByte / 2 + 2);

host::FileSettings GrfSettings(const visa::Kernel& kernel, const GrfUse& use, const ScratchAccess& scratch) {
  const RegisterSet all = RegisterSet::Range(0, kernel.grf_count);
  const RegisterSet callee_save =
      use.is_function || use.has_stack_calls ? visa::Abi(kernel).CalleeSave() : RegisterSet();
  return {
      .file = NumberOf(kernel, File::kGrf),
      .reserved = MaskOf(all & ~use.tracked),
      .avoided = MaskOf(use.tracked & ~use.pool),
      .kept_by_calls = MaskOf(callee_save),
      .must_save = MaskOf(use.is_function ? callee_save : RegisterSet()),
      .spill_sizes = scratch.sizes,
      .widest_spill =
          MaxMessageBytes(scratch.FormFor(scratch.base + Bytes{1}), kernel.grf_bytes()) / kernel.grf_bytes(),
      .spare_register_above_bytes = scratch.header ? host::kNone : scratch.BytesWithoutHeader().value_or(host::kNone),
      .masked_spill_bytes = scratch.BytesWithMaskedStores(),
      .masked_spills_need_addresses = scratch.scatters(),
      .register_name = "GRFs"};
}

// The flags or address words that pre-assigned NoSpill variables have to themselves, because no call overwrites them.
RegisterSet PinnedRowsOf(const visa::Kernel& kernel, File file, const GrfUse& use) {
  RegisterSet pinned;
  if (use.has_stack_calls) return pinned;
  const int row_bytes = RowBytesOf(kernel, file);
  for (const visa::Variable& variable : kernel.variables) {
    if (!variable.no_spill || variable.file != file || !variable.placed() || variable.alias.valid()) continue;
    const RegisterSet rows =
        RegisterSet::Range(variable.location / row_bytes, CeilDiv(variable.location + variable.size_bytes, row_bytes));
    if (file != File::kAddress || !use.has_subroutines || (rows & kDescriptorWords).None()) pinned |= rows;
  }
  return pinned;
}

}  // namespace

File FileNumbered(const visa::Kernel& kernel, int number) {
  return number == NumberOf(kernel, File::kGrf)    ? File::kGrf
         : number == NumberOf(kernel, File::kFlag) ? File::kFlag
                                                   : File::kAddress;
}

std::vector<host::FileSettings> SettingsOf(const visa::Kernel& kernel, const GrfUse& use,
                                           const ScratchAccess& scratch) {
  const int flag_bytes = RowBytesOf(kernel, File::kFlag);
  return {
      GrfSettings(kernel, use, scratch),
      {.file = NumberOf(kernel, File::kFlag),
       .reserved = MaskOf(PinnedRowsOf(kernel, File::kFlag, use)),
       .register_bytes = flag_bytes,
       .counts_bits = true,
       .register_name = flag_bytes == 2 ? "halves of flag registers" : "flags"},
      {.file = NumberOf(kernel, File::kAddress),
       .reserved = MaskOf(PinnedRowsOf(kernel, File::kAddress, use)),
       // Spill code in a subroutine may take a0.2 without saving it.
       .overwritten_by_subroutines = MaskOf(kernel.target->Has(visa::Message::kLsc) ? kDescriptorWords : RegisterSet()),
       .register_name = "address words"}};
}

}  // namespace spillway::g4
