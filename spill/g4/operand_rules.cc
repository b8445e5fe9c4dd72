#include "spill/g4/operand_rules.h"

#include <algorithm>
#include <bit>

#include "visa/asm/guard_no_mask.h"
#include "visa/ir/abi.h"
#include "visa/legalize/needs.h"

namespace spillway::g4 {
namespace {

using visa::File;
using visa::Instruction;
using visa::Operand;
using visa::Port;

// The bytes from one channel to the next, or -1 if that varies.
int PitchOf(const Operand& operand, int channels) {
  const int stride = operand.region.UniformStride(channels);
  return stride < 0 ? -1 : stride * SizeOf(operand.type);
}

// A call leaves that area undefined, although an input that arrives there is saved.
bool IsInArgumentArea(const visa::Kernel& kernel, const Instruction& inst, Port port) {
  const int base = inst[port].is_variable() ? kernel.variables[inst[port].variable()].location : 0;
  if (base == visa::Variable::kUnplaced) return false;
  const visa::Abi abi(kernel);
  const visa::Footprint footprint = FootprintOf(inst, port, kernel.grf_bytes());
  return base + footprint.end > abi.first_argument * kernel.grf_bytes() &&
         base + footprint.begin < (abi.first_argument + abi.argument_rows) * kernel.grf_bytes();
}

// One run of the last GRFs. An output would displace a payload from its register at the end, and so leave the payload's
// earlier life beyond a budget. Where half of the GRFs are clear of outputs and have ample room, it goes there.
RegisterSet GrfsToEndIn(const LoweringInput& input, const Instruction& inst, Port port) {
  const visa::Kernel& kernel = input.kernel;
  const int count = kernel.target->intel().eot_grfs;
  const RegisterSet last = RegisterSet::Range(kernel.grf_count - count, kernel.grf_count);
  if (!inst[port].is_variable() || kernel.variables[inst[port].variable()].placed()) return last;
  const int half = count / 2;
  const int start = (last & input.tracked_grfs & ~input.output_grfs).RunStarts(std::max(half, 1)).First();
  const int variable_rows = CeilDiv(kernel.variables[inst[port].variable()].size_bytes, kernel.grf_bytes());
  const bool has_room = start >= 0 && 2 * std::max(inst.src0_rows + inst.src1_rows, variable_rows) <= half;
  return (last & input.output_grfs).Any() && has_room ? RegisterSet::Range(start, start + half) : last;
}

}  // namespace

uint64_t PatternOf(visa::Region region, int channels, int element_units) {
  uint64_t pattern = 0;
  const int pitch = region.UniformStride(channels) * element_units;
  // Such a pattern repeats within the word.
  if (IsPowerOfTwo(pitch)) channels = std::min(channels, CeilDiv(64, pitch));
  for (int channel = 0; channel < channels; ++channel)
    pattern |= std::rotl(LowBits(element_units), region.ElementOf(channel) * element_units);
  return pattern;
}

OverlapRules::OverlapRules(const visa::Kernel& kernel, const Instruction& inst, std::span<const RowSpan> extents,
                           bool has_indirect)
    : kernel_(kernel), inst_(inst), extents_(extents), has_indirect_(has_indirect) {}

bool OverlapRules::SpansMoreThan(int grfs) const {
  const auto is_wide = [this, grfs](Port port) {
    if (const int rows = extents_[static_cast<int>(port)].rows; rows != 0) return rows > grfs;
    const Operand& operand = inst_[port];
    return (operand.is_storage() || operand.kind == visa::OperandKind::kNull) && !operand.indirect &&
           (operand.region.LastElement(inst_.exec_size) + 1) * SizeOf(operand.type) > grfs * kernel_.grf_bytes();
  };
  return is_wide(Port::kDst) || is_wide(Port::kSrc0) || is_wide(Port::kSrc1) || is_wide(Port::kSrc2);
}

// Whether each half of the instruction keeps to one of the operand's two rows.
bool OverlapRules::SplitsEvenly(Port port) const {
  const RowSpan& extent = extents_[static_cast<int>(port)];
  const int pitch = PitchOf(inst_[port], inst_.exec_size);
  return extent.rows == 1 || (pitch > 0 && extent.byte < pitch && pitch * inst_.exec_size == 2 * kernel_.grf_bytes());
}

host::Overlap OverlapRules::Of(Port source) const {
  switch (OverlapRule(inst_, source, kernel_)) {
    case visa::Overlap::kAny:
      return host::Overlap::kAny;
    case visa::Overlap::kSameOrApart:
      return host::Overlap::kInPlace;
    case visa::Overlap::kApart:
      return host::Overlap::kApart;
    case visa::Overlap::kTwoHalves:
      break;
  }
  if (!runs_in_halves_) return host::Overlap::kAny;
  // It may run in quarters.
  if (kernel_.target->intel().operand_grfs > 2 && SpansMoreThan(2))
    return HasShapeOfResult(inst_, source) ? host::Overlap::kExact : host::Overlap::kApart;
  const bool have_one_row =
      extents_[static_cast<int>(source)].rows == 1 && extents_[static_cast<int>(Port::kDst)].rows == 1;
  if (have_one_row) return HasShapeOfResult(inst_, source) ? host::Overlap::kExact : host::Overlap::kHalves;
  if (result_splits_evenly_ && SplitsEvenly(source)) return host::Overlap::kHalves;
  return HasShapeOfResult(inst_, source) ? host::Overlap::kExact : host::Overlap::kApart;
}

host::Overlap OverlapRules::OfSmallFile(Port source) const {
  if (!runs_in_halves_ && !has_indirect_) return host::Overlap::kAny;
  const bool in_step =
      inst_[source].file == File::kAddress && !inst_[source].indirect && HasShapeOfResult(inst_, source);
  return in_step ? host::Overlap::kExact : host::Overlap::kApart;
}

bool HasShapeOfResult(const Instruction& inst, Port source) {
  return SizeOf(inst[source].type) == SizeOf(inst.dst().type) &&
         (inst.exec_size == 1 || PitchOf(inst[source], inst.exec_size) == PitchOf(inst.dst(), inst.exec_size));
}

void BindMessageOperand(const LoweringInput& input, const Instruction& inst, Port port, int rows,
                        host::Operand& operand) {
  const bool is_payload = inst[port].file == File::kGrf && port != Port::kDst;
  if (is_payload && inst.end_of_thread && input.kernel.target->intel().eot_grfs != 0) {
    const RegisterSet grfs = GrfsToEndIn(input, inst, port);
    operand = operand.In(grfs.First(), grfs.Count());
  }
  if (inst[port].file != File::kAddress) return;
  const int word = &inst[port] == &inst.descriptor() ? 0 : visa::Abi::kExtendedDescriptorByte / 2;
  // An LSC message takes its extended descriptor from any aligned words.
  if (word == 0 || !IsLsc(inst.shared_function())) operand = operand.In(word, rows);
}

// It has to be one cheap operation whose result depends on nothing but its sources. A float operation also depends on
// the rounding mode.
bool CanRepeat(const LoweringInput& input, const Instruction& inst) {
  if (!IsRepeatable(inst.opcode) || inst.inserted() || inst.hints != 0 || inst.predicated() ||
      inst.condition != visa::Condition::kNone || inst.writes_accumulator)
    return false;
  const bool general = inst.dst().is_direct(File::kGrf);
  if (!general && !(inst.dst().is_direct(File::kFlag) && inst.no_mask)) return false;
  // It has to run when all other inserted code does.
  if (inst.exec_size > visa::kAlwaysRunsOffset && input.runs_unguarded) return false;
  const bool moves_bits = inst.opcode == visa::Opcode::kMov && inst.src(0).type == inst.dst().type;
  const auto is_exact = [&](const Operand& operand) {
    // The input may have what the machine lacks, but inserted code may not.
    return (moves_bits || !IsFloat(operand.type)) && operand.macro_acc == Operand::kPlain &&
           (!IsInt64(operand.type) || input.kernel.target->intel().has_int64);
  };
  if (!is_exact(inst.dst()) || !(moves_bits || IsInteger(inst.dst().type))) return false;
  for (int index = 0; index < visa::kMaxSources && inst.src(index).present(); ++index) {
    const Operand& source = inst.src(index);
    if (!is_exact(source) || !(source.is_immediate() || (general && source.is_direct(File::kGrf)))) return false;
    if (input.has_stack_calls && !source.is_immediate() &&
        IsInArgumentArea(input.kernel, inst, visa::SourcePort(index)))
      return false;
  }
  return true;
}

bool CanStoreMasked(const LoweringInput& input, const Instruction& inst) {
  if (inst.no_mask || !HasPlainRegions(inst.opcode) || SizeOf(inst.dst().type) != 4 ||
      inst.dst().region != visa::Region::Strided(1))
    return false;
  return input.scattered_stores ? inst.exec_size <= 2 * input.kernel.target->intel().native_simd
                                : inst.mask_offset == 0 && inst.exec_size <= 16;
}

}  // namespace spillway::g4
