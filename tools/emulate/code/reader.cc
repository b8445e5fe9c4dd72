#include "tools/emulate/code/reader.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/emulate/code/cursor.h"
#include "tools/emulate/code/message_reader.h"
#include "tools/emulate/code/operand_reader.h"
#include "visa/support/status.h"

namespace spillway::tools::emulate {
namespace {

struct Spelling {
  std::string_view name;
  Opcode opcode;
  uint8_t operands;  // sources, or labels
};

// clang-format off
constexpr auto kSpellings = std::to_array<Spelling>({
    {"mov", Opcode::kMov, 1}, {"mad", Opcode::kMad, 3}, {"add", Opcode::kAdd, 2}, {"mul", Opcode::kMul, 2},
    {"sel", Opcode::kSel, 2}, {"csel", Opcode::kCsel, 3}, {"cmp", Opcode::kCmp, 2}, {"mac", Opcode::kMac, 2},
    {"add3", Opcode::kAdd3, 3}, {"addc", Opcode::kAddc, 2}, {"subb", Opcode::kSubb, 2}, {"avg", Opcode::kAvg, 2},
    {"mach", Opcode::kMach, 2}, {"macl", Opcode::kMacl, 2}, {"mullh", Opcode::kMullh, 2}, {"dp4a", Opcode::kDp4a, 3},
    {"and", Opcode::kAnd, 2}, {"or", Opcode::kOr, 2}, {"xor", Opcode::kXor, 2}, {"not", Opcode::kNot, 1},
    {"shl", Opcode::kShl, 2}, {"shr", Opcode::kShr, 2}, {"asr", Opcode::kAsr, 2}, {"rol", Opcode::kRol, 2},
    {"ror", Opcode::kRor, 2}, {"bfrev", Opcode::kBfrev, 1}, {"cbit", Opcode::kCbit, 1}, {"lzd", Opcode::kLzd, 1},
    {"fbl", Opcode::kFbl, 1}, {"fbh", Opcode::kFbh, 1}, {"bfe", Opcode::kBfe, 3}, {"bfi1", Opcode::kBfi1, 2},
    {"bfi2", Opcode::kBfi2, 3}, {"frc", Opcode::kFrc, 1}, {"rndd", Opcode::kRndd, 1}, {"rnde", Opcode::kRnde, 1},
    {"rndu", Opcode::kRndu, 1}, {"rndz", Opcode::kRndz, 1}, {"madm", Opcode::kMadm, 3},
    {"math.iqot", Opcode::kQuotient, 2}, {"math.irem", Opcode::kRemainder, 2}, {"math.inv", Opcode::kInv, 1},
    {"math.log", Opcode::kLog, 1}, {"math.exp", Opcode::kExp, 1}, {"math.sqt", Opcode::kSqrt, 1},
    {"math.rsqt", Opcode::kRsqrt, 1}, {"math.sin", Opcode::kSin, 1}, {"math.cos", Opcode::kCos, 1},
    {"math.tanh", Opcode::kTanh, 1}, {"math.sigm", Opcode::kSigmoid, 1}, {"math.pow", Opcode::kPow, 2},
    {"math.fdiv", Opcode::kDivide, 2}, {"math.invm", Opcode::kInvm, 2}, {"math.rsqtm", Opcode::kRsqrtm, 1},
    {"nop", Opcode::kNop, 0}, {"illegal", Opcode::kIllegal, 0}, {"jmpi", Opcode::kJmpi, 1},
    {"goto", Opcode::kGoto, 2}, {"goto.b", Opcode::kGoto, 2}, {"join", Opcode::kJoin, 1}, {"if", Opcode::kIf, 2},
    {"else", Opcode::kElse, 2}, {"endif", Opcode::kJoin, 1}, {"while", Opcode::kWhile, 1},
    {"break", Opcode::kBreak, 2}, {"cont", Opcode::kContinue, 2}, {"call", Opcode::kCall, 1}, {"ret", Opcode::kRet, 0},
});
// clang-format on

// Evaluates a formula over s0, s1 and s2 for all eight cases at once. From loose to tight, the operators are | ^ &.
unsigned ReadFormula(Cursor& cursor, int level, int depth) {
  cursor.Require(depth < 64);
  if (cursor.failed()) return 0;
  if (level < 3) {
    unsigned table = ReadFormula(cursor, level + 1, depth + 1);
    while (cursor.Take(std::string_view("|^&").substr(level, 1))) {
      const unsigned other = ReadFormula(cursor, level + 1, depth + 1);
      table = level == 0 ? table | other : level == 1 ? table ^ other : table & other;
    }
    return table;
  }
  if (cursor.Take("~")) return ~ReadFormula(cursor, level, depth + 1);
  if (cursor.Take("(")) {
    const unsigned table = ReadFormula(cursor, 0, depth + 1);
    cursor.Expect(")");
    return table;
  }
  if (cursor.Take("zeros")) return 0;
  if (cursor.Take("ones")) return 0xFF;
  if (cursor.At("0x")) return cursor.UpTo(0xFF);
  cursor.Expect("s");
  return std::array{0xAAU, 0xCCU, 0xF0U}[cursor.UpTo(2)];
}

bool ReadOpcode(std::string_view name, Instruction& inst) {
  Cursor cursor(name);
  inst.source_count = 3;
  if (cursor.Take("bfn.")) {
    inst.opcode = Opcode::kBfn;
    inst.function = static_cast<uint8_t>(ReadFormula(cursor, 0, 0));
  } else if (cursor.Take("dpas.8x") || cursor.Take("dpasw.8x")) {
    inst.opcode = name.starts_with("dpasw") ? Opcode::kDpasw : Opcode::kDpas;
    inst.function = static_cast<uint8_t>(cursor.UpTo(8));
    cursor.Require(inst.function > 0);
  } else if (name.starts_with("send.") || name.starts_with("sendg.")) {
    inst.opcode = Opcode::kSend;
    inst.source_count = 2;
    return true;
  } else {
    const auto* const found = std::ranges::find(kSpellings, name, &Spelling::name);
    if (found == kSpellings.end()) return false;
    inst.opcode = found->opcode;
    inst.source_count = found->operands;
    return true;
  }
  return !cursor.failed() && cursor.rest().empty();
}

uint8_t ReadFlag(Cursor& cursor) {
  cursor.Expect("f");
  const int number = cursor.UpTo(3);
  cursor.Expect(".");
  return static_cast<uint8_t>(2 * number + cursor.UpTo(1));
}

void ReadPredicate(Cursor& cursor, Instruction& inst) {
  if (!cursor.Take("(")) return;
  inst.no_mask = cursor.Take("W");
  if (!inst.no_mask || cursor.Take("&")) {
    inst.predicate_inverted = cursor.Take("~");
    inst.flag = ReadFlag(cursor);
    inst.predicate = cursor.Take(".any") ? Predicate::kAny : cursor.Take(".all") ? Predicate::kAll : Predicate::kEach;
    inst.predicate_group = 0;
    if (inst.predicate != Predicate::kEach && cursor.AtDigit()) {
      inst.predicate_group = static_cast<uint8_t>(cursor.UpTo(kMaxChannels));
      cursor.Require(IsPowerOfTwo(inst.predicate_group) && cursor.Take("h"));
    }
  }
  cursor.Expect(")");
  cursor.SkipSpaces();
}

void ReadChannels(Cursor& cursor, Instruction& inst) {
  if (cursor.Take("(")) {
    const int lanes = cursor.UpTo(kMaxChannels);
    cursor.Expect("|M");
    const int first = cursor.UpTo(kMaxChannels);
    cursor.Require(cursor.Take(")") && IsPowerOfTwo(lanes) && first + lanes <= kMaxChannels);
    if (cursor.failed()) return;
    inst.lanes = static_cast<uint8_t>(lanes);
    inst.first_channel = static_cast<uint8_t>(first);
    cursor.SkipSpaces();
  }
  if (inst.predicate > Predicate::kEach && inst.predicate_group == 0) {
    cursor.Require(inst.lanes > 1);
    inst.predicate_group = inst.lanes;
  }
}

void ReadCondition(Cursor& cursor, Instruction& inst) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"(eq)", "(ne)", "(lt)", "(le)", "(gt)", "(ge)", "(un)", "(eo)"});
  for (int index = 0; index < Count(kNames); ++index) {
    if (!cursor.Take(kNames[index])) continue;
    inst.condition = static_cast<Condition>(index + 1);
    const uint8_t flag = ReadFlag(cursor);
    cursor.Require(inst.predicate == Predicate::kNone || flag == inst.flag);
    inst.flag = flag;
    cursor.SkipSpaces();
    return;
  }
}

// Returns whether the instruction ends the thread. The scoreboard is not modelled, so its marks are passed over.
bool ReadOptions(Cursor& cursor, Instruction& inst) {
  constexpr auto kHarmless = std::to_array<std::string_view>(
      {"Compacted", "Atomic", "ExBSO", "Switch", "NoPreempt", "Serialize", "Fwd", "NoCompact", "NoAccSBSet"});
  bool ends = false;
  cursor.SkipSpaces();
  if (!cursor.Take("{")) return false;
  do {
    const std::string_view option = Trim(cursor.TakeWhile([](char c) { return c != ',' && c != '}'; }));
    if (option == "EOT") {
      ends = true;
    } else if (option == "AccWrEn") {
      inst.writes_accumulator = true;
    } else {
      cursor.Require(option.starts_with('$') || option.find('@') <= 1 || std::ranges::count(kHarmless, option) != 0);
    }
  } while (cursor.Take(","));
  cursor.Expect("}");
  return ends;
}

bool HasKnownTypes(const Instruction& inst) {
  const auto sources = std::span(inst.src).first(inst.source_count);
  const bool floats = IsFloat(inst.src[inst.source_count - 1].type);
  if (IsDpas(inst.opcode)) {
    const auto is_packed = [](const Operand& each) { return each.is_grf() && BitsOf(each.type) <= 32; };
    const auto is_sum = [&](const Operand& each) {
      return floats ? IsFloat(each.type) && each.type < Type::kDf : each.type == Type::kD || each.type == Type::kUd;
    };
    return inst.lanes <= 16 && inst.dst.is_grf() && is_sum(inst.dst) && is_packed(inst.src[1]) &&
           (inst.src[0].kind == Operand::Kind::kNull || (inst.src[0].is_grf() && is_sum(inst.src[0]))) &&
           is_packed(inst.src[2]) && (floats ? inst.src[1].type == inst.src[2].type : !IsFloat(inst.src[1].type));
  }
  if (std::ranges::any_of(sources, [&](const Operand& each) { return IsFloat(each.type) != floats; })) return false;
  if (!(floats ? TakesFloats(inst.opcode) : TakesIntegers(inst.opcode))) return false;
  if (inst.saturate && !floats && inst.opcode != Opcode::kMov && SizeOf(inst.dst.type) == 8) return false;
  const bool is_macro = inst.opcode == Opcode::kInvm || inst.opcode == Opcode::kRsqrtm;
  if (inst.condition == Condition::kEarlyOut && !is_macro) return false;
  if (inst.opcode == Opcode::kMullh && !inst.dst.is_grf()) return false;
  const bool needs_condition = inst.opcode == Opcode::kCmp || inst.opcode == Opcode::kCsel;
  return inst.condition != Condition::kNone || !needs_condition;
}

bool CopiesBits(const Instruction& inst) {
  if (inst.opcode != Opcode::kMov && inst.opcode != Opcode::kSel) return false;
  return !inst.saturate && inst.condition == Condition::kNone &&
         std::ranges::all_of(std::span(inst.src).first(inst.source_count), [&](const Operand& each) {
           return each.type == inst.dst.type && !each.negate && !each.absolute && !each.invert;
         });
}

class ProgramReader {
 public:
  ProgramReader(std::shared_ptr<const visa::Target> target, int grf_count) : program_{std::move(target), grf_count} {}

  bool ReadLine(std::string_view line) {
    const size_t slashes = std::min(line.find("//"), line.size());
    const std::string_view code = Trim(line.substr(0, slashes));
    if (code.empty()) return true;
    if (code.ends_with(':'))
      return labels_.emplace(code.substr(0, code.size() - 1), program_.instructions.next_id()).second;
    Cursor cursor(code);
    Instruction inst;
    const int previous = program_.instructions.empty() ? -16 : program_.instructions.back().address;
    inst.address = previous + 16;
    if (cursor.Take("/* [")) {
      inst.address = static_cast<int>(cursor.Digits(16) & 0xFFFFFFF);
      cursor.Expect("]");
      cursor.SkipSpaces();
      cursor.Require(cursor.Take("*/") && inst.address > previous);
      cursor.SkipSpaces();
    }
    ReadInstruction(cursor, line.substr(std::min(slashes + 2, line.size())), inst);
    program_.instructions.Add(inst);
    return !cursor.failed() && cursor.rest().empty() && StaysInRegisters(inst);
  }

  absl::StatusOr<Program> Finish() && {
    // So that no thread runs off the end.
    const int end = program_.instructions.empty() ? 0 : program_.instructions.back().address + 16;
    program_.instructions.Add({.opcode = Opcode::kIllegal, .address = end});
    for (const Reference& reference : references_) {
      Instruction& inst = program_.instructions[reference.from];
      const auto jip = labels_.find(reference.jip);
      const auto uip = labels_.find(reference.uip);
      if (jip == labels_.end() || uip == labels_.end())
        return absl::UnimplementedError(Concat(Describe(inst), " branches out of the kernel"));
      inst.jip = jip->second;
      inst.uip = inst.opcode == Opcode::kIf ? inst.jip : uip->second;
      if (inst.opcode == Opcode::kBreak) {
        if (program_.instructions[inst.uip].opcode != Opcode::kWhile)
          return absl::UnimplementedError(Concat(Describe(inst), " does not name the end of its loop"));
        inst.uip = inst.uip.next();
      }
      if (inst.opcode == Opcode::kCall) continue;
      if (inst.uip <= reference.from) {
        AddToLoop(reference.from);
      } else if (inst.predicate != Predicate::kNone) {
        inst.fork = program_.forks.Add(reference.from);
      }
    }
    return std::move(program_);
  }

 private:
  struct Reference {
    InstructionId from;
    std::string_view jip;
    std::string_view uip;
  };

  void ReadInstruction(Cursor& cursor, std::string_view comment, Instruction& inst) {
    ReadPredicate(cursor, inst);
    const std::string_view name = cursor.TakeWhile([](char c) { return c != ' '; });
    cursor.SkipSpaces();
    if (name == "sync.nop" || name == "sync.allrd" || name == "sync.allwr" || name == "sync.bar") {
      cursor.TakeWhile([](char c) { return c != '{'; });
      ReadOptions(cursor, inst);
      return;
    }
    cursor.Require(ReadOpcode(name, inst));
    ReadChannels(cursor, inst);
    if (cursor.failed()) return;
    if (inst.opcode == Opcode::kSend) {
      inst.message = program_.messages.Add(ReadMessage(cursor, name, comment, inst.lanes, *program_.target));
    } else if (IsBranch(inst.opcode)) {
      ReadTargets(cursor, inst);
    } else if (inst.source_count > 0) {
      ReadOperands(cursor, inst);
    }
    const bool ends = ReadOptions(cursor, inst);
    cursor.Require(ends == (inst.message.valid() && program_.messages[inst.message].action == Message::Action::kEnd));
    // With 32-byte GRFs, `macl` is spelled as a `mach` that leaves the accumulator alone.
    if (inst.opcode == Opcode::kMach && !inst.writes_accumulator && program_.grf_bytes() == 32)
      inst.opcode = Opcode::kMacl;
  }

  void ReadOperands(Cursor& cursor, Instruction& inst) const {
    ReadCondition(cursor, inst);
    inst.saturate = cursor.Take("(sat)");
    inst.dst = ReadOperand(cursor, program_, inst);
    const Operand& dst = inst.dst;
    const bool is_exception_status = dst.byte == kStateAt + 4 && inst.lanes == 1;  // sr0.1
    cursor.Require(dst.kind <= Operand::Kind::kIndirect && dst.stride >= 0 && !dst.negate && !dst.absolute &&
                   !dst.invert && (dst.byte < kStateAt || is_exception_status));
    for (int index = 0; index < inst.source_count; ++index) {
      cursor.SkipSpaces();
      inst.src[index] = ReadOperand(cursor, program_, inst);
    }
    cursor.Require(HasKnownTypes(inst));
    inst.copies_bits = CopiesBits(inst);
  }

  void ReadTargets(Cursor& cursor, Instruction& inst) {
    const int labels = std::exchange(inst.source_count, 0);
    if (inst.opcode == Opcode::kCall || inst.opcode == Opcode::kRet) {
      Operand& link = inst.opcode == Opcode::kCall ? inst.dst : inst.src[inst.source_count++];
      link = ReadOperand(cursor, program_, inst);
      cursor.Require(link.is_grf());
      cursor.SkipSpaces();
    }
    if (labels == 0) return;
    const std::string_view jip = cursor.Word();
    cursor.SkipSpaces();
    references_.push_back({program_.instructions.next_id(), jip, labels == 2 ? cursor.Word() : jip});
  }

  bool StaysInRegisters(const Instruction& inst) const {
    const auto fits = [](ByteRange range) { return range.begin >= kGrfSpace || range.end <= kGrfSpace; };
    return fits(ResultRange(program_, inst)) && fits(SourceRange(program_, inst, 0)) &&
           fits(SourceRange(program_, inst, 1)) && fits(SourceRange(program_, inst, 2));
  }

  void AddToLoop(InstructionId branch) {
    Instruction& inst = program_.instructions[branch];
    LoopId& loop = loop_at_[inst.uip];
    if (!loop.valid()) loop = program_.loops.Add({.head = inst.uip});
    program_.loops[loop].last = branch;
    inst.loop = loop;
  }

  Program program_;
  absl::flat_hash_map<std::string_view, InstructionId> labels_;
  absl::flat_hash_map<InstructionId, LoopId> loop_at_;
  std::vector<Reference> references_;
};

std::string Squeezed(std::string_view line) {
  if (const size_t end = line.find("*/"); end != std::string_view::npos) line.remove_prefix(end + 2);
  std::string text(line.substr(0, line.find("//")));
  absl::RemoveExtraAsciiWhitespace(&text);
  return text;
}

}  // namespace

absl::StatusOr<Program> ReadProgram(std::string_view text, std::shared_ptr<const visa::Target> target, int grf_count) {
  ProgramReader reader(std::move(target), grf_count);
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (!reader.ReadLine(line))
      return absl::UnimplementedError(Concat("the emulator does not know `", Squeezed(line), "`"));
  }
  return std::move(reader).Finish();
}

}  // namespace spillway::tools::emulate
