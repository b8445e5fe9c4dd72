#include "visa/ir/validate.h"

#include <algorithm>

#include "visa/ir/footprint.h"
#include "visa/support/limits.h"
#include "visa/support/status.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

constexpr int kMaxChannels = 32;
constexpr int kFlagBits = 32;

// Each check returns what is wrong, or an empty string.
class InstructionCheck {
 public:
  InstructionCheck(const Kernel& kernel, const Instruction& inst)
      : kernel_(kernel), inst_(inst), row_(kernel.grf_bytes()) {}

  std::string Run() const {
    if (std::string fault = CheckShape(); !fault.empty()) return fault;
    for (const Port port : kPorts) {
      if (!inst_[port].present()) continue;
      if (std::string fault = CheckKind(port); !fault.empty()) return fault;
      if (!inst_[port].is_storage()) continue;
      if (std::string fault = CheckStorage(port); !fault.empty()) return fault;
    }
    return {};
  }

 private:
  bool IsControl() const { return IsBranch(inst_.opcode) || IsJoin(inst_.opcode); }

  std::string CheckShape() const {
    const OpcodeInfo& info = InfoOf(inst_.opcode);
    if (!IsPowerOfTwo(inst_.exec_size) || inst_.mask_offset + inst_.exec_size > kMaxChannels) {
      return "the execution size must be a power of two, and end at channel 32 or before";
    }
    const int sources = Count(inst_.sources());
    if (sources < info.min_sources || sources > info.max_sources)
      return Concat(info.name, " takes ", info.max_sources, " sources");
    if (!IsControl() && info.has_dst != inst_.dst().present())
      return Concat(info.name, info.has_dst ? " needs a" : " takes no", " destination");
    if ((inst_.predicated() || inst_.writes_flag()) != inst_.flag().is_storage())
      return "a predicate or condition modifier needs a flag";
    if (inst_.condition != Condition::kNone && (!IsArithmetic(inst_.opcode) || IsDpas(inst_.opcode))) {
      return Concat(info.name, " takes no condition modifier");
    }
    if (inst_.end_of_thread && (!IsSend(inst_.opcode) || inst_.predicated() || inst_.dst_rows != 0)) {
      return "only an unpredicated send with no response can end the thread";
    }
    if (inst_.predicated() && !TakesPredicate(inst_.opcode) && !inst_.inserted())
      return Concat(info.name, " cannot be predicated");
    if (IsSimdBranch(inst_.opcode) &&
        (inst_.mask_offset != 0 || inst_.exec_size < kernel_.simd_size || inst_.no_mask)) {
      return Concat(info.name, " must cover all ", kernel_.simd_size, " channels, without NoMask");
    }
    return IsSend(inst_.opcode) ? CheckSend() : std::string();
  }

  std::string CheckSend() const {
    const bool has_second = IsSplitSend(inst_.opcode) && inst_.src(1).is_storage();
    // A sendg may have no payload at all.
    const bool has_none =
        IsGeneralSend(inst_.opcode) && inst_.src(0).kind == OperandKind::kNull && inst_.src0_rows == 0;
    if (!has_none && (!inst_.src(0).is_storage() || inst_.src0_rows == 0))
      return "a send needs a payload of at least one GRF";
    if (inst_.src1_rows != 0 && !has_second) return "src1Len is not 0, but there is no second payload";
    if (!inst_.descriptor().is_immediate() && !inst_.descriptor().is_storage())
      return "a descriptor is an immediate or a register";
    return IsGeneralSend(inst_.opcode) ? CheckGeneralSend() : std::string();
  }

  std::string CheckGeneralSend() const {
    const auto is_in_s0 = [](const Operand& each) {
      return each.kind == OperandKind::kRegister && each.is_direct(File::kSpecial) &&
             each.id == static_cast<int>(Special::kS0) && SizeOf(each.type) == 8;
    };
    if (!inst_.descriptor().is_immediate()) return "the descriptor of a sendg is an immediate";
    const bool has_second = inst_.src(4).present();
    if (has_second ? is_in_s0(inst_.src(2)) && is_in_s0(inst_.src(4))
                   : is_in_s0(inst_.src(2)) || inst_.src(2).kind == OperandKind::kNull)
      return {};
    return "a sendg takes a surface or a base address from a qword of s0, such as s0.7:uq; Spillway does not allocate "
           "s0";
  }

  std::string CheckKind(Port port) const {
    const Operand& operand = inst_[port];
    const bool takes_label = TakesLabels(inst_.opcode) && port < Port::kDst;
    if (takes_label != (operand.kind == OperandKind::kLabel))
      return takes_label ? "expected a label" : "unexpected label";
    if (takes_label && !kernel_.blocks.ids().contains(operand.label())) return "the label names no block";
    if (port == Port::kDst && !operand.is_storage() && operand.kind != OperandKind::kNull)
      return "a destination must be a register";
    if (port == Port::kDst && (operand.negate || operand.absolute)) return "a destination takes no modifier";
    if (operand.is_variable() || operand.kind == OperandKind::kAddressOf) {
      if (!kernel_.variables.ids().contains(operand.variable())) return "the operand names no variable of this kernel";
      const Variable& variable = kernel_.variables[operand.variable()];
      if (!IsAllocated(variable.file) || variable.size_bytes == 0) {
        return Concat("'", kernel_.NameOf(operand.variable()), "' has no storage that Spillway allocates",
                      variable.file == File::kSpecial ? "; name s0 and its kin by register, as in s0.2:uq" : "");
      }
    }
    if (operand.kind == OperandKind::kAddressOf &&
        (kernel_.variables[operand.variable()].file != File::kGrf || !IsArithmetic(inst_.opcode))) {
      return "only arithmetic can take an address, and only that of a GRF variable";
    }
    if (HasWorkspace(inst_.opcode) && port == Port::kDst && (!operand.is_direct(File::kGrf) || !inst_.no_mask))
      return "this intrinsic is NoMask, and its destination is in a GRF";
    if (inst_.opcode == Opcode::kPseudoKill && port == Port::kDst && !operand.is_storage())
      return "pseudo_kill needs a variable";
    return {};
  }

  bool IsBlockOperand(Port port) const { return visa::IsBlockOperand(inst_, port); }

  std::string CheckStorage(Port port) const {
    const Operand& operand = inst_[port];
    if (operand.offset < 0 || operand.region.width == 0) return "the operand's offset or region is out of range";
    if (operand.indirect && (!IsArithmetic(inst_.opcode) || IsBlockOperand(port)))
      return "this operand cannot be indirect";
    if (operand.indirect && operand.file != File::kAddress && operand.file != File::kGrf)
      return "an indirect operand needs an address register";
    if (operand.region.vertical == Region::kPerAddress && (!operand.indirect || port == Port::kDst))
      return "only an indirect source takes a <w,h> region";
    if (port == Port::kDst && !IsBlockOperand(port) && (operand.region.width != 1 || operand.region.vertical == 0)) {
      return "a destination's region is <stride>, with a stride of at least 1";
    }
    if (operand.type == Type::kNone && !IsBlockOperand(port)) return "the operand needs a type";
    if (IsVector(operand.type)) return "only an immediate can have a vector type";
    if (IsBlockOperand(port)) {
      if (operand.file != File::kGrf || StartOf(operand) % AlignmentOfBlock(port) != 0)
        return "this operand must start on a GRF boundary";
    }
    return CheckBounds(port);
  }

  // The src2 of a dpas starts on one of its own rows, which may be as short as 8 bytes, and so does a scale.
  int AlignmentOfBlock(Port port) const {
    return IsDpas(inst_.opcode) && port >= Port::kSrc2 && port < Port::kDst ? 8 : row_;
  }

  // The byte of the file for a placed operand; otherwise the byte of its variable.
  int StartOf(const Operand& operand) const {
    return operand.offset + (operand.is_variable() ? std::max(0, kernel_.variables[operand.variable()].location) : 0);
  }

  std::string CheckBounds(Port port) const {
    const Operand& operand = inst_[port];
    Footprint footprint = FootprintOf(inst_, port, row_);
    // With the narrowest precisions, an operand has a quarter of its most, and a scale only its first group.
    if (MayBeShorter(inst_, port))
      footprint.end = footprint.begin +
                      (port > Port::kSrc2 ? ScaleBytes(inst_, port) : CeilDiv(footprint.end - footprint.begin, 4));
    if (footprint.empty() || (port == Port::kFlag && operand.file != File::kFlag)) return {};
    const int scale = UnitsPerByte(operand.file);
    const int base = scale * (StartOf(operand) - operand.offset);
    if (!IsAllocated(operand.file)) return footprint.end > 16 * row_ ? "the operand runs past its register" : "";
    if (!operand.indirect && port != Port::kFlag && StartOf(operand) % SizeOf(operand.type) != 0) {
      return "the operand is not aligned to its type";
    }
    const bool placed = !operand.is_variable() || kernel_.variables[operand.variable()].placed();
    if (placed && base + footprint.end > scale * kernel_.target->FileBytes(operand.file, kernel_.grf_count)) {
      return Concat("the operand runs past the last ", NameOf(operand.file), " register");
    }
    const int first = base + footprint.begin;
    const int last = base + footprint.end - 1;
    if (operand.file == File::kFlag) {
      // A flag that is used as a vector of booleans is left to legalisation.
      const bool too_wide = placed ? first / kFlagBits != last / kFlagBits : last >= kFlagBits;
      return too_wide && (port == Port::kFlag || inst_.exec_size == 1) ? "the operand runs past its flag register" : "";
    }
    if (operand.file == File::kGrf && !IsBlockOperand(port) && !IsIntrinsic(inst_.opcode) &&
        last / row_ - first / row_ >= kernel_.target->intel().operand_grfs) {
      return Concat("an operand spans at most ", kernel_.target->intel().operand_grfs == 2 ? "two" : "four", " GRFs");
    }
    if (!operand.is_variable()) return {};
    const int size = kernel_.variables[operand.variable()].size_bytes;
    // A message may be longer than its variable, and so may what we allow for a workspace.
    const bool may_overrun = IsPayload(inst_, port) || (HasWorkspace(inst_.opcode) && port == Port::kDst);
    const bool inside =
        may_overrun && !IsScratchIntrinsic(inst_.opcode) ? footprint.begin < size : footprint.end <= size;
    return inside ? ""
                  : Concat("the operand runs past the ", size, " bytes of '", kernel_.NameOf(operand.variable()), "'");
  }

  const Kernel& kernel_;
  const Instruction& inst_;
  int row_;
};

absl::Status CheckVariables(const Kernel& kernel) {
  for (const VarId id : kernel.variables.ids()) {
    const Variable& variable = kernel.variables[id];
    if (variable.alias.valid() || !IsAllocated(variable.file) || kernel.allocated) continue;
    const int capacity = kernel.target->FileBytes(variable.file, kernel.grf_count);
    const int limit = variable.file == File::kFlag ? 4 : variable.file == File::kAddress ? capacity : kMaxVariableBytes;
    // Every dump has aliases of the argument area, also in modes that are too small for stack calls.
    const bool overruns =
        variable.placed() && variable.builtin == Builtin::kNone && variable.location + variable.size_bytes > capacity;
    if (variable.size_bytes < 0 || variable.size_bytes > limit || overruns) {
      return BadInput(kernel.path, ": '", kernel.NameOf(id), "' does not fit in the ", NameOf(variable.file),
                      " registers");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckBlock(const Kernel& kernel, const Block& block) {
  for (const InstId id : block.instructions) {
    const Instruction& inst = kernel.instructions[id];
    std::string fault = InstructionCheck(kernel, inst).Run();
    if (IsJoin(inst.opcode) && id != block.instructions.first) fault = "a join or endif must come right after a label";
    if (inst.ends_block() && id.next() != block.instructions.last) fault = "a branch must end its block";
    if (!fault.empty()) return BadInput(Where(kernel, inst), ": ", fault);
  }
  return absl::OkStatus();
}

}  // namespace

std::string Where(const Kernel& kernel, const Instruction& inst) { return Concat(kernel.path, ":", inst.line); }

absl::Status Validate(const Kernel& kernel) {
  if (kernel.instructions.empty()) return BadInput(kernel.path, ": the kernel has no instructions");
  if (kernel.instructions.size() > kMaxInstructions || kernel.variables.size() > kMaxVariables ||
      kernel.blocks.size() > kMaxBlocks) {
    return BadInput(kernel.path, ": a kernel has at most ", kMaxInstructions, " instructions, ", kMaxVariables,
                    " variables and ", kMaxBlocks, " blocks");
  }
  SPILLWAY_RETURN_IF_ERROR(CheckVariables(kernel));
  for (const Block& block : kernel.blocks) SPILLWAY_RETURN_IF_ERROR(CheckBlock(kernel, block));
  const Instruction* last = kernel.TerminatorOf(kernel.blocks.next_id().previous());
  if (last == nullptr || last->predicated() || IsCall(last->opcode)) {
    return BadInput(Where(kernel, kernel.instructions.back()),
                    ": the code ends without {EOT} or a return: is the file truncated?");
  }
  return absl::OkStatus();
}

}  // namespace spillway::visa
