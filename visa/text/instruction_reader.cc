#include "visa/text/instruction_reader.h"

#include "visa/ir/forms.h"
#include "visa/ir/kernel_attributes.h"
#include "visa/ir/message.h"
#include "visa/support/limits.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"
#include "visa/text/operand_reader.h"
#include "visa/text/printer.h"
#include "visa/text/refusals.h"

namespace spillway::visa {
namespace {

// The number after `key` in a comment.
std::optional<int> NumberAfter(std::string_view comment, std::string_view key, int least, int most) {
  const size_t at = comment.find(key);
  if (at == std::string_view::npos) return std::nullopt;
  return Cursor(comment.substr(at + key.size())).TakeInteger(least, most);
}

// `4x32]` or `4*32]`.
std::optional<int> TakeScratchOffset(Cursor& text) {
  // A leading `0x32` is zero times 32, not a hexadecimal number.
  Cursor digits(text.TakeWhile([](char c) { return absl::ascii_isdigit(c); }));
  const std::optional<int> count = digits.TakeInteger(0, kMaxScratchBytes / 64);
  const std::optional<int> unit = text.Take('x') || text.Take('*') ? text.TakeInteger(1, 64) : std::nullopt;
  if (!count || !unit || !text.Take(']')) return std::nullopt;
  return *count * *unit;
}

class InstructionReader {
 public:
  InstructionReader(std::string_view code, Scope& scope, Instruction& inst) : text_(code), scope_(scope), inst_(inst) {}

  bool Read(std::string_view comment) {
    inst_.line = scope_.lines.number();
    return ReadPredicate() && ReadMnemonic() && ReadExecSize() && ReadConditionModifier() && ReadOperands() &&
           ReadOptions() && ReadComment(Cursor(comment));
  }

 private:
  bool Fail(std::string_view cause) { return scope_.Fail(text_.rest(), cause); }

  // `(W)`, `(!P1.0)` or `(W&f0.0.any16h)`.
  bool ReadPredicate() {
    if (!text_.Take('(')) return true;
    if (text_.Take("W)")) return inst_.no_mask = true;
    inst_.no_mask = text_.Take("W&");
    inst_.predicate_inverted = text_.Take('!') || text_.Take('~');
    inst_.predicate = Predicate::kPerChannel;
    if (!ReadFlag(text_, scope_, inst_.flag())) return false;
    if (text_.Peek() == '.' && !ReadPredicateControl()) return false;
    return text_.Take(')') || Fail("expected ')' after the predicate");
  }

  // `.any16h`, or `.any` for all the channels of the instruction.
  bool ReadPredicateControl() {
    const std::string_view word = Cursor(text_.rest().substr(1)).TakeName();
    const bool any = text_.Take(".any");
    if (!any && !text_.Take(".all")) return Fail("expected ')' after the predicate");
    inst_.predicate = any ? Predicate::kAny : Predicate::kAll;
    if (text_.Peek() == ')') return true;
    inst_.predicate_group = static_cast<uint8_t>(text_.TakeInteger(2, 32).value_or(0));
    return (IsPowerOfTwo(inst_.predicate_group) && text_.Take('h')) ||
           Refuse(word, word, "expected a group, as in .any16h");
  }

  // `otherwise` is the cause unless `word` is one that is refused by name.
  bool Refuse(std::string_view where, std::string_view word, std::string_view otherwise) {
    const std::string cause = WhyRefused(word);
    return scope_.Fail(where, cause.empty() ? otherwise : cause);
  }

  bool ReadMnemonic() {
    text_.SkipBlanks();
    const std::string_view word = text_.TakeWhile([](char c) { return c != ' ' && c != '\t' && c != '('; });
    const size_t dot = word.find('.', word.starts_with("intrinsic.") ? 10 : 0);
    const std::optional<Opcode> opcode = ParseOpcode(word.substr(0, dot));
    if (!opcode) return Refuse(word, word.substr(0, dot), Concat("unknown instruction '", word, "'"));
    inst_.opcode = *opcode;
    const std::string_view suffix = dot == std::string_view::npos ? word.substr(word.size()) : word.substr(dot + 1);
    return ReadFunction(Cursor(suffix)) || Refuse(word, suffix, Concat("unknown form of instruction '", word, "'"));
  }

  // What follows the dot of a mnemonic.
  bool ReadFunction(Cursor suffix) {
    const auto store = [](auto value, uint8_t& field) {
      if (value) field = static_cast<uint8_t>(*value);
      return value.has_value();
    };
    if (IsSend(inst_.opcode)) return store(ParseSharedFunction(suffix.rest()), inst_.function);
    if (IsDpas(inst_.opcode)) {
      return store(suffix.TakeInteger(1, 8), inst_.function) && suffix.Take('x') &&
             store(suffix.TakeInteger(1, 8), inst_.repeat_count) && suffix.done();
    }
    switch (inst_.opcode) {
      case Opcode::kMath:
        return store(ParseMathFunction(suffix.rest()), inst_.function);
      case Opcode::kBfn:
        return store(suffix.TakeInteger(0, 255), inst_.function) && suffix.done();
      case Opcode::kGoto:
        return suffix.done() || suffix.rest() == "fwd" || suffix.rest() == "bwd";
      case Opcode::kSpill:
      case Opcode::kFill:
        inst_.role = inst_.opcode == Opcode::kSpill ? Role::kSpill : Role::kFill;
        return store(suffix.TakeInteger(1, 255), inst_.role == Role::kSpill ? inst_.src0_rows : inst_.dst_rows) &&
               suffix.done();
      default:
        return FormCountOf(inst_.opcode) == 0 ? suffix.done()
                                              : store(ParseForm(inst_.opcode, suffix.rest()), inst_.function);
    }
  }

  bool ReadExecSize() {
    text_.SkipBlanks();
    const bool optional = IsSync(inst_.opcode);
    if (!text_.Take('(')) return optional || Fail("expected an execution size, such as (16)");
    const std::optional<int> size = text_.TakeInteger(1, 32);
    const std::optional<int> offset = text_.Take("|M") ? text_.TakeInteger(0, 31) : 0;
    if (!size || !offset || !text_.Take(')')) return Fail("expected an execution size, such as (16) or (16|M16)");
    inst_.exec_size = static_cast<uint8_t>(*size);
    inst_.mask_offset = static_cast<uint8_t>(*offset);
    return true;
  }

  bool ReadConditionModifier() {
    text_.SkipBlanks();
    Cursor ahead = text_;
    const std::optional<Condition> condition = ahead.Take('(') ? ParseCondition(ahead.TakeName()) : std::nullopt;
    if (!condition || !ahead.Take(')')) return true;
    inst_.condition = *condition;
    text_ = ahead;
    Operand flag;
    if (!ReadFlag(text_, scope_, flag)) return false;
    if (!inst_.writes_flag()) return true;
    if (inst_.predicated() && flag != inst_.flag())
      return Fail("the predicate and the condition modifier must name the same flag");
    inst_.flag() = flag;
    return true;
  }

  bool AtOperand() {
    text_.SkipBlanks();
    return !text_.done() && text_.Peek() != '{';
  }

  // A branch's label, or a function's name, unless it is an operand with a region.
  bool ReadTarget(Operand& operand) {
    Cursor ahead = text_;
    const std::string_view word = ahead.TakeWord();
    if (Contains(word, "<")) return ReadOperand(text_, scope_, operand);
    text_ = ahead;
    if (inst_.opcode == Opcode::kStackCall) {
      operand.kind = OperandKind::kSymbol;
      operand.id = scope_.kernel.text.Add(word).index();
    } else {
      operand = Operand::Label(BlockId(Count(scope_.label_uses)));
      scope_.label_uses.push_back({word, scope_.lines.line(), scope_.lines.number()});
    }
    return true;
  }

  bool ReadSlot() {
    inst_.frame_relative = text_.Take("FP[");
    const std::optional<int> offset =
        inst_.frame_relative || text_.Take("Scratch[") ? TakeScratchOffset(text_) : std::nullopt;
    inst_.scratch_offset = offset.value_or(0);
    return offset.has_value() || Fail("expected Scratch[NxBYTES] or FP[NxBYTES]");
  }

  // `DST SRC0 SRC1 [S0 [S0]] DESCRIPTOR`. The descriptor has no type.
  bool ReadGeneralSend() {
    inst_.src(2) = Operand::Null(Type::kNone);
    for (const Port port : {Port::kDst, Port::kSrc0, Port::kSrc1, Port::kSrc2, Port::kSrc4}) {
      if (!AtOperand() || absl::ascii_isdigit(text_.Peek())) break;
      inst_[port] = Operand();
      if (!ReadOperand(text_, scope_, inst_[port])) return false;
    }
    text_.SkipBlanks();
    const std::optional<int64_t> descriptor = inst_.src(1).present() ? text_.TakeInteger() : std::nullopt;
    if (!descriptor) return Fail("a sendg takes a destination, two payloads, up to two qwords of s0, and a descriptor");
    text_.Take(":uq");
    inst_.src(3) = Operand::Immediate(static_cast<uint64_t>(*descriptor), Type::kUQ);
    return true;
  }

  bool ReadOperands() {
    if (IsGeneralSend(inst_.opcode)) return ReadGeneralSend();
    const OpcodeInfo& info = InfoOf(inst_.opcode);
    const bool control = IsBranch(inst_.opcode) || IsJoin(inst_.opcode);
    const bool has_slot = IsScratchIntrinsic(inst_.opcode);
    std::array<Operand, kMaxSources + 1> read;
    int count = 0;
    for (; count < Count(read) && AtOperand() && !(has_slot && count == 1); ++count) {
      if (count == 0) inst_.saturate = text_.Take("(sat)");
      if (!(control ? ReadTarget(read[count]) : ReadOperand(text_, scope_, read[count]))) return false;
      if (!text_.done() && text_.Peek() != ' ' && text_.Peek() != '\t')
        return Fail("unexpected text after the operand");
    }
    // Calls and returns gain a destination during allocation.
    const int first_source = info.has_dst && (!control || count == 2) ? 1 : 0;
    const int sources = count - first_source;
    if (sources < info.min_sources || sources > info.max_sources) {
      return Fail(Concat(info.name, " takes ", info.has_dst && !control ? "a destination and " : "", info.max_sources,
                         info.max_sources == 1 ? " source" : " sources"));
    }
    if (first_source == 1) inst_.dst() = read[0];
    for (int i = 0; i < sources; ++i) inst_.src(i) = read[first_source + i];
    return !has_slot || ReadSlot();
  }

  bool ReadOptions() {
    text_.SkipBlanks();
    if (text_.Take('{')) {
      const std::string_view list = text_.TakeWhile([](char c) { return c != '}'; });
      if (!text_.Take('}')) return Fail("expected '}'");
      for (const std::string_view option : Split(list, ", ")) {
        if (!SetOption(option)) return scope_.Fail(option, Concat("unknown option '", option, "'"));
      }
    }
    return text_.done() || Fail("unexpected text after the operands");
  }

  bool SetOption(std::string_view option) {
    if (option == "EOT") return inst_.end_of_thread = true;
    if (option == "AccWrEn") return inst_.writes_accumulator = true;
    if (option == "NoCompact") return inst_.no_compact = true;
    if (option == "Atomic") return inst_.atomic = true;
    const std::optional<Hint> hint = ParseHint(option);
    if (hint) inst_.Add(*hint);
    return hint.has_value();
  }

  // `$12:&34:; note`. Every part is optional.
  bool ReadComment(Cursor comment) {
    comment.SkipBlanks();
    if (comment.Take('$')) {
      inst_.source_id = comment.TakeInteger(0, INT32_MAX).value_or(-1);
      comment.Take(':');
    }
    if (comment.Take('&')) {
      inst_.origin = InstId(comment.TakeInteger(0, kMaxInstructions).value_or(-1));
      comment.Take(':');
    }
    const bool marked = comment.Take(';');
    const std::string_view note = Trim(comment.rest());
    if (IsSend(inst_.opcode)) return ReadMessageNote(note);
    if (const std::string sizes = inst_.opcode == Opcode::kStackCall ? NameOf(ParseCallSizes(note)) : "";
        !sizes.empty())
      inst_.note = scope_.kernel.text.Add(sizes);
    if (!marked) return true;
    if (IsDpas(inst_.opcode)) scope_.kernel.SetPrecisions(note, inst_);
    if (const std::optional<Role> role = ParseRole(note)) inst_.role = *role;
    return true;
  }

  bool ReadMessageNote(std::string_view note) {
    const size_t lengths = note.find("dstLen=");
    if (lengths == std::string_view::npos) return DeriveLengths();
    const std::string_view tail = note.substr(lengths);
    const std::optional<int> dst = NumberAfter(tail, "dstLen=", 0, 32);
    const std::optional<int> src0 = NumberAfter(tail, "src0Len=", 0, 32);
    const std::optional<int> src1 = NumberAfter(tail, "src1Len=", 0, 32);
    if (!dst || !src0 || !src1) return scope_.Fail(tail, "expected dstLen=N, src0Len=N, src1Len=N, each up to 32");
    inst_.dst_rows = static_cast<uint8_t>(*dst);
    inst_.src0_rows = static_cast<uint8_t>(*src0);
    inst_.src1_rows = static_cast<uint8_t>(*src1);
    std::string_view words = Trim(note.substr(0, lengths));
    if (words.ends_with(';')) words.remove_suffix(1);
    if (Contains(tail, "spill") || Contains(tail, "fill")) {
      ReadSpillNote(words, tail);
    } else {
      inst_.note = scope_.kernel.text.Add(words);
    }
    return true;
  }

  void ReadSpillNote(std::string_view words, std::string_view tail) {
    inst_.role = inst_.dst_rows == 0 ? Role::kSpill : Role::kFill;
    inst_.message_offset = NumberAfter(words, "[A+", 0, kLscImmediateBias - 1).value_or(0) -
                           NumberAfter(words, "[A-", 0, kLscImmediateBias).value_or(0);
    if (IsGeneralSend(inst_.opcode))
      inst_.message_offset = DecodeScratch(inst_).value_or(ScratchMessage()).offset_bytes;
    inst_.frame_relative = Contains(tail, "FP[");
    Cursor slot(tail.substr(std::min(tail.find('['), tail.size())));
    if (slot.Take('[')) inst_.scratch_offset = TakeScratchOffset(slot).value_or(0);
  }

  bool DeriveLengths() {
    const std::optional<SendRows> rows = RowsInDescriptors(inst_);
    if (!rows)
      return Fail(
          "a sendg, or a send with a descriptor in a register, needs the comment // dstLen=N, src0Len=N, src1Len=N");
    inst_.dst_rows = static_cast<uint8_t>(rows->dst);
    inst_.src0_rows = static_cast<uint8_t>(rows->src0);
    inst_.src1_rows = static_cast<uint8_t>(rows->src1);
    return true;
  }

  Cursor text_;
  Scope& scope_;
  Instruction& inst_;
};

}  // namespace

bool ReadInstruction(std::string_view code, std::string_view comment, Scope& scope, Instruction& inst) {
  return InstructionReader(code, scope, inst).Read(comment);
}

}  // namespace spillway::visa
