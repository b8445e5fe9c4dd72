#include "regalloc/check/script.h"

#include <algorithm>

#include "regalloc/check/addresses.h"
#include "regalloc/check/declarations.h"
#include "regalloc/check/step_writer.h"
#include "visa/analysis/call_shapes.h"
#include "visa/ir/abi.h"

namespace spillway::regalloc::check {
namespace {

constexpr Step kReadStep{.action = Action::kRead};
constexpr Step kForgetStep{.action = Action::kForget};

Step WriteStep(const Instruction& inst, Port port) {
  const bool conditional = port == Port::kFlag ? inst.predicated() : inst.writes_conditionally();
  return {.action = Action::kWrite, .masked = !inst.no_mask, .conditional = conditional};
}

// The input's own computation of the scratch surface, which spill code may use.
bool MasksSurface(const Instruction& inst) {
  return inst.opcode == Opcode::kAnd && inst.src(1).is_immediate() && inst.src(1).bits() == Abi::kSurfaceMask &&
         IsPure(inst) && !inst.writes_flag();
}

// Whether to run an instruction of the input as if it were inserted, as well. After a copy, its destination holds
// all that its source did.
bool CarriesFacts(const Instruction& inst) {
  if (inst.predicated()) return false;
  if (inst.no_mask) return IsParallelCopy(inst) || MasksSurface(inst);
  return IsParallelCopy(inst) && inst.exec_size > 1 && inst.dst().region == Region::Strided(1) &&
         inst.dst().file == File::kGrf;
}

class ScriptWriter {
 public:
  ScriptWriter(const Subject& subject, Script& script)
      : subject_(subject),
        input_(subject.input),
        output_(subject.output),
        rows_(subject.rows),
        abi_(input_),
        addresses_(input_),
        script_(script),
        steps_(subject, script) {
    if (subject.uses_stack) shapes_.emplace(input_, subject.graph, UnstatedSizes::kWholeArea);
  }

  Finding Write() {
    if (Finding finding = FindHomes()) return finding;
    script_.steps.Reserve(6 * output_.instructions.size());
    AddArrivals();
    for (const BlockId block : input_.blocks.ids()) {
      const StepId first = script_.steps.next_id();
      if (Finding finding = AddBlock(block)) return finding;
      script_.blocks.Add({first, script_.steps.next_id()});
    }
    steps_.JudgeRepeats();
    return std::nullopt;
  }

 private:
  Extent Grfs(int row, int count = 1) const {
    return rows_.OfRegisters(File::kGrf, row * rows_.grf_bytes(), count * rows_.grf_bytes());
  }
  Extent FrontEndPointers() const {
    const int start = abi_.frame_register * rows_.grf_bytes() + abi_.front_end_byte();
    return rows_.OfRegisters(File::kGrf, start, Abi::kFrontEndBytes);
  }
  Extent PlacesOf(VarId variable, int location) const {
    return rows_.OfRegisters(input_.variables[variable].file, location, input_.variables[variable].size_bytes);
  }

  // An address is computed long before it is used, so each variable must be addressed in one place only.
  Finding FindHomes() {
    if (addresses_.taken().empty()) return std::nullopt;
    for (const VarId id : addresses_.taken())
      rows_.OfVariable(id).ForEachRow([this](const Slice& slice) { script_.addressed.emplace_back(slice.row); });
    for (const InstId id : output_.instructions.ids()) {
      const Instruction& inst = output_.instructions[id];
      const InstId partner = subject_.pairing[id].original();
      for (int i = 0; partner.valid() && i < Count(inst.sources()); ++i) {
        if (inst.src(i).kind != OperandKind::kAddressOf) continue;
        const VarId variable = input_.instructions[partner].src(i).variable();
        const int home = homes_.try_emplace(variable, inst.src(i).offset).first->second;
        if (home < 0 || home + input_.variables[variable].size_bytes > input_.grf_count * rows_.grf_bytes()) {
          return Wrong(output_, inst, "puts ", input_.NameOf(variable), " outside the register file");
        }
        if (home != inst.src(i).offset)
          return NotProved(output_, inst, "gives ", input_.NameOf(variable), " a second address");
      }
    }
    return std::nullopt;
  }

  // What the input places may overlap. What the allocator places comes last, and overwrites whatever is there.
  void AddArrivals() {
    constexpr Step kFixed{.action = Action::kWrite, .executed = true};
    steps_.Arrive(kFixed, Grfs(0), Grfs(0));
    if (subject_.uses_stack) steps_.Arrive(kFixed, FrontEndPointers(), FrontEndPointers());
    const Extent arguments = Grfs(abi_.first_argument, abi_.argument_rows);
    if (subject_.is_function)
      steps_.Arrive({.action = Action::kWrite, .executed = true, .by_callee = true}, arguments, arguments);
    if (const std::optional<VarId> copy = input_.FindBuiltin(Builtin::kR0Copy))
      steps_.Arrive(kFixed, rows_.OfVariable(*copy), Grfs(subject_.is_function ? abi_.r0_copy : 0));
    std::vector<VarId> unplaced;
    for (const VarId id : input_.variables.ids()) {
      const Variable& variable = input_.variables[id];
      if (variable.alias.valid() || !visa::IsAllocated(variable.file)) continue;
      if (variable.output) outputs_.push_back(id);
      if (variable.builtin == Builtin::kArg || variable.builtin == Builtin::kRetval) continue;
      if (variable.placed()) {
        if (variable.file == File::kGrf || variable.input)
          steps_.Arrive(kFixed, rows_.OfVariable(id), rows_.OfVariable(id));
      } else if (variable.input && !IsReservedSpace(input_, id)) {
        unplaced.push_back(id);
      }
    }
    for (const VarId id : unplaced) {
      // An input that the output gives no register is defined all the same, and is nowhere.
      const int location = subject_.pairing.DeclaredPlaceOf(id);
      steps_.Arrive({.action = Action::kWrite}, rows_.AsDeclared(id),
                    location != Variable::kUnplaced ? PlacesOf(id, location) : Extent());
    }
    FindImplicitR0Copy();
  }

  void FindImplicitR0Copy() {
    const std::optional<VarId> declared = output_.FindBuiltin(Builtin::kR0Copy);
    const int home = declared ? output_.variables[*declared].location : Variable::kUnplaced;
    if (!subject_.is_function && home > 0 && !CopiesR0To(home)) script_.implicit_r0_copy = home;
  }

  bool CopiesR0To(int home) const {
    for (const InstId id : output_.blocks[BlockId(0)].instructions) {
      const Instruction& inst = output_.instructions[id];
      if (subject_.pairing[id].same.valid()) break;
      if (inst.is_copy() && inst.dst().is_direct(File::kGrf) && inst.dst().offset == home) return true;
    }
    return false;
  }

  // An instruction that vanished has no position among the inserted code around it. As late as possible is best,
  // because a copy then finds its source in every place that the inserted code took it to.
  Finding AddBlock(BlockId block) {
    block_ = block;
    ahead_ = input_.blocks[block].instructions;
    const IdRange<InstId> body = output_.blocks[block].instructions;
    InstId next_kept = body.first;
    for (const InstId id : body) {
      const Partner partner = subject_.pairing[id];
      while (next_kept < body.last && (next_kept < id || !subject_.pairing[next_kept].same.valid())) {
        next_kept = next_kept.next();
      }
      const InstId kept = next_kept < body.last ? subject_.pairing[next_kept].same : ahead_.last;
      const bool repeats_vanished = partner.repeated.valid() && partner.repeated < kept;
      if (Finding finding = AddVanished(repeats_vanished ? partner.repeated.next() : partner.same)) return finding;
      steps_.MoveTo(block, partner.same, id);
      if (!partner.same.valid()) {
        AddInserted(id);
      } else if (Finding finding = AddKept(partner.same, output_.instructions[id])) {
        return finding;
      }
    }
    return AddVanished(ahead_.last);
  }

  Finding AddVanished(InstId end) {
    for (; ahead_.first < end; ahead_.first = ahead_.first.next()) {
      const Instruction& inst = input_.instructions[ahead_.first];
      steps_.MoveTo(block_, ahead_.first, InstId());
      // A pre-assigned variable shares its rows with others, and is taken to live on.
      if (inst.opcode == Opcode::kPseudoKill && inst.dst().is_variable() &&
          !input_.variables[inst.dst().variable()].placed()) {
        steps_.Add(kForgetStep, rows_.OfVariable(inst.dst().variable()));
      }
      if (IsMarker(inst.opcode)) continue;
      if (!IsPure(inst)) {
        const Verdict verdict = subject_.pairing.guessed() ? Verdict::kNotProved : Verdict::kWrong;
        return Object(verdict, input_, inst, "is missing from the output");
      }
      if (subject_.is_function && MasksSurface(inst) && inst.dst().is_variable()) surface_ = inst.dst().variable();
      if (IsParallelCopy(inst) && AddVanishedCopy(inst)) continue;
      for (const Port port : kPorts) {
        if (Reads(inst, port)) steps_.Add(kReadStep, rows_.OfInput(inst, port));
      }
      for (const Port port : {Port::kDst, Port::kFlag}) {
        if (Writes(inst, port)) steps_.Add(WriteStep(inst, port), rows_.OfInput(inst, port));
      }
    }
    return std::nullopt;
  }

  bool AddVanishedCopy(const Instruction& copy) {
    const Extent to = rows_.OfInput(copy, Port::kDst);
    const Extent from = rows_.OfInput(copy, Port::kSrc0);
    if (to.first_row == from.first_row && to.offset == from.offset) return true;
    // The steps take one row after another, so none may read what an earlier one wrote.
    const bool overlaps = to.footprint.begin < from.footprint.end && from.footprint.begin < to.footprint.end;
    if (to.first_row == from.first_row && overlaps) return false;
    steps_.Alias(WriteStep(copy, Port::kDst), to, from);
    return true;
  }

  void AddInserted(InstId id) {
    const Instruction& inst = output_.instructions[id];
    if (IsMarker(inst.opcode) || IsIdle(inst.opcode) || inst.role == Role::kHardware) return;
    const InstId repeated = subject_.pairing[id].repeated;
    if (!repeated.valid()) return steps_.Add(Action::kExecute);
    if (inst.predicated()) steps_.Add(Action::kGuard);
    steps_.Repeat(repeated, inst);
  }

  Finding AddKept(InstId id, const Instruction& inst) {
    const Instruction& original = input_.instructions[id];
    ahead_.first = id.next();
    for (const Port port : kPorts) {
      if (!IsAllocated(original[port]) || !Reads(original, port)) continue;
      steps_.Add(kReadStep, rows_.OfInput(original, port), rows_.OfOutput(inst, port));
      if (!original[port].indirect || port == Port::kDst) continue;
      if (Finding finding = CheckIndirectOverlap(original, inst, port)) return finding;
      AddIndirect(kReadStep, original, port);
    }
    const bool executed = CarriesFacts(original);
    if (executed) steps_.Add(Action::kExecute);
    for (const Port port : {Port::kDst, Port::kFlag}) {
      if (IsAllocated(original[port]) && Writes(original, port)) AddWrite(original, inst, port, executed);
    }
    if (original.dst().indirect) {
      if (Finding finding = CheckIndirectWrite(original, inst)) return finding;
      AddIndirect({.action = Action::kWrite, .masked = !inst.no_mask, .conditional = true}, original, Port::kDst);
    }
    return original.ends_block() ? AddTransfer(inst) : std::nullopt;
  }

  void AddWrite(const Instruction& original, const Instruction& inst, Port port, bool executed) {
    Step write = WriteStep(original, port);
    write.executed = executed;
    const Extent values = rows_.OfInput(original, port);
    const Extent places = rows_.OfOutput(inst, port);
    steps_.Add(write, values, places);
    // A response may be longer than its variable.
    const int excess = values.footprint.end - (values.bits ? 8 : 1) * values.size_bytes;
    if (excess > 0) steps_.Clobber(places, places.footprint.end - excess);
  }

  // Whether the input itself has the destination in the registers of that variable.
  bool WritesInsidePlaced(const Instruction& original, VarId id) const {
    const Operand& dst = original.dst();
    const Variable& target = input_.variables[id];
    const int base = dst.is_variable() ? input_.variables[dst.variable()].location : 0;
    const Footprint written = FootprintOf(original, Port::kDst, rows_.grf_bytes());
    return target.placed() && base >= 0 && dst.is_direct(File::kGrf) && base + written.end > target.location &&
           base + written.begin < target.location + target.size_bytes;
  }

  // An indirect source may lie anywhere in its targets, so a destination must keep clear of them.
  Finding CheckIndirectOverlap(const Instruction& original, const Instruction& inst, Port source) {
    if (inst.exec_size == 1 || !inst.dst().is_direct(File::kGrf)) return std::nullopt;
    const Footprint dst = FootprintOf(inst, Port::kDst, rows_.grf_bytes());
    for (const VarId target : addresses_.TargetsOf(original, source)) {
      const auto home = homes_.find(target);
      if (home == homes_.end() || (original.dst().is_variable() && original.dst().variable() == target)) continue;
      if (WritesInsidePlaced(original, target)) continue;
      if (dst.begin < home->second + input_.variables[target].size_bytes && home->second < dst.end) {
        return NotProved(output_, inst, "has a destination inside ", input_.NameOf(target), ", which it may read");
      }
    }
    return std::nullopt;
  }

  Finding CheckIndirectWrite(const Instruction& original, const Instruction& inst) {
    for (const VarId target : addresses_.TargetsOf(original, Port::kDst)) {
      const auto home = homes_.find(target);
      if (home == homes_.end() || home->second == input_.variables[target].location) continue;
      if (home->second < WithheldGrfs(input_) * rows_.grf_bytes())
        return Wrong(output_, inst, "may write ", input_.NameOf(target), ", which is in a register that is withheld");
    }
    return std::nullopt;
  }

  void AddIndirect(const Step& pattern, const Instruction& original, Port port) {
    for (const VarId target : addresses_.TargetsOf(original, port)) {
      const auto home = homes_.find(target);
      // With no home, every `&V` has vanished, and no address that the output holds points to V.
      if (home != homes_.end()) steps_.Add(pattern, rows_.OfVariable(target), PlacesOf(target, home->second));
    }
  }

  Finding AddTransfer(const Instruction& inst) {
    const FlowBlock& block = subject_.graph[block_];
    if (inst.opcode == Opcode::kCall)
      return AddReturnAddress({.action = Action::kWrite}, block.callee, inst, Port::kDst);
    if (inst.opcode == Opcode::kReturn) return AddReturnAddress(kReadStep, block.routine, inst, Port::kSrc0);
    if (block.stack_call) AddStackCall(inst);
    if (inst.opcode == Opcode::kStackReturn) {
      ReadArea(shapes_->returned());
      steps_.Add(Action::kReturn);
    }
    return block.exit ? ReadOutputs(inst) : std::nullopt;
  }

  Finding AddReturnAddress(const Step& pattern, RoutineId routine, const Instruction& inst, Port port) {
    if (!inst[port].is_direct(File::kGrf)) return Wrong(output_, inst, "has no GRF for the return address");
    const Extent address{
        rows_.ReturnAddressOf(routine).index(), abi_.return_address_bytes(), rows_.grf_bytes(), false, 0,
        {.end = abi_.return_address_bytes()}};
    steps_.Add(pattern, address, rows_.OfOutput(inst, port));
    return std::nullopt;
  }

  void ReadArea(const AreaMask& area) {
    steps_.Add(kReadStep, FrontEndPointers(), FrontEndPointers());
    for (int row = 0; row < Count(area); ++row) {
      const Extent grf = Grfs(abi_.first_argument + row);
      const StepId first = script_.steps.next_id();
      if (area[row] != 0) steps_.Add(kReadStep, grf, grf);
      if (first != script_.steps.next_id()) script_.steps[first].mask &= area[row];
    }
  }

  void AddStackCall(const Instruction& inst) {
    ReadArea(shapes_->ArgumentsOf(block_));
    steps_.Add(Action::kCall);
    const Step result{.action = Action::kWrite, .conditional = inst.predicated(), .by_callee = true};
    steps_.Add(result, FrontEndPointers(), FrontEndPointers());
    const Extent results = Grfs(abi_.first_argument, shapes_->result_rows());
    const Extent rest = Grfs(abi_.first_argument + shapes_->result_rows(), abi_.argument_rows - shapes_->result_rows());
    steps_.Add(result, results, results);
    // What the input has there is undefined if the call is made, and otherwise is still in place.
    if (inst.predicated()) return steps_.Add({.action = Action::kClobber}, rest, rest);
    steps_.Add(kForgetStep, rest);
    steps_.Clobber(rest);
  }

  Finding ReadOutputs(const Instruction& exit) {
    for (const VarId id : outputs_) {
      const Variable& variable = input_.variables[id];
      const int location = variable.placed() ? variable.location : subject_.pairing.DeclaredPlaceOf(id);
      if (id == surface_ && location == abi_.header * rows_.grf_bytes() + Abi::kSurfaceByte) continue;
      if (location == Variable::kUnplaced) {
        return NotProved(output_, exit, "outputs ", input_.NameOf(id), ", whose declare has no register");
      }
      steps_.Add(kReadStep, rows_.AsDeclared(id), PlacesOf(id, location));
    }
    return std::nullopt;
  }

  const Subject& subject_;
  const Kernel& input_;
  const Kernel& output_;
  const RowTable& rows_;
  const Abi abi_;
  Addresses addresses_;
  std::optional<CallShapes> shapes_;
  Script& script_;
  StepWriter steps_;
  absl::flat_hash_map<VarId, int> homes_;
  std::vector<VarId> outputs_;
  VarId surface_;  // a function need not compute the scratch surface, since the ABI keeps it
  BlockId block_;
  IdRange<InstId> ahead_;  // the input's instructions in the block that have no steps yet
};

}  // namespace

Finding WriteScript(const Subject& subject, Script& script) { return ScriptWriter(subject, script).Write(); }

}  // namespace spillway::regalloc::check
