#include "tools/stress/demand.h"

#include <algorithm>
#include <vector>

#include "regalloc/driver/staging.h"
#include "visa/analysis/points_to.h"
#include "visa/ir/footprint.h"
#include "visa/ir/port_set.h"
#include "visa/support/units.h"

namespace spillway::stress {
namespace {

using visa::File;
using visa::Port;
using visa::VarId;

class DemandCounter {
 public:
  DemandCounter(const visa::Kernel& kernel, File file)
      : kernel_(kernel), file_(file), row_bytes_(RowBytesOf(kernel, file)), points_to_(kernel) {}

  Demand Count(visa::InstId only) && {
    for (const visa::InstId id : kernel_.instructions.ids()) {
      const int rows = RowsOf(kernel_.instructions[id]);
      if (!only.valid() || id == only) demand_.operands = std::max(demand_.operands, rows);
    }
    for (const VarId id : kernel_.variables.ids()) {
      const visa::Variable& variable = kernel_.variables[id];
      // The homes of flags and addresses are GRF variables.
      if (variable.alias.valid() || (variable.file != file_ && file_ != File::kGrf)) continue;
      demand_.total += RowsOf(id);
      if (variable.file != file_) continue;
      if (variable.no_spill || variable.output) demand_.unspillable += RowsOf(id);
      if (variable.output && !variable.placed()) demand_.outputs += RowsOf(id);
      if (variable.input && !variable.placed()) demand_.inputs += RowsOf(id);
      if (variable.placed() && variable.builtin == visa::Builtin::kNone)
        demand_.named |= RegisterSet::Range(variable.location / row_bytes_,
                                            CeilDiv(variable.location + variable.size_bytes, row_bytes_));
    }
    const auto is_call = [](const visa::Instruction& inst) { return inst.opcode == visa::Opcode::kCall; };
    if (file_ == File::kGrf && std::ranges::any_of(kernel_.instructions, is_call)) ++demand_.unspillable;
    return demand_;
  }

 private:
  // Rows that an alignment may leave empty.
  int PaddingOf(VarId id) const { return CeilDiv(2 * kernel_.variables[id].align_words, row_bytes_) - 1; }
  int RowsOf(VarId id) const { return CeilDiv(kernel_.variables[id].size_bytes, row_bytes_) + PaddingOf(id); }

  int RowsOf(const visa::Instruction& inst) {
    int rows = 0;
    std::vector<VarId> targets;
    for (const Port port : PortsWhere(inst, [](const visa::Operand& each) { return each.is_storage(); })) {
      const visa::Operand& operand = inst[port];
      if (operand.indirect && file_ == File::kGrf)
        std::ranges::copy(points_to_.TargetsOf(operand), std::back_inserter(targets));
      // A variable whose address is taken has one home for all its rows.
      if (file_ == File::kGrf && operand.is_variable() &&
          std::ranges::binary_search(points_to_.address_taken(), operand.variable())) {
        targets.push_back(operand.variable());
        const int end = CeilDiv(FootprintOf(inst, port, row_bytes_).end, row_bytes_);
        rows += std::max(0, end - RowsOf(operand.variable()));  // of a message that runs past it
        continue;
      }
      // A flag that is a plain source can stay in a GRF.
      const bool is_plain_flag = file_ == File::kFlag && port < Port::kDst && operand.is_variable();
      if (operand.file != file_ || (is_plain_flag && regalloc::CanStage(*kernel_.target, file_))) continue;
      const visa::Footprint footprint = FootprintOf(inst, port, kernel_.grf_bytes());
      const int units = row_bytes_ * UnitsPerByte(file_);
      rows += CeilDiv(footprint.end, units) - footprint.begin / units;
      const int base = operand.is_variable() ? UnitsPerByte(file_) * kernel_.variables[operand.variable()].location : 0;
      if (base >= 0)
        demand_.named |= RegisterSet::Range((base + footprint.begin) / units, CeilDiv(base + footprint.end, units));
      if (operand.is_variable()) rows += PaddingOf(operand.variable());
    }
    std::ranges::sort(targets);
    targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
    for (const VarId id : targets) rows += RowsOf(id);
    return rows;
  }

  const visa::Kernel& kernel_;
  File file_;
  int row_bytes_;
  visa::PointsTo points_to_;
  Demand demand_;
};

}  // namespace

Demand DemandOn(const visa::Kernel& kernel, File file, visa::InstId instruction) {
  return DemandCounter(kernel, file).Count(instruction);
}

int RowBytesOf(const visa::Kernel& kernel, File file) { return kernel.target->FileOf(file).register_bits / 8; }

}  // namespace spillway::stress
