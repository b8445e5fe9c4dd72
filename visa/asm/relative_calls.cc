#include "visa/asm/relative_calls.h"

#include "visa/ir/validate.h"
#include "visa/support/status.h"

namespace spillway::visa {
namespace {

constexpr uint64_t kDummyDistance = 0x33333333;

// The calls are still missing from the result.
std::vector<RelativeCall> OpenDistancesIn(const Kernel& kernel, BlockId block) {
  std::vector<RelativeCall> found;
  InstId reads_ip;
  for (const InstId id : kernel.blocks[block].instructions) {
    const Instruction& inst = kernel.instructions[id];
    if (inst.opcode != Opcode::kAdd) continue;
    if (inst.src(0).is_direct(File::kSpecial) && inst.src(0).id == static_cast<int>(Special::kIp)) reads_ip = id;
    if (reads_ip.valid() && inst.src(1).is_immediate() && inst.src(1).bits() == kDummyDistance) {
      found.push_back({reads_ip, id, InstId()});
    }
  }
  return found;
}

InstId IndirectCallIn(const Kernel& kernel, BlockId block) {
  const Instruction* last = kernel.blocks.ids().contains(block) ? kernel.TerminatorOf(block) : nullptr;
  const bool calls = last != nullptr && last->opcode == Opcode::kStackCall && last->src(0).is_storage();
  return calls ? kernel.blocks[block].instructions.last.previous() : InstId();
}

}  // namespace

absl::StatusOr<std::vector<RelativeCall>> FindRelativeCalls(const Kernel& kernel) {
  std::vector<RelativeCall> calls;
  for (const BlockId block : kernel.blocks.ids()) {
    std::vector<RelativeCall> open = OpenDistancesIn(kernel, block);
    if (open.empty()) continue;
    const Instruction* last = kernel.TerminatorOf(block);
    if (open.size() == 2 && last != nullptr && last->opcode == Opcode::kGoto) {
      open[0].call = IndirectCallIn(kernel, last->sources().back().label());
      open[1].call = IndirectCallIn(kernel, block.next());
    }
    for (const RelativeCall& each : open) {
      if (!each.call.valid()) {
        return BadInput(Where(kernel, kernel.instructions[each.adds_distance]),
                        ": this constant stands for the distance to a call, but the dump does not say which");
      }
      calls.push_back(each);
    }
  }
  return calls;
}

}  // namespace spillway::visa
