#include "spillway/builder.h"

#include <array>
#include <limits>

#include "regalloc/api/access.h"
#include "regalloc/api/operand_lowering.h"
#include "visa/ir/abi.h"
#include "visa/ir/forms.h"
#include "visa/ir/message.h"
#include "visa/support/limits.h"
#include "visa/support/status.h"
#include "visa/support/units.h"

namespace spillway {
namespace {

constexpr int kWidestFlagBits = 32;
constexpr int kLongestMessageRows = 32;
constexpr int kLargestDpas = 8;

void AttachFlag(KernelDraft& draft, const Operand& flag, visa::Instruction& inst) {
  const visa::Operand lowered = OperandLowering(draft).Flag(flag);
  draft.Require(!inst.flag().present() || inst.flag() == lowered,
                "the predicate and the condition modifier must name the same flag");
  inst.flag() = lowered;
}

MessageLengths LengthsInDescriptors(KernelDraft& draft, const visa::Instruction& send) {
  const std::optional<visa::SendRows> rows = RowsInDescriptors(send);
  if (!rows) {
    draft.Require(false, "a send needs its lengths, unless its descriptors are immediates");
    return {};
  }
  return {rows->dst, rows->src0, rows->src1};
}

uint8_t NarrowCount(KernelDraft& draft, std::string_view what, int value, int least, int most) {
  draft.RequireRange(what, value, least, most);
  return static_cast<uint8_t>(value);
}

void SetLengths(KernelDraft& draft, MessageLengths lengths, visa::Instruction& send) {
  const bool needs_payload = !IsGeneralSend(send.opcode) || send.src(0).is_storage();
  const bool has_data = IsSplitSend(send.opcode) && send.src(1).is_storage();
  send.dst_rows = NarrowCount(draft, "the response length", lengths.response, 0, kLongestMessageRows);
  send.src0_rows =
      NarrowCount(draft, "the payload length", lengths.payload, needs_payload ? 1 : 0, kLongestMessageRows);
  send.src1_rows = NarrowCount(draft, "the data length", lengths.data, has_data ? 1 : 0, kLongestMessageRows);
}

}  // namespace

InstructionBuilder& InstructionBuilder::NoMask() {
  draft_->Amend(index_).no_mask = true;
  return *this;
}

InstructionBuilder& InstructionBuilder::MaskOffset(int first_channel) {
  visa::Instruction& inst = draft_->Amend(index_);
  inst.mask_offset = NarrowCount(*draft_, "the mask offset", first_channel, 0, kWidestFlagBits - 1);
  return *this;
}

InstructionBuilder& InstructionBuilder::ExecSize(int channels) {
  visa::Instruction& inst = draft_->Amend(index_);
  draft_->Require(IsBranch(inst.opcode) || IsJoin(inst.opcode),
                  "only control flow takes its execution size afterwards");
  inst.exec_size = NarrowCount(*draft_, "the execution size", channels, 1, kWidestFlagBits);
  return *this;
}

InstructionBuilder& InstructionBuilder::Saturate() {
  draft_->Amend(index_).saturate = true;
  return *this;
}

InstructionBuilder& InstructionBuilder::WriteAccumulator() {
  draft_->Amend(index_).writes_accumulator = true;
  return *this;
}

InstructionBuilder& InstructionBuilder::EndOfThread() {
  draft_->Amend(index_).end_of_thread = true;
  return *this;
}

InstructionBuilder& InstructionBuilder::Atomic() {
  draft_->Amend(index_).atomic = true;
  return *this;
}

InstructionBuilder& InstructionBuilder::NoCompact() {
  draft_->Amend(index_).no_compact = true;
  return *this;
}

InstructionBuilder& InstructionBuilder::TruthTable(uint8_t table) {
  visa::Instruction& inst = draft_->Amend(index_);
  if (draft_->Require(inst.opcode == visa::Opcode::kBfn, "only bfn has a truth table")) inst.function = table;
  return *this;
}

InstructionBuilder& InstructionBuilder::Form(std::string_view name) {
  visa::Instruction& inst = draft_->Amend(index_);
  const std::optional<uint8_t> form = ParseForm(inst.opcode, name);
  if (draft_->Require(form.has_value(), Concat("this instruction has no form '", name, "'")))
    inst.function = form.value_or(0);
  return *this;
}

InstructionBuilder& InstructionBuilder::AddHint(Hint hint) {
  if (draft_->Require(hint <= Hint::kFwd, "that is no hint")) draft_->Amend(index_).Add(static_cast<visa::Hint>(hint));
  return *this;
}

InstructionBuilder& InstructionBuilder::If(Variable flag, Predicate predicate, int group) {
  return If(Operand(flag), predicate, group);
}

InstructionBuilder& InstructionBuilder::Unless(Variable flag, Predicate predicate, int group) {
  return Unless(Operand(flag), predicate, group);
}

InstructionBuilder& InstructionBuilder::Compare(Condition condition, Variable flag) {
  return CompareInto(condition, flag);
}

InstructionBuilder& InstructionBuilder::If(const Operand& flag, Predicate predicate, int group) {
  visa::Instruction& inst = draft_->Amend(index_);
  const bool grouped = predicate == Predicate::kAny || predicate == Predicate::kAll;
  const bool is_group = group >= 2 && group <= kWidestFlagBits && IsPowerOfTwo(group);
  draft_->Require(
      grouped ? is_group || group == 0 : predicate == Predicate::kPerChannel && group == 0,
      "a predicate is per channel, or any or all of 2, 4, 8, 16 or 32 channels, or with a group of 0 of its own");
  inst.predicate = static_cast<visa::Predicate>(predicate);
  inst.predicate_group = static_cast<uint8_t>(group);
  inst.predicate_inverted = false;
  AttachFlag(*draft_, flag, inst);
  return *this;
}

InstructionBuilder& InstructionBuilder::Unless(const Operand& flag, Predicate predicate, int group) {
  If(flag, predicate, group);
  draft_->Amend(index_).predicate_inverted = true;
  return *this;
}

InstructionBuilder& InstructionBuilder::CompareInto(Condition condition, const Operand& flag) {
  visa::Instruction& inst = draft_->Amend(index_);
  draft_->Require(condition != Condition::kNone && condition <= Condition::kUn, "that is no condition");
  inst.condition = static_cast<visa::Condition>(condition);
  if (inst.writes_flag()) AttachFlag(*draft_, flag, inst);
  return *this;
}

InstructionBuilder& InstructionBuilder::Tag(int tag) {
  draft_->Amend(index_).source_id = tag;
  draft_->RequireRange("a tag", tag, 0, std::numeric_limits<int>::max());
  return *this;
}

KernelBuilder::KernelBuilder(const Target& target, const KernelSettings& settings)
    : draft_(std::make_unique<KernelDraft>(target, settings)) {}
KernelBuilder::~KernelBuilder() = default;

Variable KernelBuilder::Declare(std::string_view name, Type type, int elements, int alignment_bytes) {
  return draft_->AddVariable(name, visa::File::kGrf, type, elements, alignment_bytes);
}

Variable KernelBuilder::DeclareFlag(std::string_view name, int bits) {
  const Variable flag = draft_->AddVariable(name, visa::File::kFlag, Type::kUW, bits > 16 ? 2 : 1, 0);
  return draft_->RequireRange("the bits of a flag", bits, 1, kWidestFlagBits) ? flag : Variable();
}

Variable KernelBuilder::DeclareAddress(std::string_view name, int words) {
  return DeclareAlignedAddress(name, words, 0);
}

Variable KernelBuilder::DeclareAlignedAddress(std::string_view name, int words, int alignment_bytes) {
  return draft_->AddVariable(name, visa::File::kAddress, Type::kUW, words, alignment_bytes);
}

Variable KernelBuilder::Alias(std::string_view name, Variable base, Type type, int elements, int byte_offset) {
  const Variable handle = Declare(name, type, elements);
  if (!draft_->RequireVariable(handle) || !draft_->RequireVariable(base)) return {};
  visa::Kernel& kernel = draft_->kernel();
  visa::Variable& alias = kernel.variables[visa::VarId(handle.id)];
  const visa::Variable& parent = kernel.variables[visa::VarId(base.id)];
  if (!draft_->Require(base != handle && byte_offset >= 0 && byte_offset <= parent.size_bytes - alias.size_bytes,
                       Concat("alias '", name, "' does not lie inside its base"))) {
    return {};
  }
  alias.file = parent.file;
  alias.flag_bits = parent.flag_bits;
  alias.alias = kernel.RootOf(visa::VarId(base.id));
  alias.alias_offset = parent.alias_offset + byte_offset;
  return handle;
}

Variable KernelBuilder::Input(std::string_view name, Type type, int elements, int grf, int byte) {
  const Variable handle = Declare(name, type, elements, /*alignment_bytes=*/1);
  visa::Kernel& kernel = draft_->kernel();
  if (!draft_->RequireVariable(handle) || !draft_->RequireRange("an input's GRF", grf, 0, kernel.grf_count - 1) ||
      !draft_->RequireRange("an input's byte", byte, 0, kernel.grf_bytes() - 1)) {
    return {};
  }
  visa::Variable& input = kernel.variables[visa::VarId(handle.id)];
  draft_->Require(byte % SizeOf(input.type) == 0, "an input must be aligned to its type");
  input.input = true;
  input.location = grf * kernel.grf_bytes() + byte;
  return handle;
}

Variable KernelBuilder::Use(Builtin builtin) {
  constexpr std::array kBuiltins = {visa::Builtin::kR0Copy,  visa::Builtin::kArg, visa::Builtin::kRetval,
                                    visa::Builtin::kFp,      visa::Builtin::kSp,  visa::Builtin::kSamplerHeader,
                                    visa::Builtin::kThreadId};
  if (!draft_->Require(builtin <= Builtin::kThreadId, "that is no built-in variable")) return {};
  return draft_->HandleOf(draft_->kernel().RequireBuiltin(kBuiltins[static_cast<int>(builtin)]));
}

Variable KernelBuilder::ReserveBytes(int bytes, int alignment_bytes) {
  // The name is how the text says it.
  const Variable handle = Declare(visa::kGuardTemporaryPrefix, Type::kUB, bytes, alignment_bytes);
  if (visa::Variable* const space = draft_->RootOf(handle)) space->input = space->output = space->no_spill = true;
  return handle;
}

void KernelBuilder::MarkInput(Variable variable) {
  if (visa::Variable* const root = draft_->RootOf(variable)) root->input = true;
}

void KernelBuilder::MarkOutput(Variable variable) {
  if (visa::Variable* const root = draft_->RootOf(variable)) root->output = true;
}

void KernelBuilder::MarkNoSpill(Variable variable) {
  if (visa::Variable* const root = draft_->RootOf(variable)) root->no_spill = true;
}

void KernelBuilder::Preassign(Variable variable, int file_byte) {
  if (draft_->RootOf(variable) == nullptr) return;
  const visa::Kernel& kernel = draft_->kernel();
  visa::Variable& own = draft_->kernel().variables[visa::VarId(variable.id)];
  const int last = kernel.target->FileBytes(own.file, kernel.grf_count) - own.size_bytes;
  if (draft_->Require(!own.placed() && !own.alias.valid() && own.builtin == visa::Builtin::kNone,
                      "only a declared variable with no register can be pre-assigned, and no alias") &&
      draft_->RequireRange("a pre-assigned byte", file_byte, 0, last) &&
      draft_->Require(file_byte % SizeOf(own.type) == 0, "a pre-assigned variable must be aligned to its type"))
    own.location = file_byte;
}

Operand KernelBuilder::Symbol(std::string_view name, SymbolPart part) {
  constexpr std::array kSpellings = {"@R_SYM_ADDR", "@R_SYM_ADDR_32", "@R_SYM_ADDR_32_HI"};
  if (!draft_->Require(IsIdentifier(name), "a symbol's name has only letters, digits and _") ||
      !draft_->Require(part <= SymbolPart::kHighDword, "that is no part of a symbol"))
    return {};
  const visa::TextId spelling =
      draft_->kernel().text.Add(Concat(kSpellings[static_cast<int>(part)], "(\"", name, "\",0x0)"));
  return OperandLowering::SymbolOf(*draft_, spelling, part == SymbolPart::kAddress ? Type::kUQ : Type::kUD);
}

Label KernelBuilder::NewLabel(std::string_view name) { return draft_->NewLabel(name); }
void KernelBuilder::Place(Label label) { draft_->Place(label); }
void KernelBuilder::RequireNoMaskGuard() { draft_->OpenBlock().Tag(visa::BlockTag::kNoMaskWa); }

void KernelBuilder::SetFrequency(double runs) {
  visa::Block& block = draft_->OpenBlock();
  if (!draft_->Require(runs >= 0 && runs <= visa::kMaxFrequency, "a frequency must be from 0 to 1e15")) return;
  block.SetFrequency(static_cast<float>(runs));
}

InstructionBuilder KernelBuilder::Emit(Opcode opcode, int exec_size, const Operand& dst,
                                       const std::vector<Operand>& sources) {
  visa::Instruction& inst = draft_->Start(opcode, exec_size);
  const bool plain = (IsArithmetic(inst.opcode) && !IsDpas(inst.opcode) && opcode != Opcode::kMath) ||
                     IsSync(inst.opcode) || (IsMarker(inst.opcode) && opcode != Opcode::kPseudoKill);
  draft_->Require(!IsScratchIntrinsic(inst.opcode), "only allocation makes an instruction with this opcode");
  if (draft_->Require(plain, "Emit does not take this opcode: use the builder's method for it") &&
      draft_->RequireRange("the number of sources", Count(sources), InfoOf(inst.opcode).min_sources,
                           InfoOf(inst.opcode).max_sources)) {
    OperandLowering lower(*draft_);
    inst.dst() = lower.Destination(dst);
    for (int i = 0; i < Count(sources); ++i) inst.src(i) = lower.Source(sources[i], exec_size);
  }
  return draft_->Last();
}

InstructionBuilder KernelBuilder::Math(MathFunction function, int exec_size, const Operand& dst, const Operand& src0,
                                       const Operand& src1) {
  visa::Instruction& inst = draft_->Start(Opcode::kMath, exec_size);
  OperandLowering lower(*draft_);
  draft_->Require(function <= MathFunction::kSigm, "that is no math function");
  inst.function = static_cast<uint8_t>(function);
  inst.dst() = lower.Destination(dst);
  inst.src(0) = lower.Source(src0, exec_size);
  inst.src(1) = lower.Source(src1, exec_size);
  const bool binary = TakesTwoSources(inst.math_function());
  draft_->Require(binary == inst.src(1).present(),
                  binary ? "this function takes two sources" : "this function takes one source");
  return draft_->Last();
}

InstructionBuilder KernelBuilder::Dpas(int exec_size, const DpasOperands& operands) {
  visa::Instruction& inst = draft_->Start(operands.wide ? Opcode::kDpasw : Opcode::kDpas, exec_size);
  OperandLowering lower(*draft_);
  inst.function = NarrowCount(*draft_, "the systolic depth", operands.systolic_depth, 1, kLargestDpas);
  inst.repeat_count = NarrowCount(*draft_, "the repeat count", operands.repeat_count, 1, kLargestDpas);
  const std::vector<std::string_view> precisions = Split(operands.precisions, ".");
  draft_->Require(precisions.size() == 2 && IsIdentifier(precisions[0]) && IsIdentifier(precisions[1]),
                  "dpas precisions are SRC1.SRC2, such as bf.bf");
  draft_->kernel().SetPrecisions(operands.precisions, inst);
  inst.dst() = lower.Payload(operands.result);
  inst.src(0) = lower.Payload(operands.accumulator);
  if (!inst.src(0).present()) inst.src(0) = visa::Operand::Null(inst.dst().type);
  inst.src(1) = lower.Payload(operands.b);
  inst.src(2) = lower.Payload(operands.a);
  return draft_->Last();
}

InstructionBuilder KernelBuilder::ScaledDpas(int exec_size, const DpasOperands& operands, const Operand& b_scale,
                                             const Operand& a_scale) {
  draft_->Require(!operands.wide, "bdpas has no wide form");
  const InstructionBuilder added = Dpas(exec_size, operands);
  visa::Instruction& inst = draft_->Amend(added.index_);
  OperandLowering lower(*draft_);
  inst.opcode = visa::Opcode::kBdpas;
  inst.src(3) = lower.Payload(b_scale);
  inst.src(4) = lower.Payload(a_scale);
  return added;
}

InstructionBuilder KernelBuilder::GeneralSend(SharedFunction function, int exec_size,
                                              const GeneralSendOperands& operands) {
  visa::Instruction& inst = draft_->Start(operands.opcode, exec_size);
  if (!draft_->Require(IsGeneralSend(inst.opcode), "GeneralSend takes sendg, sendgc, sendgx or sendgxc") ||
      !draft_->Require(function <= SharedFunction::kCre, "that is no shared function") ||
      !draft_->RequireRange("the number of operands in s0", Count(operands.scalars), 0, 2))
    return draft_->Last();
  OperandLowering lower(*draft_);
  inst.function = static_cast<uint8_t>(function);
  inst.dst() = lower.Payload(operands.response);
  inst.src(0) = lower.Payload(operands.payload);
  inst.src(1) = lower.Payload(operands.data);
  inst.src(2) = operands.scalars.empty() ? visa::Operand::Null(visa::Type::kNone) : lower.Payload(operands.scalars[0]);
  inst.src(3) = visa::Operand::Immediate(operands.descriptor, visa::Type::kUQ);
  if (operands.scalars.size() == 2) inst.src(4) = lower.Payload(operands.scalars[1]);
  SetLengths(*draft_, operands.lengths, inst);
  return draft_->Last();
}

InstructionBuilder KernelBuilder::Send(SharedFunction function, int exec_size, const SendOperands& operands) {
  visa::Instruction& inst = draft_->Start(operands.conditional ? Opcode::kSendc : Opcode::kSend, exec_size);
  OperandLowering lower(*draft_);
  draft_->Require(function <= SharedFunction::kCre, "that is no shared function");
  inst.function = static_cast<uint8_t>(function);
  inst.dst() = lower.Payload(operands.response);
  inst.src(0) = lower.Payload(operands.payload);
  inst.src(1) = lower.Source(operands.descriptor, 1);
  const visa::Operand data = lower.Payload(operands.data);
  const visa::Operand extended = lower.Source(operands.extended_descriptor, 1);
  if (data.present() || extended.present()) {
    inst.opcode = operands.conditional ? visa::Opcode::kSendsc : visa::Opcode::kSends;
    inst.src(3) = inst.src(1);
    inst.src(1) = data.present() ? data : visa::Operand::Null(visa::Type::kNone);
    inst.src(2) = extended.present() ? extended : visa::Operand::Immediate(0, visa::Type::kUD);
  }
  SetLengths(*draft_, operands.lengths ? *operands.lengths : LengthsInDescriptors(*draft_, inst), inst);
  return draft_->Last();
}

InstructionBuilder KernelBuilder::Kill(Variable variable) {
  visa::Instruction& inst = draft_->Start(Opcode::kPseudoKill, 1);
  inst.dst() = OperandLowering(*draft_).Destination(variable);
  draft_->Require(inst.dst().id == variable.id, "only a whole variable can be killed, not an alias");
  return draft_->Last().NoMask();
}

InstructionBuilder KernelBuilder::Jump(Label target) {
  visa::Instruction& inst = draft_->Start(Opcode::kJmpi, 1);
  inst.src(0) = draft_->UseLabel(target);
  return draft_->Last().NoMask();
}

InstructionBuilder KernelBuilder::Branch(Opcode opcode, const std::vector<Label>& targets) {
  visa::Instruction& inst = draft_->Start(opcode, draft_->kernel().simd_size);
  if (draft_->Require(IsJoin(inst.opcode) || IsSimdBranch(inst.opcode), "Branch does not take this opcode") &&
      draft_->RequireRange("the number of labels", Count(targets), InfoOf(inst.opcode).min_sources,
                           InfoOf(inst.opcode).max_sources)) {
    for (int i = 0; i < Count(targets); ++i) inst.src(i) = draft_->UseLabel(targets[i]);
  }
  return draft_->Last();
}

InstructionBuilder KernelBuilder::Call(Label subroutine) {
  visa::Instruction& inst = draft_->Start(Opcode::kCall, draft_->kernel().simd_size);
  inst.src(0) = draft_->UseLabel(subroutine);
  return draft_->Last();
}

InstructionBuilder KernelBuilder::Return() {
  draft_->Start(Opcode::kReturn, draft_->kernel().simd_size);
  return draft_->Last();
}

InstructionBuilder KernelBuilder::StackCall(std::string_view function) {
  visa::Instruction& inst = draft_->Start(Opcode::kStackCall, draft_->kernel().simd_size);
  draft_->Require(IsIdentifier(function), "a function's name has only letters, digits and _");
  inst.src(0).kind = visa::OperandKind::kSymbol;
  inst.src(0).id = draft_->kernel().text.Add(function).index();
  return draft_->Last();
}

InstructionBuilder KernelBuilder::IndirectStackCall(const Operand& address) {
  visa::Instruction& inst = draft_->Start(Opcode::kStackCall, draft_->kernel().simd_size);
  inst.src(0) = OperandLowering(*draft_).Source(address, 1);
  draft_->Require(inst.src(0).is_storage() && !inst.src(0).indirect && IsAllocated(inst.src(0).file),
                  "the address of a function must be in a GRF, a flag or an address register");
  return draft_->Last();
}

InstructionBuilder KernelBuilder::StackReturn() {
  draft_->Start(Opcode::kStackReturn, draft_->kernel().simd_size);
  return draft_->Last();
}

absl::StatusOr<Kernel> KernelBuilder::Build() const {
  SPILLWAY_ASSIGN_OR_RETURN(visa::Kernel kernel, draft_->Finish());
  return api::Access::Make<Kernel>(std::move(kernel), draft_->owner());
}

}  // namespace spillway
