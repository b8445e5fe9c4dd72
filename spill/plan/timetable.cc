#include "spill/plan/timetable.h"

#include <bit>

#include "visa/target/scheduler.h"

namespace spillway::spill {
namespace {

// Each row of a variable is a unit of the scheduler. Fixed variables share those of their file.
struct VariableRows {
  int first = 0;
  int offset = 0;  // of a fixed variable, in the units of operands
  int size = 0;
  int shift = 0;
};

int NumberRows(const Code& code, std::span<const RowSpace> files, std::vector<VariableRows>& variables) {
  std::vector<const RowSpace*> spaces(code.target().description().files.size());
  std::vector<int> first_of_file(spaces.size());
  int count = 0;
  for (const RowSpace& space : files) {
    spaces[space.file] = &space;
    first_of_file[space.file] = std::exchange(count, count + space.rows);
  }
  variables.resize(code.problem().variables.size());
  for (int id = 0; id < Count(variables); ++id) {
    const VariableFacts& facts = code.FactsOf(VarId(id));
    const RowSpace& space = *spaces[facts.file];
    const int fixed_byte = code.problem().variables[id].fixed_byte;
    VariableRows& rows = variables[id];
    rows.size = facts.size_bytes * space.units_per_byte();
    rows.shift = std::countr_zero(static_cast<unsigned>(space.row_units()));
    if (fixed_byte == host::kNone) {
      rows.first = std::exchange(count, count + ((rows.size - 1) >> rows.shift) + 1);
    } else {
      rows.first = first_of_file[facts.file];
      rows.offset = fixed_byte * space.units_per_byte();
    }
  }
  return count;
}

}  // namespace

int Felt(const Code& code, int latency) { return visa::FeltLatency(latency, ThreadsOf(code)); }

void Timetable::Build(const Program& program, std::span<const RowSpace> files) {
  const Code& code = program.code;
  std::vector<VariableRows> variables;
  visa::Scheduler scheduler(NumberRows(code, files, variables), ThreadsOf(code), visa::Scheduler::Priority::kLayout);
  cycles_.Resize(program.graph.size());
  for (const BlockId block : program.graph.ids()) {
    const IdRange<InstId> range{InstId(program.steps.NextHostInstruction(program.steps.HeadOf(block))),
                                InstId(program.steps.NextHostInstruction(program.steps.TailOf(block) + 1))};
    for (const InstId id : range) {
      scheduler.Add(TimingOf(code[id]));
      for (const OperandId each : code.OperandsOf(id)) {
        const host::Operand& operand = code[each];
        if (operand.effect == host::Effect::kKill) continue;
        const VariableRows& rows = variables[operand.variable];
        const int begin = rows.offset + operand.offset;
        const int end = operand.size != 0 ? begin + operand.size : rows.offset + rows.size;
        const int first = begin >> rows.shift;
        scheduler.Touch(rows.first + first, ((end - 1) >> rows.shift) - first + 1,
                        operand.effect != host::Effect::kRead);
      }
    }
    cycles_[block] = scheduler.EndBlock();
  }
  starts_ = scheduler.TakeStarts();
}

}  // namespace spillway::spill
