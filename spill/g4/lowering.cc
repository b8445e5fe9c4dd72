#include "spill/g4/lowering.h"

#include <algorithm>
#include <array>
#include <bit>

#include "spill/g4/operand_rules.h"
#include "spill/g4/settings.h"
#include "spill/g4/variables.h"
#include "visa/ir/abi.h"
#include "visa/ir/order.h"
#include "visa/ir/port_set.h"
#include "visa/ir/timing.h"

namespace spillway::g4 {
namespace {

using host::Effect;
using host::InstructionKind;
using visa::BlockId;
using visa::File;
using visa::InstId;
using visa::Instruction;
using visa::Opcode;
using visa::Operand;
using visa::Port;
using visa::VarId;

// For each variable, the one block that writes it and then reads it, or no block if it may cross a border.
IdVector<VarId, BlockId> FindLocalVariables(const visa::Kernel& kernel) {
  IdVector<VarId, BlockId> home(kernel.variables.size());
  std::vector<bool> seen(kernel.variables.size());
  for (const BlockId block : kernel.blocks.ids()) {
    for (const InstId id : kernel.blocks[block].instructions) {
      const Instruction& inst = kernel.instructions[id];
      for (const Port port : visa::kPorts) {
        if (!inst[port].is_variable()) continue;
        const VarId variable = inst[port].variable();
        const bool starts = !seen[variable.index()] && Writes(inst, port) && !kernel.variables[variable].output;
        home[variable] = starts || home[variable] == block ? block : BlockId();
        seen[variable.index()] = true;
      }
    }
  }
  return home;
}

class Lowering {
 public:
  Lowering(const LoweringInput& input, Lowered& lowered)
      : in_(input),
        kernel_(input.kernel),
        latencies_(kernel_.target->intel().latencies),
        problem_(lowered.problem),
        operands_(problem_.operands),
        ports_(lowered.ports),
        variables_(input, lowered),
        grf_bytes_(kernel_.grf_bytes()),
        grf_shift_(std::countr_zero(static_cast<unsigned>(grf_bytes_))),
        constant_(input.writes_r0_copy ? VarId() : kernel_.FindBuiltin(visa::Builtin::kR0Copy).value_or(VarId())) {}

  void Run() {
    problem_.skips_empty_blocks = true;
    problem_.blocks.clear();
    problem_.edges.clear();
    problem_.instructions.clear();
    problem_.instructions.reserve(kernel_.instructions.size());
    operands_.clear();
    ports_.clear();
    operands_.reserve(in_.only_file ? 0 : 3 * static_cast<size_t>(kernel_.instructions.size()) + 64);
    ports_.reserve(operands_.capacity());
    if (in_.runs_unguarded) local_to_ = FindLocalVariables(kernel_);
    for (block_ = BlockId(0); block_ < kernel_.blocks.next_id(); block_ = block_.next()) AddBlock();
    problem_.edges.reserve(in_.graph.edges().size());
    for (const visa::FlowEdge& edge : in_.graph.edges())
      problem_.edges.push_back({edge.from.index(), edge.to.index(), static_cast<host::EdgeKind>(edge.passage)});
    variables_.Finish();
  }

 private:
  void AddBlock() {
    const visa::Block& block = kernel_.blocks[block_];
    const visa::FlowBlock& flow = in_.graph[block_];
    const bool starts_subroutine = block_ != BlockId(0) && in_.graph.routines()[flow.routine].blocks.first == block_;
    problem_.blocks.push_back({block.instructions.first.index(), block.frequency, starts_subroutine});
    const bool has_full_mask = is_cm_kernel_ && !flow.divergent;
    keeps_other_channels_ = kernel_.attributes.keeps_other_channels() && !has_full_mask;
    for (const InstId id : block.instructions)
      has_full_mask ? AddForAllChannels(kernel_.instructions[id]) : AddInstruction(kernel_.instructions[id]);
    if (!block.instructions.empty() && IsJoin(kernel_.instructions[block.instructions.first].opcode))
      problem_.instructions[block.instructions.first.index()].kind = InstructionKind::kJoin;
    const Instruction* last = kernel_.TerminatorOf(block_);
    if (last == nullptr) return;
    host::Instruction& added = problem_.instructions.back();
    added.kind = flow.stack_call                   ? InstructionKind::kCall
                 : flow.callee.valid()             ? InstructionKind::kSubroutineCall
                 : last->opcode == Opcode::kReturn ? InstructionKind::kSubroutineReturn
                                                   : InstructionKind::kBranch;
    added.conditional = flow.optional_call;
    if (flow.callee.valid()) added.callee = in_.graph.routines()[flow.callee].blocks.first.index();
    AddImplied(flow, *last);
  }

  void AddForAllChannels(Instruction inst) {
    inst.no_mask |= IsArithmetic(inst.opcode) || IsSend(inst.opcode);
    AddInstruction(inst);
  }

  void AddInstruction(const Instruction& inst) {
    const int first = Count(operands_);
    const visa::Timing timing = TimingOf(inst, latencies_);
    problem_.instructions.push_back({.first_operand = first,
                                     .bypasses_read_ports = ResetsReadPorts(inst.opcode),
                                     .latency = timing.latency,
                                     .issue = timing.issue,
                                     .memory = static_cast<host::Memory>(timing.memory),
                                     .address_space = timing.address_space});
    if (inst.opcode == Opcode::kPseudoKill) return AddKills(inst);
    if (inst.opcode == Opcode::kLifetimeEnd) return;
    extents_ = {};
    result_ = host::kNone;
    has_indirect_ = false;
    bool reads_small_file = false;
    for (const Port port : PortsWhere(inst, [](const Operand& operand) { return operand.is_storage(); })) {
      reads_small_file |= port < Port::kDst && inst[port].file != File::kGrf;
      if (variables_.Covers(inst[port].file)) AddOperand(inst, port);
      has_indirect_ |= inst[port].indirect;
      if (inst[port].indirect && in_.points_to != nullptr) AddTargets(inst, port);
    }
    if (inst.dst().indirect || extents_[static_cast<int>(Port::kDst)].rows != 0) SetOverlaps(inst, first);
    if (reads_small_file && inst.exec_size > 1 && IsArithmetic(inst.opcode)) SetSmallFileOverlaps(inst, first);
    if (result_ == host::kNone) return;
    if (IsCopy(inst, first)) problem_.instructions.back().kind = InstructionKind::kCopy;
    problem_.instructions.back().repeatable = CanRepeat(in_, inst);
  }

  bool IsCopy(const Instruction& inst, int first) const {
    return inst.opcode == Opcode::kMov && result_ == first + 1 && inst.is_copy() &&
           inst.src(0).file == inst.dst().file && HasShapeOfResult(inst, Port::kSrc0) &&
           operands_[first].size == operands_[result_].size && operands_[first].pattern == operands_[result_].pattern;
  }

  void SetOverlaps(const Instruction& inst, int first) {
    const OverlapRules rules(kernel_, inst, extents_, has_indirect_);
    if (rules.allows_any()) return;
    for (int index = first; index < Count(operands_); ++index) {
      host::Operand& operand = operands_[index];
      if (operand.effect != Effect::kRead) continue;
      if (operand.reach == host::Reach::kIndirect) operand.overlap = host::Overlap::kApart;
      const Port port = ports_[index].value_or(Port::kDst);
      if (port < Port::kDst && extents_[static_cast<int>(port)].rows != 0) operand.overlap = rules.Of(port);
    }
  }

  void SetSmallFileOverlaps(const Instruction& inst, int first) {
    const OverlapRules rules(kernel_, inst, extents_, has_indirect_);
    for (int index = first; index < Count(operands_); ++index) {
      const Port port = ports_[index].value_or(Port::kDst);
      if (port < Port::kDst && inst[port].file != File::kGrf) operands_[index].overlap = rules.OfSmallFile(port);
    }
  }

  void Add(const host::Operand& operand, std::optional<Port> port = std::nullopt) {
    operands_.push_back(operand);
    ports_.push_back(port);
  }

  void AddKills(const Instruction& inst) {
    for (const Operand& operand : inst.operands) {
      if (operand.is_variable() && variables_.Covers(operand.file) && !kernel_.variables[operand.variable()].placed())
        Add({.variable = variables_.IndexOf(operand.variable()), .effect = Effect::kKill});
    }
  }

  RowSpan RowSpanOf(int begin, int end) const {
    return {begin & (grf_bytes_ - 1), ((end - 1) >> grf_shift_) - (begin >> grf_shift_) + 1};
  }

  void AddOperand(const Instruction& inst, Port port) {
    const Operand& named = inst[port];
    // The copy of r0 is in a reserved register. While nothing writes it, it is as good as an immediate.
    if (named.is_variable() && named.variable() == constant_) return;
    const bool is_region = IsPlainRegion(inst, port);
    const int index = named.is_variable() ? variables_.IndexOf(named.variable())
                                          : variables_.IndexOfRegister(named.file, named.offset);
    ports_.push_back(port);
    host::Operand& operand = operands_.emplace_back();
    operand.variable = index;
    operand.channels = inst.no_mask ? host::Channels::kAll : host::Channels::kActive;
    operand.is_float = IsKeptWhole(named.type);
    if (port < Port::kSrc3) operand.read_port = static_cast<int8_t>(port);
    if (is_region) {
      SetShape(visa::Footprint::OfRegion(inst, named, inst.exec_size), operand);
    } else {
      SetBlockShape(inst, port, operand);
    }
    const host::Variable& variable = variables_[operand.variable];
    if (!is_region || variable.fixed_byte != host::kNone || variable.alignment_bytes < grf_bytes_ ||
        operand.offset + operand.size > variable.size_bytes) {
      Fit(inst, port, operand);
    } else {
      extents_[static_cast<int>(port)] = RowSpanOf(operand.offset, operand.offset + operand.size);
    }
    if (port >= Port::kDst && Writes(inst, port)) MakeResult(inst, port);
  }

  // Of the last operand. One that is read too becomes two.
  void MakeResult(const Instruction& inst, Port port) {
    // A message with no response still names a destination.
    if (port == Port::kDst && IsSend(inst.opcode) && inst.dst_rows == 0) return;
    if (IsBranch(inst.opcode)) operands_.back().channels = host::Channels::kAll;
    if (Reads(inst, port)) Add(host::Operand(operands_.back()));
    host::Operand& result = operands_.back();
    const bool conditional = port == Port::kFlag ? inst.predicated() : inst.writes_conditionally();
    const bool is_partial = keeps_other_channels_ && result.channels == host::Channels::kActive;
    result.effect = conditional || is_partial || MayBeSkipped(inst, inst[port]) ? Effect::kMayWrite : Effect::kWrite;
    if (port != Port::kDst) return;
    result.may_spill_masked = inst.dst().file == File::kGrf && CanStoreMasked(in_, inst);
    result_ = Count(operands_) - 1;
  }

  static void SetShape(const visa::Footprint& footprint, host::Operand& operand) {
    operand.offset = footprint.begin;
    operand.size = footprint.end - footprint.begin;
    if (!footprint.dense) operand.pattern = PatternOf(footprint.region, footprint.channels, footprint.element);
    if (footprint.pitch > UINT8_MAX) return;
    operand.pitch = static_cast<uint8_t>(footprint.pitch);
    operand.first_channel = static_cast<uint8_t>(footprint.first_channel);
  }

  // For an operand whose shape comes from its instruction, and not from a region alone.
  void SetBlockShape(const Instruction& inst, Port port, host::Operand& operand) const {
    const Operand& named = inst[port];
    visa::Footprint footprint = GeneralFootprintOf(inst, port, grf_bytes_);
    if (footprint.empty())
      footprint = {.begin = UnitsPerByte(named.file) * named.offset,
                   .end = UnitsPerByte(named.file) * named.offset + 1};
    if (IsSend(inst.opcode)) {
      if (port == Port::kDst && kernel_.target->Has(visa::Workaround::kUnmaskedResponses)) footprint.DisownChannels();
    } else if (MayBeShorter(inst, port)) {
      const int end =
          named.is_variable() ? kernel_.variables[named.variable()].size_bytes : kernel_.grf_count * grf_bytes_;
      footprint.end = std::min(footprint.end, end);
    } else if (port != Port::kFlag && (inst.opcode == Opcode::kCall || inst.opcode == Opcode::kReturn)) {
      footprint.end = footprint.begin + visa::Abi(kernel_).return_address_bytes();
    }
    if (named.file == File::kGrf && (footprint.period & (grf_bytes_ - 1)) != 0) footprint.DisownChannels();
    SetShape(footprint, operand);
    if (named.file != File::kGrf || footprint.pitch > UINT8_MAX) return;
    operand.period = static_cast<uint16_t>(footprint.period);
    operand.header = static_cast<uint16_t>(footprint.header);
  }

  // Makes the operand and its variable agree on size, alignment and place.
  void Fit(const Instruction& inst, Port port, host::Operand& operand) {
    const File file = inst[port].file;
    const int units = UnitsPerByte(file);
    host::Variable& variable = variables_[operand.variable];
    const bool is_fixed = variable.fixed_byte != host::kNone;
    if (!inst[port].is_variable()) operand.offset -= units * variable.fixed_byte;
    if (!is_fixed && (file != File::kGrf || variable.alignment_bytes < grf_bytes_))
      variables_.Tighten(inst, port, operand.variable);
    // Flags and addresses that are physical never move, and nor do the fixed operands of a stack call.
    operand.stays = is_fixed && (file != File::kGrf || inst.opcode == Opcode::kStackCall);
    int end = file == File::kFlag ? CeilDiv(operand.offset + operand.size, 8) : operand.offset + operand.size;
    if (file == File::kGrf) {
      const int first = std::max(0, variable.fixed_byte) + operand.offset;
      extents_[static_cast<int>(port)] = RowSpanOf(first, first + operand.size);
      // A message overwrites the rest of its last row, but it may read the neighbours of a small variable unharmed.
      if (!is_fixed && port == Port::kDst && MovesWholeGrfs(inst.opcode)) end = RoundUp(end, grf_bytes_);
      if (!is_fixed && port != Port::kDst && end > variable.size_bytes && end <= grf_bytes_ &&
          operand.offset < variable.size_bytes)
        operand.size = (end = variable.size_bytes) - operand.offset;
    }
    variable.size_bytes = std::max(variable.size_bytes, end);
    if (!IsSend(inst.opcode) || kernel_.allocated) return;
    if (file != File::kGrf || !is_fixed ||
        in_.tracked_grfs.Contains((variable.fixed_byte + operand.offset) >> grf_shift_))
      BindMessageOperand(in_, inst, port, CeilDiv(operand.size, RowBytesOf(kernel_, file)), operand);
  }

  // The store that follows a skipped write still runs, so the register has to hold the old value.
  bool MayBeSkipped(const Instruction& inst, const Operand& written) const {
    if (!in_.runs_unguarded || !inst.no_mask || inst.inserted()) return false;
    const bool may_be_empty = in_.graph[block_].divergent || kernel_.blocks[block_].Has(visa::BlockTag::kNoMaskWa);
    const bool has_own_rows = written.is_variable() && !kernel_.variables[written.variable()].placed();
    return may_be_empty && !(has_own_rows && local_to_[written.variable()] == block_);
  }

  void AddWholeVariable(VarId id, Effect effect, host::Reach reach) {
    const visa::Variable& declared = kernel_.variables[id];
    if (declared.size_bytes == 0 || id == constant_) return;
    const int room = declared.placed() ? kernel_.target->FileBytes(declared.file, kernel_.grf_count) - declared.location
                                       : declared.size_bytes;
    Add({.variable = variables_.IndexOf(id),
         .size = UnitsPerByte(declared.file) * std::min(room, declared.size_bytes),
         .effect = effect,
         .reach = reach,
         .channels = reach == host::Reach::kIndirect ? host::Channels::kAll : host::Channels::kActive});
  }

  void AddTargets(const Instruction& inst, Port port) {
    for (const VarId target : in_.points_to->TargetsOf(in_.input.instructions[inst.origin][port]))
      AddWholeVariable(target, port == Port::kDst ? Effect::kMayWrite : Effect::kRead, host::Reach::kIndirect);
  }

  void AddArea(const visa::AreaMask& area, Effect effect) {
    const int first = visa::Abi(kernel_).first_argument;
    for (int row = 0; row < Count(area); ++row) {
      if (area[row] == 0) continue;
      const int index = variables_.IndexOfRegister(File::kGrf, (first + row) * grf_bytes_);
      variables_[index].size_bytes = std::max(variables_[index].size_bytes, grf_bytes_);
      Add({.variable = index,
           .size = grf_bytes_,
           .effect = effect,
           .reach = host::Reach::kImplied,
           .pattern = area[row]});
    }
  }

  // What a call or an exit does without naming it.
  void AddImplied(const visa::FlowBlock& flow, const Instruction& last) {
    if (flow.exit) {
      for (const VarId id : variables_.outputs()) AddWholeVariable(id, Effect::kRead, host::Reach::kImplied);
    }
    if (in_.calls == nullptr) return;
    if (flow.exit && !last.end_of_thread) AddArea(in_.calls->returned(), Effect::kRead);
    if (!flow.stack_call) return;
    const visa::AreaMask& arguments = in_.calls->ArgumentsOf(block_);
    AddArea(arguments, Effect::kRead);
    const visa::AreaMask defined(std::max(Count(arguments), in_.calls->result_rows()), LowBits(grf_bytes_));
    AddArea(defined, last.predicated() ? Effect::kMayWrite : Effect::kWrite);
  }

  const LoweringInput& in_;
  const visa::Kernel& kernel_;
  const visa::Latencies& latencies_;
  host::Problem& problem_;
  std::vector<host::Operand>& operands_;
  std::vector<std::optional<Port>>& ports_;
  VariableTable variables_;
  int grf_bytes_;
  int grf_shift_;
  VarId constant_;
  bool is_cm_kernel_ = kernel_.attributes.cm && !kernel_.IsFunction();
  bool keeps_other_channels_ = false;  // the current block is CM code in which some channels may be off
  IdVector<VarId, BlockId> local_to_;  // only if inserted code runs unguarded

  BlockId block_;
  // Of the current instruction.
  std::array<RowSpan, visa::kPorts.size()> extents_;
  int result_ = host::kNone;
  bool has_indirect_ = false;
};

}  // namespace

void DescribeOrder(const visa::Kernel& kernel, host::Problem& problem) {
  // What inserted code serves may no longer name the variables that it did in the input.
  std::vector<bool> is_served(kernel.instructions.size());
  for (const Instruction& inst : kernel.instructions) {
    if (inst.inserted() && inst.origin.valid()) is_served[inst.origin.index()] = true;
  }
  for (const visa::Block& block : kernel.blocks) {
    for (const InstId id : block.instructions) {
      const Instruction& inst = kernel.instructions[id];
      const bool stays = inst.inserted() || is_served[inst.origin.index()];
      const visa::MemoryUse use = stays ? visa::MemoryUse{visa::Memory::kBarrier} : MemoryUseOf(inst);
      problem.instructions[id.index()].memory = static_cast<host::Memory>(use.memory);
      problem.instructions[id.index()].address_space = use.address_space;
      if (id != block.instructions.first && MustStayAfter(kernel.instructions[id.previous()], inst))
        problem.orderings.push_back({id.index() - 1, id.index(), true});
    }
  }
}

void Lower(const LoweringInput& input, Lowered& lowered) { Lowering(input, lowered).Run(); }

}  // namespace spillway::g4
