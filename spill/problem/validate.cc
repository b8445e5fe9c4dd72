#include "spill/problem/validate.h"

#include <algorithm>
#include <bit>
#include <string_view>
#include <vector>

#include "spill/problem/classes.h"
#include "spill/problem/culprit.h"
#include "spill/problem/files.h"
#include "spill/problem/side_lists.h"
#include "visa/support/limits.h"
#include "visa/support/status.h"
#include "visa/support/units.h"

namespace spillway::spill {
namespace {

using host::InstructionKind;
using host::kNone;

// Why something is malformed, or null.
using Fault = const char*;

bool IsIndex(int index, int count) { return static_cast<unsigned>(index) < static_cast<unsigned>(count); }

class Validator {
 public:
  Validator(const visa::Target& target, const host::Problem& problem)
      : target_(target), machine_(target.description()), problem_(problem) {}

  absl::Status Run() {
    SPILLWAY_RETURN_IF_ERROR(CheckWhole());
    SPILLWAY_RETURN_IF_ERROR(CheckFiles());
    shapes_.reserve(problem_.variables.size());
    for (int id = 0; id < Count(problem_.variables); ++id) {
      if (const Fault fault = AddVariable(problem_.variables[id])) return Blamed({.variable = id}, BadInput(fault));
    }
    SPILLWAY_RETURN_IF_ERROR(CheckBlocks());
    SPILLWAY_RETURN_IF_ERROR(CheckEdges());
    for (int block = 0; block < Count(problem_.blocks); ++block) {
      in_subroutine_ |= problem_.blocks[block].starts_subroutine;
      const int end = EndOf(block);
      for (int id = problem_.blocks[block].first_instruction; id < end; ++id)
        SPILLWAY_RETURN_IF_ERROR(CheckInstruction(id, block, end));
    }
    return absl::OkStatus();
  }

 private:
  struct FileShape {
    int row_bytes = 0;
    int rows = 0;
    int units_per_byte = 1;
  };
  struct VariableShape {
    int units = 0;
    int file = 0;
  };

  int EndOf(int block) const {
    return block + 1 < Count(problem_.blocks) ? problem_.blocks[block + 1].first_instruction
                                              : Count(problem_.instructions);
  }

  absl::Status CheckWhole() const {
    if (problem_.instructions.size() > visa::kMaxProblemInstructions || problem_.operands.size() > visa::kMaxOperands ||
        problem_.variables.size() > visa::kMaxProblemVariables || problem_.blocks.size() > visa::kMaxProblemBlocks ||
        problem_.edges.size() > visa::kMaxEdges) {
      return BadInput("a problem has at most ", visa::kMaxProblemInstructions, " instructions, ", visa::kMaxOperands,
                      " operands, ", visa::kMaxProblemVariables, " variables, ", visa::kMaxProblemBlocks,
                      " blocks and ", visa::kMaxEdges, " edges");
    }
    if (problem_.blocks.empty()) return BadInput("a problem needs a block");
    if (problem_.mode != kNone && !IsIndex(problem_.mode, Count(machine_.modes)))
      return BadInput(machine_.name, " has no mode ", problem_.mode);
    const int first_owned =
        problem_.instructions.empty() ? Count(problem_.operands) : problem_.instructions[0].first_operand;
    return first_owned == 0 ? absl::OkStatus() : BadInput("the first instruction must start at operand 0");
  }

  Fault FaultOf(const host::FileSettings& settings) const {
    const int bytes = settings.register_bytes;
    if (bytes != 0 && (!IsPowerOfTwo(bytes) || bytes > machine_.files[settings.file].register_bits / 8))
      return "register_bytes must be a power of two, and no more than a register has";
    const std::vector<int>& sizes = settings.spill_sizes;
    if (!sizes.empty() && (std::ranges::min(sizes) != 1 || std::ranges::max(sizes) > host::RegisterMask::kSize))
      return "spill sizes must be from 1 to 512 registers, and include 1";
    if (settings.widest_spill < 1 || settings.widest_spill > host::RegisterMask::kSize)
      return "widest_spill must be from 1 to 512 registers";
    if (settings.spare_register_above_bytes < kNone || settings.masked_spill_bytes < 0)
      return "a number of bytes is negative";
    return nullptr;
  }

  absl::Status CheckFiles() {
    mode_ = ModeOf(target_, problem_);
    for (const visa::FileDescription& file : machine_.files)
      files_.push_back({file.register_bits / 8, file.registers[mode_]});
    std::vector<bool> seen(files_.size());
    for (const host::FileSettings& settings : problem_.files) {
      if (!IsIndex(settings.file, Count(files_))) return BadInput(machine_.name, " has no file ", settings.file);
      const Fault fault = seen[settings.file] ? "it has settings twice" : FaultOf(settings);
      if (fault != nullptr)
        return Blamed({.file = settings.file}, BadInput("file ", machine_.files[settings.file].name, ": ", fault));
      seen[settings.file] = true;
      FileShape& file = files_[settings.file];
      file.units_per_byte = settings.counts_bits ? 8 : 1;
      if (settings.register_bytes != 0)
        file.rows *= std::exchange(file.row_bytes, settings.register_bytes) / settings.register_bytes;
    }
    return absl::OkStatus();
  }

  Fault AddVariable(const host::Variable& variable) {
    if (!IsIndex(variable.register_class, Count(machine_.classes))) return "the machine has no such class";
    const visa::ClassBankId bank = target_.FactsOf(visa::ClassId(variable.register_class)).bank;
    if (!bank.valid()) return "its class does not resolve to one bank";
    const int index = target_.FactsOf(bank).file;
    const FileShape& file = files_[index];
    if (file.row_bytes == 0) return "the registers of its file are smaller than a byte";
    const int size = variable.size_bytes != 0 ? variable.size_bytes
                                              : CeilDiv(machine_.classes[variable.register_class].bits[mode_], 8);
    if (size <= 0 || size > visa::kMaxVariableRows * file.row_bytes)
      return "its size must be from 1 byte to 1024 registers";
    const int alignment = variable.alignment_bytes;
    if (alignment != 0 && (!IsPowerOfTwo(alignment) || alignment > (1 << 16)))
      return "its alignment must be a power of two, up to 65536";
    if (variable.input > host::Input::kForActive || variable.spilling > host::Spilling::kAlways ||
        variable.channels > host::Channels::kAll)
      return "it has a value that its enumeration lacks";
    if (variable.spilling == host::Spilling::kAlways && !target_.FactsOf(bank).spills())
      return "it is always to be spilled, but its bank never spills";
    shapes_.push_back({size * file.units_per_byte, index});
    if (variable.fixed_byte == kNone) return nullptr;
    if (variable.fixed_byte < 0 || variable.fixed_byte > file.rows * file.row_bytes - size)
      return "its fixed place is outside its file";
    const bool keeps = variable.spilling == host::Spilling::kNever || variable.spilling == host::Spilling::kOnlyAtCalls;
    return keeps ? "a fixed variable may be spilled, unless its registers are reserved" : nullptr;
  }

  absl::Status CheckBlocks() const {
    const host::Block& entry = problem_.blocks.front();
    if (entry.first_instruction != 0 || entry.starts_subroutine)
      return BadInput("block 0: it must start at instruction 0, and is no subroutine");
    for (int block = 0; block < Count(problem_.blocks); ++block) {
      if (problem_.blocks[block].first_instruction > EndOf(block))
        return BadInput("block ", block, ": it starts after the next block, or after the last instruction");
      if (!(problem_.blocks[block].frequency >= 0))
        return BadInput("block ", block, ": its frequency must be 0 or more");
    }
    return absl::OkStatus();
  }

  Fault AddEdge(const host::Edge& edge) {
    if (!IsIndex(edge.from, Count(problem_.blocks)) || !IsIndex(edge.to, Count(problem_.blocks)))
      return "it names a block that does not exist";
    if (edge.kind > host::EdgeKind::kSkip) return "it has no such kind";
    if (edge.to == 0) return "it leads to the entry, which must run only once; put an empty block before the loop";
    const bool skips = edge.kind == host::EdgeKind::kSkip;
    if ((skips || edge.kind == host::EdgeKind::kChannels) && edge.to <= edge.from)
      return "its kind must lead to a later block";
    if (skips && std::exchange(has_skip_[edge.from], 1) != 0) return "a block has at most one kSkip edge";
    if (!skips) has_successor_[edge.from] = 1;
    return nullptr;
  }

  absl::Status CheckEdges() {
    has_successor_.resize(problem_.blocks.size());
    has_skip_.resize(problem_.blocks.size());
    for (int id = 0; id < Count(problem_.edges); ++id) {
      const host::Edge& edge = problem_.edges[id];
      if (const Fault fault = AddEdge(edge))
        return BadInput("edge ", id, ", from block ", edge.from, " to ", edge.to, ": ", fault);
    }
    return absl::OkStatus();
  }

  absl::Status CheckInstruction(int id, int block, int end_of_block) const {
    const host::Instruction& inst = problem_.instructions[id];
    const int end =
        id + 1 < Count(problem_.instructions) ? problem_.instructions[id + 1].first_operand : Count(problem_.operands);
    if (inst.first_operand > end || end > Count(problem_.operands))
      return Blamed({id}, BadInput("its operands must end where those of the next start"));
    const std::span<const host::Operand> operands(problem_.operands.data() + inst.first_operand,
                                                  end - inst.first_operand);
    for (const host::Operand& operand : operands) {
      if (const Fault fault = FaultOf(operand))
        return Blamed({id}, BadInput("operand ", &operand - operands.data(), ": ", fault));
    }
    Fault fault = FaultOf(inst, operands);
    if (fault == nullptr) fault = FaultOfPosition(id, block, end_of_block);
    return fault == nullptr ? absl::OkStatus() : Blamed({id}, BadInput(fault));
  }

  int SizeOf(const host::Operand& operand) const {
    return operand.size != 0 ? operand.size : shapes_[operand.variable].units - operand.offset;
  }

  Fault FaultOf(const host::Operand& operand) const {
    if (!IsIndex(operand.variable, variable_count_)) return "its variable does not exist";
    const VariableShape& variable = shapes_[operand.variable];
    if (!IsIndex(operand.offset, variable.units) || !IsIndex(operand.size, variable.units - operand.offset + 1))
      return "it reaches outside its variable";
    if (operand.effect > host::Effect::kKill || operand.reach > host::Reach::kImplied ||
        operand.channels > host::Channels::kAll || operand.overlap > host::Overlap::kHalves)
      return "it has a value that its enumeration lacks";
    if (operand.effect != host::Effect::kRead && operand.overlap > host::Overlap::kApart)
      return "only a source can have that rule for overlap";
    if ((operand.pitch & (operand.pitch - 1)) != 0) return "its pitch must be a power of two";
    if (!IsIndex(operand.read_port - kNone, 4)) return "its read port must be from 0 to 2";
    const bool is_usual = operand.period == 0 && operand.header == 0 && operand.lowest_register == kNone &&
                          operand.highest_register == kNone && !operand.stays && operand.effect != host::Effect::kKill;
    return is_usual ? nullptr : FaultOfRareFields(operand);
  }

  Fault FaultOfRareFields(const host::Operand& operand) const {
    const FileShape& file = files_[shapes_[operand.variable].file];
    const int row_units = file.row_bytes * file.units_per_byte;
    const bool is_fixed = problem_.variables[operand.variable].fixed_byte != kNone;
    if (operand.period % row_units != 0 || operand.header % row_units != 0 || operand.period > 255 * row_units)
      return "its period and its header must be whole registers, at most 255";
    if (operand.stays && !is_fixed) return "it is to stay in a fixed place, but its variable has none";
    if (operand.effect == host::Effect::kKill && (is_fixed || SizeOf(operand) != shapes_[operand.variable].units))
      return "a kill must name a whole variable that is not fixed";
    if (operand.lowest_register == kNone && operand.highest_register == kNone) return nullptr;
    if (operand.lowest_register < 0 || operand.highest_register >= file.rows)
      return "its registers are outside its file";
    const int first =
        operand.offset + (is_fixed ? problem_.variables[operand.variable].fixed_byte * file.units_per_byte : 0);
    const int rows = (first + SizeOf(operand) - 1) / row_units - first / row_units + 1;
    if (operand.highest_register - operand.lowest_register + 1 < rows)
      return "it is larger than its range of registers";
    const RegisterSet own = RegisterSet::Range(first / row_units, first / row_units + rows);
    const bool cannot_move =
        is_fixed && (own & ~host::ToSet(SettingsOf(problem_, shapes_[operand.variable].file).reserved)).None();
    return cannot_move && (own & ~RangeOf(operand)).Any() ? "it is in reserved registers outside its range" : nullptr;
  }

  bool MayLeaveFixedPlace(const host::Operand& operand) const {
    return problem_.variables[operand.variable].fixed_byte != kNone && operand.reach == host::Reach::kNamed &&
           !operand.stays && operand.lowest_register == kNone;
  }

  Fault FaultOf(const host::Instruction& inst, std::span<const host::Operand> operands) const {
    if (inst.kind > InstructionKind::kParallelCopy) return "it has no such kind";
    if (inst.memory > host::Memory::kBarrier) return "it has no such use of memory";
    if (inst.latency < 0 || inst.latency > (1 << 20)) return "its latency must be from 0 to 1048576";
    if (inst.kind != InstructionKind::kSubroutineCall && (inst.callee != kNone || inst.conditional))
      return "only a subroutine call has a callee, or is conditional";
    if (inst.kind == InstructionKind::kJoin && !operands.empty()) return "a join has no operands";
    if (inst.kind == InstructionKind::kCall &&
        std::ranges::any_of(operands, [this](const host::Operand& operand) { return MayLeaveFixedPlace(operand); }))
      return "a call's operand of a fixed variable needs `stays` or a range, since it could be placed anywhere";
    if (inst.kind != InstructionKind::kCopy && !inst.repeatable) return nullptr;
    const bool computes = inst.kind == InstructionKind::kOrdinary || inst.kind == InstructionKind::kCopy;
    const host::Operand* result = nullptr;
    for (const host::Operand& operand : operands) {
      if (operand.effect == host::Effect::kRead) continue;
      if (std::exchange(result, &operand) != nullptr) return "a copy or a repeatable instruction has one result";
    }
    if (result == nullptr || result->effect == host::Effect::kKill || !computes)
      return "a copy or a repeatable instruction has one result, and is no branch or call";
    if (inst.kind != InstructionKind::kCopy) return nullptr;
    const host::Operand& source = operands.front();
    const bool matches = &source != result && shapes_[source.variable].file == shapes_[result->variable].file &&
                         SizeOf(source) == SizeOf(*result) && source.pattern == result->pattern &&
                         source.reach == host::Reach::kNamed && result->reach == host::Reach::kNamed;
    return matches ? nullptr : "a copy names its source first, and a result with the same file, size and pattern";
  }

  Fault FaultOfPosition(int id, int block, int end_of_block) const {
    const host::Instruction& inst = problem_.instructions[id];
    const bool is_last = id + 1 == end_of_block;
    switch (inst.kind) {
      case InstructionKind::kJoin:
        return id == problem_.blocks[block].first_instruction ? nullptr : "a join must be first in its block";
      case InstructionKind::kBranch:
        return is_last ? nullptr : "a branch must be last in its block";
      case InstructionKind::kSubroutineCall:
        return IsIndex(inst.callee, Count(problem_.blocks)) && problem_.blocks[inst.callee].starts_subroutine
                   ? nullptr
                   : "its callee must be a block that starts a subroutine";
      case InstructionKind::kSubroutineReturn:
        return is_last && in_subroutine_ && has_successor_[block] == 0
                   ? nullptr
                   : "a return must be last in a block of a subroutine, with no edge out";
      default:
        return nullptr;
    }
  }

  const visa::Target& target_;
  const visa::TargetDescription& machine_;
  const host::Problem& problem_;
  int variable_count_ = Count(problem_.variables);
  int mode_ = 0;
  std::vector<FileShape> files_;
  std::vector<VariableShape> shapes_;
  std::vector<uint8_t> has_successor_;
  std::vector<uint8_t> has_skip_;
  bool in_subroutine_ = false;
};

}  // namespace

absl::Status ValidateProblem(const visa::Target& target, const host::Problem& problem) {
  SPILLWAY_RETURN_IF_ERROR(Validator(target, problem).Run());
  return ValidateSideLists(target, problem);
}

}  // namespace spillway::spill
