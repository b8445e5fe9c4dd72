#include "regalloc/check/addresses.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"

namespace spillway::regalloc::check {
namespace {

// What a node may hold. One that has none of these is undefined.
constexpr uint8_t kConstant = 1;  // no constant is the address of a variable, since allocation decides those
constexpr uint8_t kAddress = 2;   // it depends on addresses, which a search back through the writers finds
constexpr uint8_t kData = 4;      // as an offset it is a number, and as an address it may point anywhere

constexpr int kWordBytes = 2;

bool Adds(const Instruction& inst) { return inst.opcode == Opcode::kAdd || inst.opcode == Opcode::kAdd3; }
bool Chooses(const Instruction& inst) { return inst.opcode == Opcode::kMov || inst.opcode == Opcode::kSel; }
bool IsAddressOf(const Operand& operand) { return operand.kind == OperandKind::kAddressOf; }
bool GoesThroughMemory(const Instruction& inst) { return IsSend(inst.opcode) || inst.touches_accumulator(); }
// Its operands then say whether it writes there.
bool OnlyNamesAccumulator(const Instruction& inst) {
  return !IsSend(inst.opcode) && !inst.writes_accumulator && !UsesAccumulator(inst.opcode) &&
         inst.dst().macro_acc == Operand::kPlain;
}

// A sum is a number only if both terms may be.
uint8_t NumbersOfSum(uint8_t a, uint8_t b) {
  if ((a & (kConstant | kData)) == 0 || (b & (kConstant | kData)) == 0) return 0;
  return static_cast<uint8_t>((a & b & kConstant) | ((a | b) & kData));
}

}  // namespace

// After the variables come memory, the words of the flags and the words of a0.
IdRange<Addresses::NodeId> Addresses::NodesIn(File file, int begin, int end) const {
  if (file != File::kFlag && file != File::kAddress) return Memory();
  const auto file_bytes = [this](File of) { return input_.target->FileBytes(of, input_.grf_count); };
  const int first = Memory().last.index() + (file == File::kAddress ? CeilDiv(file_bytes(File::kFlag), kWordBytes) : 0);
  end = std::min(end, file_bytes(file));
  if (begin >= end) return {};
  return {NodeId(first + begin / kWordBytes), NodeId(first + CeilDiv(end, kWordBytes))};
}

IdRange<Addresses::NodeId> Addresses::NodesOf(VarId variable) const {
  const Variable& declared = input_.variables[variable];
  if (declared.placed()) return NodesIn(declared.file, declared.location, declared.location + declared.size_bytes);
  if (std::ranges::binary_search(taken_, variable)) return Memory();
  return {NodeId(variable.index()), NodeId(variable.index() + 1)};
}

// For an indirect operand, the nodes of its address.
IdRange<Addresses::NodeId> Addresses::NodesNamed(const Instruction& inst, Port port) const {
  const Operand& operand = inst[port];
  const Footprint footprint = FootprintOf(inst, port, input_.grf_bytes());
  if (footprint.empty()) return {};
  const int base = operand.is_variable() ? input_.variables[operand.variable()].location : 0;
  if (base == Variable::kUnplaced) return NodesOf(operand.variable());
  const int scale = UnitsPerByte(operand.file);
  return NodesIn(operand.file, base + footprint.begin / scale, base + CeilDiv(footprint.end, scale));
}

IdRange<Addresses::NodeId> Addresses::NodesOf(const Instruction& inst, Port port) const {
  return inst[port].indirect ? Memory() : NodesNamed(inst, port);
}

// What a message sends goes to memory, and its response comes from there. Its descriptors go nowhere.
template <typename Visit>
void Addresses::ForEachRead(const Instruction& inst, Visit visit) const {
  for (int i = 0; i < Count(inst.sources()); ++i) {
    if (IsSend(inst.opcode) && !IsPayload(inst, SourcePort(i))) continue;
    for (const NodeId node : NodesOf(inst, SourcePort(i))) visit(node);
  }
  if (GoesThroughMemory(inst)) visit(Memory().first);
}

template <typename Visit>
void Addresses::ForEachWritten(const Instruction& inst, Visit visit) const {
  for (const NodeId node : NodesOf(inst, Port::kDst)) visit(node);
  if (GoesThroughMemory(inst) && !OnlyNamesAccumulator(inst)) visit(Memory().first);
}

Addresses::Addresses(const Kernel& input) : input_(input) {
  for (const Instruction& inst : input.instructions) {
    for (const Operand& source : inst.sources()) {
      if (IsAddressOf(source)) taken_.push_back(source.variable());
    }
  }
  if (taken_.empty()) return;
  std::ranges::sort(taken_);
  taken_.erase(std::unique(taken_.begin(), taken_.end()), taken_.end());
  kinds_.Assign(NodesIn(File::kAddress, 0, input.target->FileBytes(File::kAddress, input.grf_count)).last.index());
  writers_.Build(kinds_.size(), [&](auto add) {
    for (const InstId id : input.instructions.ids())
      ForEachWritten(input.instructions[id], [&](NodeId node) { add(node, id); });
  });
  Seed();
  Solve();
}

Addresses::Kinds Addresses::KindsOf(const Instruction& inst, Port source) const {
  const Operand& operand = inst[source];
  if (IsAddressOf(operand)) return kAddress;
  // Clearing an address variable gives it nothing that could be followed.
  const bool clears =
      operand.is_immediate() && operand.bits() == 0 && Chooses(inst) && inst.dst().is_direct(File::kAddress);
  if (!operand.is_storage()) return clears ? 0 : kConstant;
  Kinds kinds = 0;
  for (const NodeId node : NodesOf(inst, source)) kinds |= kinds_[node];
  return kinds;
}

Addresses::Kinds Addresses::ResultOf(const Instruction& inst) const {
  Kinds any = 0;
  Kinds sum = kConstant;
  for (int i = 0; IsArithmetic(inst.opcode) && i < Count(inst.sources()); ++i) {
    const Kinds kinds = KindsOf(inst, SourcePort(i));
    any |= kinds;
    sum = NumbersOfSum(sum, kinds);
  }
  ForEachRead(inst, [&](NodeId node) { any |= static_cast<Kinds>(kinds_[node] & kAddress); });
  return Chooses(inst) ? any : static_cast<Kinds>((any & kAddress) | (Adds(inst) ? sum : kData));
}

// What no destination gives its contents: memory, inputs, and the flags of compares.
void Addresses::Seed() {
  const auto mark = [this](IdRange<NodeId> nodes) {
    for (const NodeId node : nodes) kinds_[node] |= kData;
  };
  mark(Memory());
  for (const VarId id : input_.variables.ids()) {
    const Variable& variable = input_.variables[id];
    if (!variable.alias.valid() && (variable.input || variable.builtin != Builtin::kNone)) mark(NodesOf(id));
  }
  for (const Instruction& inst : input_.instructions) {
    if (inst.writes_flag()) mark(NodesOf(inst, Port::kFlag));
  }
}

void Addresses::Solve() {
  Lists<NodeId, InstId> readers;
  readers.Build(kinds_.size(), [&](auto add) {
    for (const InstId id : input_.instructions.ids())
      ForEachRead(input_.instructions[id], [&](NodeId node) { add(node, id); });
  });
  std::vector<NodeId> grown;
  const auto run = [&](const Instruction& inst) {
    const Kinds result = ResultOf(inst);
    ForEachWritten(inst, [&](NodeId node) {
      if ((result & ~kinds_[node]) != 0) grown.push_back(node);
      kinds_[node] |= result;
    });
  };
  for (const Instruction& inst : input_.instructions) run(inst);
  while (!grown.empty()) {
    const NodeId node = grown.back();
    grown.pop_back();
    for (const InstId id : readers[node]) run(input_.instructions[id]);
  }
}

std::vector<VarId> Addresses::Collect(IdRange<NodeId> nodes) const {
  std::vector<VarId> found;
  std::vector<NodeId> pending;
  absl::flat_hash_set<NodeId> seen;
  const auto visit = [&](NodeId node) {
    if ((kinds_[node] & kAddress) != 0 && seen.insert(node).second) pending.push_back(node);
  };
  for (const NodeId node : nodes) visit(node);
  while (!pending.empty()) {
    const NodeId node = pending.back();
    pending.pop_back();
    for (const InstId id : writers_[node]) {
      ForEachRead(input_.instructions[id], visit);
      for (const Operand& source : input_.instructions[id].sources()) {
        if (IsAddressOf(source)) found.push_back(source.variable());
      }
    }
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

std::span<const VarId> Addresses::TargetsOf(const Instruction& inst, Port indirect) {
  if (taken_.empty()) return {};
  const IdRange<NodeId> nodes = NodesNamed(inst, indirect);
  Kinds kinds = 0;
  for (const NodeId node : nodes) kinds |= kinds_[node];
  if ((kinds & kData) != 0 || (kinds & kAddress) == 0) return taken_;
  const auto [entry, added] = targets_.try_emplace(std::pair(nodes.first, nodes.last));
  if (added) entry->second = Collect(nodes);
  return entry->second;
}

}  // namespace spillway::regalloc::check
