#include "tools/listing/listed_instruction.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "tools/listing/listed_operand.h"
#include "visa/lower/statement.h"
#include "visa/support/limits.h"
#include "visa/support/source_text.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

constexpr int kMostPayloadRows = 64;
constexpr int kMostChannels = 32;

// Where the assembler's name is not that of a G4 dump.
constexpr auto kListedOpcodes = std::to_array<std::pair<std::string_view, Opcode>>({
    {"ret", Opcode::kReturn},
    {"calla", Opcode::kCall},
    {"brd", Opcode::kGoto},
    {"brc", Opcode::kGoto},
    {"sync", Opcode::kSyncNop},
    {"illegal", Opcode::kNop},
});

// What follows `marker`, or nothing.
std::optional<Cursor> After(std::string_view text, std::string_view marker) {
  const size_t at = text.find(marker);
  return at == std::string_view::npos ? std::nullopt : std::optional(Cursor(text.substr(at + marker.size())));
}

class ListedInstructionReader {
 public:
  ListedInstructionReader(std::string_view code, std::string_view comment, const Kernel& kernel)
      : code_(code), comment_(comment), kernel_(kernel) {}

  ListedInstruction Read() {
    const size_t brace = std::min(code_.find('{'), code_.size());
    inst().end_of_thread = Contains(code_.substr(brace), "EOT");
    inst().writes_accumulator = Contains(code_.substr(brace), "AccWrEn");
    Cursor text(code_.substr(0, brace));
    if (text.Take('(')) ReadPredicate(text);
    const std::string_view mnemonic = text.TakeWord();
    if (!absl::ascii_islower(Cursor(mnemonic).Peek())) Fail(code_, "expected an instruction or a label");
    const std::vector<std::string_view> words = WordsOf(text.rest());
    std::span<const std::string_view> operands = words;
    if (!operands.empty() && ReadChannels(operands.front())) operands = operands.subspan(1);
    if (!operands.empty() && ReadCondition(operands.front())) operands = operands.subspan(1);
    ReadOperation(Split(mnemonic, "."), operands);
    if (const size_t dollar = comment_.rfind('$'); dollar != std::string_view::npos)
      inst().source_id = Cursor(comment_.substr(dollar + 1)).TakeInteger(0, INT32_MAX).value_or(-1);
    return read_;
  }

 private:
  using Words = std::span<const std::string_view>;

  Instruction& inst() { return read_.inst; }

  void Fail(std::string_view blamed, std::string_view cause) {
    if (!read_.cause.empty()) return;
    read_.blamed = blamed;
    read_.cause = cause;
  }

  ListedOperand Parse(std::string_view word, bool is_destination) {
    const std::optional<ListedOperand> parsed = ParseListedOperand(word, is_destination, kernel_);
    if (!parsed) Fail(word, "the register or its region is out of range");
    return parsed.value_or(ListedOperand{Operand::Null()});
  }

  // `(W&~f0.1.any16h)`
  void ReadPredicate(Cursor& text) {
    Cursor inside(text.TakeWhile([](char c) { return c != ')'; }));
    text.Take(')');
    inst().no_mask = inside.Take('W');
    inside.Take('&');
    inst().predicate_inverted = inside.Take('~');
    if (inside.done()) return;
    inst().predicate = Predicate::kPerChannel;
    inst().flag() = Parse(inside.rest(), false).operand;
  }

  // `(16|M16)`
  bool ReadChannels(std::string_view word) {
    Cursor text(word);
    if (!text.Take('(') || !absl::ascii_isdigit(text.Peek())) return false;
    const int size = text.TakeInteger(1, kMostChannels).value_or(0);
    const int offset = text.Take("|M") ? text.TakeInteger(0, kMostChannels - 1).value_or(-1) : 0;
    if (!IsPowerOfTwo(size) || offset < 0 || !text.Take(')')) {
      Fail(word, "expected an execution size such as (16|M0)");
      return true;
    }
    inst().exec_size = static_cast<uint8_t>(size);
    inst().mask_offset = static_cast<uint8_t>(offset);
    return true;
  }

  // `(lt)f0.1`
  bool ReadCondition(std::string_view word) {
    Cursor text(word);
    const std::string_view name = text.Take('(') ? text.TakeName() : std::string_view();
    if (!text.Take(")f")) return false;
    inst().condition = ParseCondition(name).value_or(Condition::kOv);
    inst().flag() = Parse(word.substr(word.find(')') + 1), false).operand;
    return true;
  }

  void ReadOperation(const std::vector<std::string_view>& parts, Words operands) {
    const std::string_view name = parts.empty() ? "" : parts[0];
    const std::string_view suffix = parts.size() > 1 ? parts[1] : "";
    const std::optional<SharedFunction> unit = ParseSharedFunction(suffix);
    if (unit || name.starts_with("send")) return ReadMessage(name, unit.value_or(SharedFunction::kDc0), operands);
    const auto* const listed = std::ranges::find(kListedOpcodes, name, &std::pair<std::string_view, Opcode>::first);
    const Opcode opcode = listed != kListedOpcodes.end() ? listed->second : ParseOpcode(name).value_or(Opcode::kMov);
    inst().opcode = name == "sync" && suffix == "bar" ? Opcode::kWait : IsIntrinsic(opcode) ? Opcode::kMov : opcode;
    if (IsBranch(opcode)) return ReadBranch(operands);
    if (!IsArithmetic(inst().opcode)) return;
    if (opcode == Opcode::kMath)
      inst().function = static_cast<uint8_t>(ParseMathFunction(suffix).value_or(MathFunction::kInv));
    if (operands.size() < 2) return Fail(code_, "expected a destination and a source");
    inst().dst() = Parse(operands[0], true).operand;
    for (int i = 0; i + 1 < Count(operands) && i < kMaxSources; ++i)
      inst().src(i) = Parse(operands[i + 1], false).operand;
    if (IsDpas(opcode)) ReadDpas(suffix, operands);
  }

  // `dpas.8x8 (16|M0) r56:f r56:f r45:bf r33.0:bf`
  void ReadDpas(std::string_view shape, Words operands) {
    constexpr int kMostSteps = 16;
    Cursor text(shape);
    const std::optional<int> depth = ParseNumber(text.TakeWhile(absl::ascii_isdigit), 1, kMostSteps);
    const std::optional<int> repeat = text.Take('x') ? ParseNumber(text.rest(), 1, kMostSteps) : std::nullopt;
    if (!depth || !repeat || operands.size() < 4) return Fail(code_, "expected dpas.DEPTHxREPEAT and four operands");
    inst().function = static_cast<uint8_t>(*depth);
    inst().repeat_count = static_cast<uint8_t>(*repeat);
    const auto precision = [&](int index) {
      const std::string_view name = Parse(operands[index], false).after_colon;
      return name == "b" ? "s8" : name == "ub" ? "u8" : name;
    };
    inst().precisions = ParsePrecisions(Concat(precision(2), ".", precision(3))).value_or(Precisions());
  }

  // Of two labels, the second is where the channels go. An `if` sends them to its first.
  void ReadBranch(Words operands) {
    for (const std::string_view word : operands) {
      const Operand operand = Parse(word, inst().opcode == Opcode::kCall && !inst().dst().present()).operand;
      if (operand.is_storage()) {
        (inst().opcode == Opcode::kCall && !inst().dst().present() ? inst().dst() : inst().src(0)) = operand;
      } else if (!operand.is_immediate() && (read_.label.empty() || inst().opcode != Opcode::kIf)) {
        read_.label = word;
      }
    }
  }

  // A payload is `r9`, `r9:4`, or an address such as `ss[a0.2][r4:1-0x40]`.
  void ReadPayload(std::string_view word, Port port, uint8_t& rows) {
    const ListedOperand parsed = Parse(word.substr(word.rfind('[') + 1), false);
    const bool in_grfs = parsed.operand.is_direct(File::kGrf);
    inst()[port] = in_grfs ? parsed.operand.AsPayload() : Operand::Null();
    rows = in_grfs ? static_cast<uint8_t>(ParseNumber(parsed.after_colon, 0, kMostPayloadRows).value_or(1)) : 0;
  }

  // `send.ugm dst src0 src1 ex_desc desc`, `load.ugm dst address`, `store.ugm address data`, or an atomic with all
  // three.
  void ReadMessage(std::string_view name, SharedFunction unit, Words operands) {
    inst().opcode = Opcode::kSends;
    inst().function = static_cast<uint8_t>(unit);
    inst().dst() = inst().src(0) = inst().src(1) = Operand::Null();
    inst().src(2) = inst().src(3) = Operand::Immediate(0, Type::kUD);
    const int first = name.starts_with("store") ? 0 : 1;
    if (first == 1 && !operands.empty()) ReadPayload(operands[0], Port::kDst, inst().dst_rows);
    if (first < Count(operands)) ReadPayload(operands[first], Port::kSrc0, inst().src0_rows);
    if (first + 1 < Count(operands)) ReadPayload(operands[first + 1], Port::kSrc1, inst().src1_rows);
    std::optional<Cursor> descriptor = After(comment_, " desc:");
    if (name.starts_with("send") && !operands.empty()) descriptor = Cursor(operands.back());
    if (descriptor) inst().src(3) = Operand::Immediate(descriptor->TakeInteger().value_or(0), Type::kUD);
    ReadLengths();
    ReadSpill();
    const auto has_surface = [](std::string_view text) {
      return (Contains(text, "ss[a0") && !Contains(text, "bss[")) || Contains(text, "surf[s0.56]");
    };
    read_.uses_scratch = has_surface(code_) || has_surface(comment_);
    if (std::optional<Cursor> sum = After(comment_, "][A"); sum && read_.uses_scratch) {
      const int sign = sum->Take('-') ? -1 : 1;
      sum->Take('+');
      read_.added_offset = sign * sum->TakeInteger(0, kMaxScratchBytes).value_or(0);
    }
  }

  // `wr:1h+4, rd:0`. A length that is in a0 is not a number. A `sendg` has only `rd:256 B`.
  void ReadLengths() {
    const auto take = [&](std::optional<Cursor> text, const Operand& operand, uint8_t& rows) {
      const std::optional<int> stated =
          text ? ParseNumber(text->TakeWhile(absl::ascii_isdigit), 0, kMostPayloadRows) : std::nullopt;
      if (stated && operand.is_storage()) rows = static_cast<uint8_t>(*stated);
    };
    std::optional<Cursor> written = After(comment_, " wr:");
    if (!written) return ReadResponseBytes();
    take(written, inst().src(0), inst().src0_rows);
    take(After(written->TakeWord(), "+"), inst().src(1), inst().src1_rows);
    take(After(comment_, " rd:"), inst().dst(), inst().dst_rows);
  }

  void ReadResponseBytes() {
    std::optional<Cursor> text = After(comment_, " rd:");
    const int row = kernel_.grf_bytes();
    const std::optional<int> bytes = text ? text->TakeInteger(0, kMostPayloadRows * row) : std::nullopt;
    if (bytes && text->Take(" B") && inst().dst().is_storage())
      inst().dst_rows = static_cast<uint8_t>((*bytes + row - 1) / row);
  }

  // Today `spill to offset[1*64] of NAME`, and in 2022 `spill: NAME from offset[2x32]`. A frame has `FP` for `offset`.
  void ReadSpill() {
    constexpr uint64_t kHwordOffset = 0xFFF;
    constexpr int kHwordBytes = 32;
    const bool fills = inst().dst_rows != 0;
    std::optional<Cursor> text = After(comment_, fills ? " fill:" : " spill:");
    const bool named_first = text.has_value();
    if (!text) text = After(comment_, fills ? " fill from" : " spill to");
    if (!text && !Contains(comment_, " scratch block ")) return;
    inst().role = fills ? Role::kFill : Role::kSpill;
    // Without a second payload, the data follows the header.
    if (!fills && inst().src1_rows == 0) inst().src1_rows = static_cast<uint8_t>(std::max(1, inst().src0_rows - 1));
    inst().scratch_offset = static_cast<int>(inst().descriptor().bits() & kHwordOffset) * kHwordBytes;
    if (!text) return;
    const std::string_view rest = text->rest();
    const std::optional<int> offset = ParseSlot(rest.substr(std::min(rest.find('['), rest.size())));
    if (!offset) return Fail(rest, "expected a slot such as offset[2*64]");
    inst().scratch_offset = *offset;
    inst().frame_relative = Contains(rest, "FP[");
    if (!named_first) text = After(rest, "] of ");
    if (text) text->SkipBlanks();
    const std::string_view name = text ? text->TakeName() : "";
    if (name != "from" && name != "to") read_.spilled_name = name;
  }

  std::string_view code_;
  std::string_view comment_;
  const Kernel& kernel_;
  ListedInstruction read_;
};

}  // namespace

std::optional<int> ParseSlot(std::string_view text) {
  constexpr int kLargestUnit = 64;
  Cursor slot(text);
  if (!slot.Take('[')) return std::nullopt;
  const std::optional<int> count = ParseNumber(slot.TakeWhile(absl::ascii_isdigit), 0, kMaxScratchBytes);
  if (!slot.Take('x') && !slot.Take('*')) return std::nullopt;
  const std::optional<int> unit = ParseNumber(slot.TakeWhile(absl::ascii_isdigit), 1, kLargestUnit);
  if (!count || !unit || *count > kMaxScratchBytes / *unit) return std::nullopt;
  return *count * *unit;
}

ListedInstruction ReadListedInstruction(std::string_view code, std::string_view comment, const Kernel& kernel) {
  return ListedInstructionReader(code, comment, kernel).Read();
}

}  // namespace spillway::visa
