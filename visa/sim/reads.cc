#include <array>
#include <string_view>
#include <vector>

#include "visa/ir/footprint.h"
#include "visa/sim/execute.h"
#include "visa/sim/region_access.h"

namespace spillway::visa::sim {
namespace {

constexpr std::array<std::string_view, kMaxSources> kSourceNames = {"src0", "src1", "src2", "src3", "src4"};

std::vector<Cell> ElementsRead(Machine& machine, const Instruction& inst, const Operand& source, Channels lanes) {
  const RegionAccess access(machine, source);
  const int size = SizeOf(source.type);
  std::vector<Cell> cells(static_cast<size_t>(inst.exec_size) * size);
  for (int lane = 0; lane < inst.exec_size; ++lane) {
    const Value value = HasBit(lanes, lane) ? access.Read(lane) : Value();
    for (int i = 0; i < size; ++i) cells[lane * size + i] = CellOf(value, i);
  }
  return cells;
}

// The matrices of a dpas have a column for each lane, apart from src2 and the scales. All lanes share those, and a
// table.
std::vector<Cell> MatrixRead(Machine& machine, const Instruction& inst, Port port, Channels lanes) {
  const Footprint footprint = FootprintOf(inst, port, machine.grf_bytes());
  std::vector<Cell> cells =
      machine.Read(machine.ExtentOf(inst[port]), footprint.begin, footprint.end - footprint.begin);
  const int element = port == Port::kSrc0 ? SizeOf(inst[port].type) : kDwordBytes;
  for (int i = 0; i < Count(cells); ++i) {
    if (port >= Port::kSrc2 || IsLookup(inst.opcode) ? lanes == 0 : !HasBit(lanes, i / element % inst.exec_size))
      cells[i] = {};
  }
  return cells;
}

}  // namespace

void ShowReads(Machine& machine, const Instruction& inst) {
  machine.Open(EventKind::kRead);
  const Channels unmasked = machine.UnmaskedLanes(inst);
  const Value predicate = machine.PredicateOf(inst, inst.exec_size);
  machine.Show("the predicate", Value::Partly(predicate.bits, predicate.defined & unmasked), kDwordBytes);
  const Channels lanes = machine.EnablesOf(inst).on;
  for (int i = 0; i < Count(inst.sources()); ++i) {
    const Operand& source = inst.src(i);
    if (!source.is_storage()) continue;
    const bool in_order = source.is_variable() && !source.indirect && source.region.UniformStride(inst.exec_size) == 1;
    machine.Show({kSourceNames[i], in_order ? source.variable() : VarId(), source.offset},
                 IsBlockOperand(inst, SourcePort(i)) ? MatrixRead(machine, inst, SourcePort(i), lanes)
                                                     : ElementsRead(machine, inst, source, lanes));
  }
}

}  // namespace spillway::visa::sim
