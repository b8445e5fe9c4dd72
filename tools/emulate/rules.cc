#include "tools/emulate/rules.h"

#include <algorithm>
#include <string_view>

#include "tools/emulate/spills.h"
#include "visa/support/status.h"

namespace spillway::tools::emulate {
namespace {

// Each check gives what is wrong, or nothing.
using Complaint = std::string_view;

int GrfsOf(ByteRange range, int grf_bytes) {
  return range.begin == range.end ? 0 : (range.end - 1) / grf_bytes - range.begin / grf_bytes + 1;
}

Complaint CheckExtents(const Program& program, const Instruction& inst) {
  for (const ByteRange range : {ResultRange(program, inst), SourceRange(program, inst, 0),
                                SourceRange(program, inst, 1), SourceRange(program, inst, 2)}) {
    if (range.begin >= kGrfSpace) continue;
    if (range.end > program.grf_count * program.grf_bytes()) return "reaches past the last register";
    if (IsArithmetic(inst.opcode) && inst.opcode != Opcode::kMullh &&
        GrfsOf(range, program.grf_bytes()) > program.target->intel().operand_grfs)
      return "has an operand in too many registers";
  }
  return {};
}

// Whether a later part of the instruction reads a byte that an earlier one writes.
bool ReadsEarlierPart(const Instruction& inst, const Operand& source, int parts) {
  const int part_lanes = std::max(inst.lanes / parts, 1);
  for (int reader = part_lanes; reader < inst.lanes; ++reader) {
    const ByteRange read{source.ByteOf(reader), source.ByteOf(reader) + SizeOf(source.type)};
    for (int writer = 0; writer < reader / part_lanes * part_lanes; ++writer) {
      if (read.Overlaps({inst.dst.ByteOf(writer), inst.dst.ByteOf(writer) + SizeOf(inst.dst.type)})) return true;
    }
  }
  return false;
}

// An instruction with an operand in several GRFs runs in as many parts, each of which writes before the next reads.
Complaint CheckHalves(const Program& program, const Instruction& inst) {
  if (!inst.dst.is_grf()) return {};
  const int grf_bytes = program.grf_bytes();
  const ByteRange result = ResultRange(program, inst);
  int widest = inst.opcode == Opcode::kMullh ? GrfsOf(result, grf_bytes) / 2 : GrfsOf(result, grf_bytes);
  const int result_grfs = widest;
  for (int index = 0; index < inst.source_count; ++index) {
    if (inst.src[index].is_grf()) widest = std::max(widest, GrfsOf(SourceRange(program, inst, index), grf_bytes));
  }
  for (int index = 0; index < inst.source_count && widest > 1; ++index) {
    const ByteRange source = SourceRange(program, inst, index);
    if (!source.Overlaps(result)) continue;
    // The second test is that of IGC's verifier, which goes by whole GRFs.
    const bool starts_in_last = result.begin / grf_bytes == (source.end - 1) / grf_bytes;
    if (ReadsEarlierPart(inst, inst.src[index], widest > 2 ? 4 : 2) ||
        (starts_in_last && (result_grfs > 1 || GrfsOf(source, grf_bytes) > 1)))
      return "overwrites a source that its second half reads";
  }
  return {};
}

Complaint CheckDpas(const Program& program, const Instruction& inst) {
  const ByteRange result = ResultRange(program, inst);
  const ByteRange sums = SourceRange(program, inst, 0);
  const ByteRange right = SourceRange(program, inst, 1);
  // On DG2, IGC starts with a dummy that has one register for all its operands, and whose result nobody reads.
  if (inst.src[0].kind == Operand::Kind::kNull && right.begin == result.begin && inst.src[2].byte == result.begin)
    return {};
  if (result.Overlaps(right)) return "is a dpas whose result overlaps src1";
  if (result.Overlaps(sums) && result.begin != sums.begin) return "is a dpas whose result overlaps a part of src0";
  if (right.begin % program.grf_bytes() != 0) return "is a dpas whose src1 does not start a register";
  return {};
}

// The lengths are those of the descriptor, so they include the padding of a narrow message.
Complaint CheckMessage(const Program& program, const Message& message) {
  const visa::IntelRules& rules = program.target->intel();
  const GrfRun src0 = message.gather_list < 0 ? message.src0 : GrfRun{};
  if (!rules.send_may_overlap && (message.dst.Overlaps(src0) || message.dst.Overlaps(message.src1)))
    return "is a message whose result overlaps a source";
  if (src0.Overlaps(message.src1) && src0.first != message.src1.first && !rules.has_sendg)
    return "is a message whose sources overlap";
  for (const GrfRun run : {message.dst, src0, message.src1}) {
    if (run.rows.count == 0) continue;
    if (rules.null_grf != 0 && run.first == rules.null_grf) return "is a message with an operand that stands for null";
    if (message.action == Message::Action::kEnd && rules.eot_grfs != 0 &&
        run.first < program.grf_count - rules.eot_grfs)
      return "ends the thread with a payload that is not in the last registers";
  }
  return {};
}

Complaint CheckInstruction(const Program& program, const Instruction& inst) {
  if (const Complaint complaint = CheckExtents(program, inst); !complaint.empty()) return complaint;
  if (IsArithmetic(inst.opcode)) return CheckHalves(program, inst);
  if (IsDpas(inst.opcode)) return CheckDpas(program, inst);
  return inst.message.valid() ? CheckMessage(program, program.messages[inst.message]) : Complaint();
}

}  // namespace

absl::Status CheckRules(const Program& program, Bytes scratch) {
  const auto offsets = KnownScratchOffsets(program);
  for (const Instruction& inst : program.instructions) {
    if (const Complaint complaint = CheckInstruction(program, inst); !complaint.empty())
      return WrongResult(Describe(inst), " ", complaint);
    if (!inst.message.valid()) continue;
    const Message& message = program.messages[inst.message];
    if (!message.is_spill || !offsets[inst.message]) continue;
    if (*offsets[inst.message] % 4 != 0)
      return WrongResult(Describe(inst), " has a place in scratch that is not aligned");
    const int64_t end = *offsets[inst.message] + message.elements * message.memory_bytes;
    if (end > scratch.count)
      return WrongResult(Describe(inst), " reaches byte ", end, " of ", scratch.count, " bytes of scratch");
  }
  return absl::OkStatus();
}

}  // namespace spillway::tools::emulate
