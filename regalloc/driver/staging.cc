#include "regalloc/driver/staging.h"

#include <algorithm>
#include <bit>

#include "visa/ir/edits.h"
#include "visa/support/strings.h"

namespace spillway::regalloc {
namespace {

using visa::Instruction;
using visa::Operand;

// Returns the copy, and makes the source read its result.
Instruction StageSource(const Instruction& inst, Operand& source, visa::Kernel& kernel) {
  const int channels = source.region.LastElement(inst.exec_size) == 0 ? 1 : inst.exec_size;
  const int bytes = channels * SizeOf(source.type);
  const visa::VarId holder = kernel.AddVariable(Concat("SP_operand_", kernel.variables.size()), visa::File::kGrf,
                                                source.type, bytes, CeilDiv(std::min(bytes, kernel.grf_bytes()), 2));
  Operand staged = Operand::Variable(holder, visa::File::kGrf, 0, source.type);
  Instruction copy = MakeNoMask(visa::Opcode::kMov, channels, staged, source);
  copy.src(0) = source;
  copy.src(0).negate = copy.src(0).absolute = false;
  if (channels == 1) copy.src(0).region = visa::Region::Scalar();
  staged.negate = source.negate;
  staged.absolute = source.absolute;
  source = staged.AsSource(visa::Region::Strided(channels == 1 ? 0 : 1));
  return Serving(inst, visa::Role::kSpill, copy);
}

// If the instruction runs in halves, the second then reads what the first wrote, which a copy would not have.
bool MayChangeMidway(const Instruction& inst, const Operand& source) {
  const auto is_same = [&](const Operand& result) {
    return result.is_direct(source.file) && (!result.is_variable() || !source.is_variable() || result.id == source.id);
  };
  return inst.exec_size > 1 && (is_same(inst.dst()) || (inst.writes_flag() && is_same(inst.flag())));
}

}  // namespace

bool CanStage(const visa::Target& target, visa::File file) {
  const auto lies_in = [&](const std::string& bank, visa::File in) {
    const std::vector<visa::BankDescription>& banks = target.description().banks;
    const auto found = std::ranges::find(banks, bank, &visa::BankDescription::name);
    return found != banks.end() && found->file == target.FileOf(in).name;
  };
  return file != visa::File::kGrf && std::ranges::any_of(target.description().transfers, [&](const auto& transfer) {
           return transfer.method == visa::TransferMethod::kMove && lies_in(transfer.from, file) &&
                  lies_in(transfer.to, visa::File::kGrf);
         });
}

bool StageSourcesInGrfs(visa::File file, visa::Kernel& kernel) {
  if (!CanStage(*kernel.target, file)) return false;
  const auto in_file = [file](const Operand& operand) { return operand.is_storage() && operand.file == file; };
  const int variables_before = kernel.variables.size();
  visa::Edits edits;
  for (const visa::BlockId block : kernel.blocks.ids()) {
    for (const visa::InstId id : kernel.blocks[block].instructions) {
      Instruction& inst = kernel.instructions[id];
      if (!HasPlainRegions(inst.opcode) || inst.inserted() || std::ranges::count_if(inst.operands, in_file) < 2)
        continue;
      for (int i = 0; i < Count(inst.sources()); ++i) {
        if (inst.src(i).is_direct(file) && !MayChangeMidway(inst, inst.src(i)))
          edits.Insert(block, id, StageSource(inst, inst.src(i), kernel));
      }
    }
  }
  edits.Apply(kernel);
  return kernel.variables.size() != variables_before;
}

}  // namespace spillway::regalloc
