#include <array>

#include "visa/lower/instructions.h"
#include "visa/lower/operands.h"
#include "visa/lower/send_builder.h"
#include "visa/support/limits.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

constexpr uint32_t kEndOfThread = 0x10;

void EmitWait(Lowering& in) { in.Emit(in.StartUnpredicated(Opcode::kWait)); }

// `barrier` signals and waits. The split and the named barriers do one or the other, as their suffix says.
void LowerBarrier(Lowering& in) {
  constexpr uint32_t kSignal = 0x4;
  constexpr int kBarrierByte = 8;
  if (!in.statement.HasSuffix("wait")) {
    const Payload header = MakeHeader(HeaderBase::kZero, {{kBarrierByte, in.R0().Plus(kBarrierByte)}}, in);
    // The id and the thread counts of a named barrier are bytes of the same dword.
    for (int i = 0; i < std::min(4, Count(in.statement.operands)); ++i) {
      in.Emit(
          MakeNoMask(Opcode::kMov, 1, header.start.As(Type::kUB).Plus(kBarrierByte + i), ReadSource(in.Word(i), in)));
    }
    EmitSend(SendParts{SharedFunction::kGtwy, kSignal, Payload(), header}, in);
  }
  if (!in.statement.HasSuffix("signal")) EmitWait(in);
}

void LowerFence(Lowering& in) {
  constexpr uint32_t kCommittedFence = 0x1E000;
  constexpr uint32_t kSamplerFlush = 0x1F000;
  const bool sampler = in.statement.name == "sampler_cache_flush";
  const Payload done = {in.Temporary(File::kGrf, Type::kUD, in.grf_bytes()), 1};
  EmitSend(SendParts{sampler ? SharedFunction::kSmpl : SharedFunction::kDc0,
                     (sampler ? kSamplerFlush : kCommittedFence) | kHasHeader, done, Payload{in.R0(), 1}},
           in);
}

// These only constrain the scheduler, or call the debugger.
void LowerSoftwareFence(Lowering& in) { in.Emit(in.StartUnpredicated(Opcode::kMemFence)); }
void LowerBreakpoint(Lowering& in) { in.Emit(in.StartUnpredicated(Opcode::kBreakpoint)); }
void LowerYield(Lowering& in) {
  Instruction yield = in.StartUnpredicated(Opcode::kNop);
  yield.Add(Hint::kSwitch);
  in.Emit(yield);
}

SharedFunction UnitNumbered(int number, Lowering& in) {
  using F = SharedFunction;
  constexpr std::array<std::optional<F>, 16> kUnits = {
      std::nullopt, F::kUgml, F::kSmpl, F::kGtwy,     F::kDc2, F::kRc,  std::nullopt, F::kTs,
      F::kRta,      F::kDcro, F::kDc0,  std::nullopt, F::kDc1, F::kTgm, F::kSlm,      F::kUgm};
  const std::optional<F> unit = kUnits[number % kUnits.size()];
  if (!unit) in.Fail(in.statement.mnemonic, Concat("shared function ", number % kUnits.size(), " is not supported"));
  return unit.value_or(F::kUgm);
}

// raw_sends.UNIT.SRC0_ROWS.SRC1_ROWS.DST_ROWS (M1, 16) extended_descriptor descriptor src0 src1 dst
// raw_send (M1, 16) extended_descriptor SRC0_ROWS DST_ROWS descriptor src0 dst
void LowerRawSend(Lowering& in) {
  const Statement& statement = in.statement;
  const bool split = statement.name.starts_with("raw_sends");
  in.ExpectOperands(split ? 5 : 6);
  const auto number = [&](std::string_view text, int most) {
    const std::optional<int> value = ParseNumber(text, 0, most);
    if (!value) in.Fail(statement.mnemonic, Concat(statement.name, " needs a shared function and lengths in GRFs"));
    return value.value_or(0);
  };
  const int skipped = statement.suffix(0) == "eot" ? 1 : 0;
  const auto field = [&](int index) { return number(statement.suffix(skipped + index), 32); };
  const Operand extended = ReadSource(in.Word(0), in);
  const Operand descriptor = ReadSource(in.Word(split ? 1 : 3), in);
  SendParts parts{UnitNumbered(split ? field(0) : static_cast<int>(extended.bits() & 0xF), in)};
  parts.first = PayloadAt(ReadRaw(in.Word(split ? 2 : 4), in), split ? field(1) : number(in.Word(1), 32), in);
  if (split) parts.second = PayloadAt(ReadRaw(in.Word(3), in), field(2), in);
  parts.response = ResponseAt(ReadRaw(in.Word(split ? 4 : 5), in), split ? field(3) : number(in.Word(2), 32), in);
  parts.extended_descriptor =
      extended.is_storage() ? InAddressRegister(Opcode::kMov, extended, Operand(), true, in) : extended;
  if (descriptor.is_immediate()) parts.descriptor = static_cast<uint32_t>(descriptor.bits());
  if (!descriptor.is_immediate()) parts.surface = descriptor;
  parts.end_of_thread = skipped == 1 || statement.name.ends_with("_eot");
  EmitSend(parts, in);
}

// `V1.0/128`: an operand, and its length in bytes.
Payload ReadSizedOperand(std::string_view word, Lowering& in) {
  const size_t slash = std::min(word.find('/'), word.size());
  const std::optional<int> bytes = ParseNumber(word.substr(std::min(slash + 1, word.size())), 0, kMaxVariableBytes);
  if (!bytes) in.Fail(word, "expected NAME.BYTES/LENGTH");
  return {ReadRaw(word.substr(0, slash), in), in.RowsFor(bytes.value_or(0))};
}

// raw_sendg.0xF (M1, 16) dst/bytes src0/bytes src1/bytes state state descriptor
void LowerRawGeneralSend(Lowering& in) {
  const Statement& statement = in.statement;
  in.NeedWideDescriptors(statement.name);
  in.ExpectOperands(6);
  const std::optional<int> unit = ParseNumber(statement.suffix(0), 0, 15);
  Cursor last(in.Word(5));
  const std::optional<int64_t> descriptor = last.TakeInteger();
  if (!unit || !descriptor)
    in.Fail(statement.mnemonic, Concat(statement.name, " needs a shared function and a descriptor"));
  SendParts parts{UnitNumbered(unit.value_or(0), in)};
  const auto [response, first, second] =
      std::array{ReadSizedOperand(in.Word(0), in), ReadSizedOperand(in.Word(1), in), ReadSizedOperand(in.Word(2), in)};
  parts.response = ResponseAt(response.start, response.rows, in);
  parts.first = PayloadAt(first.start, first.rows, in);
  parts.second = PayloadAt(second.start, second.rows, in);
  parts.surface = ReadSource(in.Word(3), in);
  parts.second_state = ReadSource(in.Word(4), in);
  parts.wide_descriptor = descriptor.value_or(0);
  parts.end_of_thread = statement.name.ends_with("_eot");
  EmitSend(parts, in);
}

constexpr auto kThreadRules = std::to_array<Rule>({
    {"barrier", LowerBarrier},
    {"sbarrier", LowerBarrier},
    {"nbarrier", LowerBarrier},
    {"fence_local", LowerFence},
    {"fence_global", LowerFence},
    {"sampler_cache_flush", LowerFence},
    {"fence_sw", LowerSoftwareFence},
    {"yield", LowerYield},
    {"breakpoint", LowerBreakpoint},
    {"wait", EmitWait},
    {"raw_send", LowerRawSend},
    {"raw_sendc", LowerRawSend},
    {"raw_sends", LowerRawSend},
    {"raw_sendsc", LowerRawSend},
    {"raw_sends_eot", LowerRawSend},
    {"raw_sendsc_eot", LowerRawSend},
    {"raw_sendg", LowerRawGeneralSend},
    {"raw_sendgc", LowerRawGeneralSend},
    {"raw_sendg_eot", LowerRawGeneralSend},
    {"raw_sendgc_eot", LowerRawGeneralSend},
});

}  // namespace

bool LowerThreadMessage(Lowering& in) { return ApplyInexactRule(kThreadRules, in); }

void EmitEndOfThread(Lowering& in) {
  // The platforms that have LSC end a thread at the gateway.
  SendParts parts{in.kernel.target->Has(Message::kLsc) ? SharedFunction::kGtwy : SharedFunction::kTs, kEndOfThread};
  parts.first = MakeHeader(HeaderBase::kR0, {}, in);
  parts.end_of_thread = true;
  parts.wide_descriptor = 0;
  EmitSend(parts, in);
}

}  // namespace spillway::visa
