#include "tools/rewrite/arithmetic.h"

#include <algorithm>
#include <array>

#include "visa/ir/dpas.h"
#include "visa/lower/instructions.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::rewrite {
namespace {

using visa::Opcode;
using visa::Type;

struct Operation {
  Opcode opcode = Opcode::kAdd;  // one that takes as long
  int results = 1;
};

std::optional<Operation> OperationNamed(std::string_view name) {
  constexpr auto kOwnNames = std::to_array<std::pair<std::string_view, Operation>>({
      {"mad", {Opcode::kMad}},
      {"cmp", {Opcode::kCmp}},
      {"setp", {Opcode::kCmp}},
      {"min", {Opcode::kSel}},
      {"max", {Opcode::kSel}},
      {"addc", {Opcode::kAddc, 2}},
      {"subb", {Opcode::kSubb, 2}},
      {"madw", {Opcode::kMadw}},
      {"bfn", {Opcode::kBfn}},
      {"bfi", {Opcode::kBfi2}},
      {"addr_add", {Opcode::kAdd}},
      {"movs", {Opcode::kMov}},
      {"invm", {Opcode::kMath, 2}},
      {"rsqtm", {Opcode::kMath, 2}},
  });
  if (const std::optional<Opcode> opcode = visa::OpcodeOfPlainStatement(name)) return Operation{*opcode};
  const auto* const found = std::ranges::find(kOwnNames, name, &std::pair<std::string_view, Operation>::first);
  return found == kOwnNames.end() ? std::nullopt : std::optional(found->second);
}

bool IsImmediate(std::string_view word) { return !word.empty() && (absl::ascii_isdigit(word[0]) || word[0] == '-'); }

Type TypeOfImmediate(std::string_view word) {
  return visa::ParseType(word.substr(word.rfind(':') + 1)).value_or(Type::kNone);
}

bool IsVector(const Reference& reference) { return reference.operand.size > SizeOf(reference.type); }

class Arithmetic {
 public:
  Arithmetic(Describer& in, Operation operation)
      : in_(in), parsed_(in.parsed()), statement_(in.statement()), operation_(operation) {}

  void Describe() {
    for (int index = 0; index < Count(parsed_.operands); ++index) AddOperand(index);
    visa::Instruction like{.opcode = operation_.opcode, .exec_size = static_cast<uint8_t>(parsed_.exec_size)};
    if (!result_) like.condition = visa::Condition::kEq;
    in_.SetTiming(like);
    statement_.temporary_bytes = TemporaryBytes();
    if (!result_) return;
    for (Reference& source : statement_.references) {
      if (source.reads()) source.operand.overlap = OverlapOf(source);
    }
    if (has_other_operands_ || !parsed_.predicate.empty() || parsed_.HasSuffix("sat")) return;
    if (operation_.opcode == Opcode::kMov) NoteMove();
    statement_.instruction.repeatable |= IsRepeatable(operation_.opcode) && all_integers_;
  }

 private:
  void AddOperand(int index) {
    const std::string_view word = in_.Word(index);
    const bool is_result = index < operation_.results;
    Reference* const reference = in_.AddRegion(word, is_result ? in_.ResultEffect() : host::Effect::kRead);
    const Type type = reference != nullptr ? reference->type
                      : IsImmediate(word)  ? TypeOfImmediate(word)
                                           : in_.NamedBy(word).type;
    all_integers_ &= !IsFloat(type);
    widest_ = std::max(widest_, SizeOf(type));
    has_doubles_ |= type == Type::kDF;
    if (reference == nullptr) {
      has_other_operands_ |= is_result || (!IsImmediate(word) && in_.NamedBy(word).kind != Named::Kind::kConstant);
    } else if (!is_result) {
      if (index - operation_.results < 3)
        reference->operand.read_port = static_cast<int8_t>(index - operation_.results);
    } else {
      if (operation_.opcode == Opcode::kMadw) WidenProduct(*reference);
      if (!result_) result_ = *reference;
    }
  }

  // The low halves start one GRF, and the high halves another.
  void WidenProduct(Reference& result) {
    const int grf_bytes = in_.program().grf_bytes();
    const int half = RoundUp(4 * parsed_.exec_size, grf_bytes);
    result.operand.size = 2 * half;
    result.operand.period = result.operand.pitch == 0 ? 0 : static_cast<uint16_t>(half);
    in_.Reserve(result, grf_bytes, result.end());
  }

  bool HasShapeOfResult(const Reference& source) const {
    const int grf_bytes = in_.program().grf_bytes();
    return SizeOf(source.type) == SizeOf(result_->type) && source.operand.size == result_->operand.size &&
           source.operand.pattern == result_->operand.pattern && IsPacked(source) &&
           (source.operand.offset - result_->operand.offset) % grf_bytes == 0;
  }

  // Whether its elements lie in the order of its channels, each as far from the next.
  bool IsPacked(const Reference& reference) const {
    return reference.operand.pitch != 0 || reference.operand.size == parsed_.exec_size * SizeOf(reference.type);
  }

  // IGC expands these to several instructions, and one may read a source after another has written a result.
  bool IsMacro() const {
    const Opcode opcode = operation_.opcode;
    if (opcode == Opcode::kMath) return has_doubles_ || all_integers_ || parsed_.name.ends_with('m');
    const bool is_emulated = widest_ == 8 && !has_doubles_ && !in_.program().target->intel().has_int64;
    return operation_.results > 1 || opcode == Opcode::kMadw || opcode == Opcode::kMulh ||
           (opcode == Opcode::kMul && widest_ == 8 && !has_doubles_) || (is_emulated && opcode != Opcode::kMov);
  }

  // IGC keeps no rule of overlap within one variable, and may split any statement. So only the very same bytes will do.
  host::Overlap OverlapOf(const Reference& source) const {
    return HasShapeOfResult(source) && !IsMacro() ? host::Overlap::kExact : host::Overlap::kApart;
  }

  void NoteMove() {
    const std::string_view word = in_.Word(1);
    if (IsImmediate(word)) {
      statement_.instruction.repeatable = TypeOfImmediate(word) == result_->type;
      return;
    }
    if (statement_.references.size() != 2 || word.starts_with('(')) return;
    const Reference& source = statement_.references.back();
    const bool keeps_bits =
        source.type == result_->type || (all_integers_ && SizeOf(source.type) == SizeOf(result_->type));
    statement_.instruction.repeatable = keeps_bits;
    const bool same_bytes = source.operand.size == result_->operand.size &&
                            source.operand.pattern == result_->operand.pattern && IsPacked(source);
    if (keeps_bits && same_bytes) statement_.instruction.kind = host::InstructionKind::kCopy;
  }

  // The machine has many rules on types and regions. IGC meets each with a copy of the operand that breaks it.
  int TemporaryBytes() const {
    constexpr int kVectorsOfDivision = 7;
    const int grf_bytes = in_.program().grf_bytes();
    if (parsed_.exec_size == 1) return IsMacro() ? grf_bytes : 0;
    const int vector = RoundUp(parsed_.exec_size * widest_, grf_bytes);
    const bool divides = operation_.opcode == Opcode::kMath && IsMacro();
    if (divides) return kVectorsOfDivision * std::min(vector, 2 * grf_bytes) + vector;
    const auto is_narrow = [&](const Reference& each) {
      return IsVector(each) && each.operand.size < parsed_.exec_size * widest_;
    };
    return vector * ((IsMacro() ? 1 : 0) + (std::ranges::any_of(statement_.references, is_narrow) ? 1 : 0));
  }

  Describer& in_;
  const visa::Statement& parsed_;
  Statement& statement_;
  Operation operation_;
  std::optional<Reference> result_;
  int widest_ = 1;
  bool all_integers_ = true;
  bool has_doubles_ = false;
  bool has_other_operands_ = false;  // a predicate, an address or a register of the machine
};

// dpas.bf.bf.8.8 (M1, 16) result sum src1 src2
void DescribeDpas(Describer& in) {
  const visa::Statement& parsed = in.parsed();
  const std::optional<visa::Precisions> precisions =
      visa::ParsePrecisions(Concat(parsed.suffix(0), ".", parsed.suffix(1)));
  const std::optional<int> depth = visa::ParseNumber(parsed.suffix(2), 1, 8);
  const std::optional<int> repeats = visa::ParseNumber(parsed.suffix(3), 1, 8);
  if (!precisions || !depth || !repeats || parsed.operands.size() != 4) return;
  const auto sums = [&](std::string_view word) {
    const int lane = SizeOf(in.NamedBy(word).type);
    return lane == 4 ? in.Vectors(*repeats, lane, 1) : Payload{*repeats * lane * parsed.exec_size};
  };
  const auto add_source = [&](int index, const Payload& payload, host::Overlap overlap) {
    if (Reference* const source = in.AddPayload(in.Word(index), payload, host::Effect::kRead))
      source->operand.overlap = overlap;
  };
  const bool keeps_size = SizeOf(in.NamedBy(in.Word(0)).type) == SizeOf(in.NamedBy(in.Word(1)).type);
  add_source(1, sums(in.Word(1)), keeps_size ? host::Overlap::kInPlace : host::Overlap::kApart);
  add_source(2, {CeilDiv(*depth * precisions->Src1Bytes(), 4) * 4 * parsed.exec_size}, host::Overlap::kApart);
  const int rows = parsed.name == "dpasw" ? CeilDiv(*repeats, 2) : *repeats;
  add_source(3, {rows * *depth * precisions->Src2Bytes()}, host::Overlap::kApart);
  in.AddPayload(in.Word(0), sums(in.Word(0)), in.ResultEffect());
  in.SetTiming({.opcode = Opcode::kDpas,
                .exec_size = static_cast<uint8_t>(parsed.exec_size),
                .repeat_count = static_cast<uint8_t>(*repeats)});
  in.statement().is_message = in.statement().is_dpas = true;
}

}  // namespace

bool DescribeArithmetic(Describer& in) {
  const std::string_view name = in.parsed().name;
  if (name == "dpas" || name == "dpasw") {
    DescribeDpas(in);
    return true;
  }
  const std::optional<Operation> operation = OperationNamed(name);
  if (operation) Arithmetic(in, *operation).Describe();
  return operation.has_value();
}

}  // namespace spillway::rewrite
