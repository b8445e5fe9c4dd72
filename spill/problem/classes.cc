#include "spill/problem/classes.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "visa/support/units.h"

namespace spillway::spill {

bool HasChannels(const visa::Target& target, const host::Problem& problem) {
  const auto has_mask = [](const auto& each) { return each.channels != host::Channels::kDefault; };
  const auto has_lanes = [](const host::Operand& operand) { return operand.pitch != 0 || operand.may_spill_masked; };
  return target.runs_kernels() || std::ranges::any_of(target.description().classes, &visa::ClassDescription::uniform) ||
         std::ranges::any_of(problem.edges,
                             [](const host::Edge& edge) { return edge.kind != host::EdgeKind::kBoth; }) ||
         std::ranges::any_of(problem.instructions, &host::Instruction::conditional) ||
         std::ranges::any_of(problem.variables, has_mask) || std::ranges::any_of(problem.operands, has_mask) ||
         std::ranges::any_of(problem.operands, has_lanes);
}

VariableFacts FactsOf(const visa::Target& target, int mode, const host::Variable& variable) {
  const visa::ClassDescription& described = target.description().classes[variable.register_class];
  const visa::ClassFacts& of_class = target.FactsOf(visa::ClassId(variable.register_class));
  const int file = target.FactsOf(of_class.bank).file;
  const int register_bytes = target.description().files[file].register_bits / 8;
  const int size = variable.size_bytes != 0 ? variable.size_bytes : CeilDiv(described.bits[mode], 8);
  int align = variable.alignment_bytes;
  if (align == 0) align = std::min(register_bytes, static_cast<int>(std::bit_ceil(static_cast<unsigned>(size))));
  if (size >= register_bytes) align = std::max(align, register_bytes);
  if (of_class.alignment > 1) {
    // Beyond the largest file, only register 0 is aligned.
    constexpr int64_t kWidest = 1 << 24;
    align = static_cast<int>(std::min(kWidest, std::lcm<int64_t>(align, int64_t{of_class.alignment} * register_bytes)));
  }
  const bool follows_thread =
      variable.channels == host::Channels::kDefault ? described.uniform : variable.channels == host::Channels::kAll;
  return {of_class.bank, file, size, align, follows_thread};
}

visa::ClassId ClassToHold(const visa::Target& target, int mode, visa::ClassBankId bank, int bytes) {
  const std::vector<visa::ClassDescription>& classes = target.description().classes;
  const auto waste_of = [&](visa::ClassId id) {
    const int spare = classes[id.index()].bits[mode] - 8 * bytes;
    return std::pair(spare < 0, std::abs(spare));
  };
  visa::ClassId best;
  for (const visa::ClassId id : IdRange<visa::ClassId>{visa::ClassId(0), visa::ClassId(Count(classes))}) {
    if (target.FactsOf(id).bank == bank && (!best.valid() || waste_of(id) < waste_of(best))) best = id;
  }
  return best;
}

}  // namespace spillway::spill
