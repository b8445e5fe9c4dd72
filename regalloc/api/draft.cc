#include "regalloc/api/draft.h"

#include <algorithm>
#include <bit>
#include <chrono>

#include "absl/hash/hash.h"
#include "regalloc/api/access.h"
#include "visa/ir/finish.h"
#include "visa/support/limits.h"
#include "visa/support/status.h"
#include "visa/support/units.h"
#include "visa/text/reader.h"

namespace spillway {
namespace {

constexpr int kMostChannels = 32;
constexpr int kMostAlignmentBytes = 128;

}  // namespace

bool IsIdentifier(std::string_view name) {
  return !name.empty() && !absl::ascii_isdigit(name[0]) &&
         std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

// A later builder may have the same address, but not at the same time.
KernelDraft::KernelDraft(const Target& machine, const KernelSettings& settings)
    : owner_(api::ToOwner(absl::HashOf(this, std::chrono::steady_clock::now().time_since_epoch().count()))) {
  kernel_.name = kernel_.path = settings.name;
  // These stand if the settings are wrong, so that later calls have a machine to work with.
  kernel_.target = api::Access::Of(machine);
  kernel_.grf_count = kernel_.target->default_grf_count();
  status_ = visa::ChooseMachine(
      {.target = kernel_.target, .grf_count = settings.grf_count}, {}, 0,
      settings.finalizer_options.empty() ? std::nullopt : std::optional<std::string_view>(settings.finalizer_options),
      kernel_);
  kernel_.attributes = {settings.cm, settings.separate_spill_surface};
  Require(IsIdentifier(settings.name), "a kernel's name has only letters, digits and _");
  Require(settings.finalizer_options.find_first_of("\r\n") == std::string::npos, "finalizer options are one line");
  RequireRange("the SIMD size", settings.simd_size, 1, kMostChannels);
  Require(IsPowerOfTwo(settings.simd_size), "the SIMD size must be a power of two");
  RequireRange("private_bytes", settings.private_bytes, 0, visa::kMaxScratchBytes);
  kernel_.simd_size = settings.simd_size;
  kernel_.private_bytes = settings.private_bytes;
}

bool KernelDraft::Require(bool condition, std::string_view cause) {
  if (!condition) status_.Update(BadInput(kernel_.path, line_ == 0 ? "" : Concat(":", line_), ": ", cause));
  return condition;
}

bool KernelDraft::RequireRange(std::string_view what, int64_t value, int64_t least, int64_t most) {
  return (value >= least && value <= most) ||
         Require(false, Concat(what, " must be from ", least, " to ", most, ", not ", value));
}

bool KernelDraft::RequireType(Type type, bool may_be_vector) {
  return Require(
      type != Type::kNone && type <= Type::kE2M1 && (may_be_vector || !IsVector(static_cast<visa::Type>(type))),
      "that type cannot be used here");
}

bool KernelDraft::RequireVariable(Variable variable) {
  return Require(api::Has(kernel_, owner_, variable), "the variable is not one of this builder's");
}

visa::Variable* KernelDraft::RootOf(Variable variable) {
  line_ = 0;
  return RequireVariable(variable) ? &kernel_.variables[kernel_.RootOf(visa::VarId(variable.id))] : nullptr;
}

bool KernelDraft::RequireLabel(Label label) {
  return Require((label.owner == 0 || label.owner == owner_) && label.id >= 0 && label.id < Count(labels_),
                 "the label is not one of this builder's");
}

std::string KernelDraft::UniqueName(std::string_view name, std::string_view fallback) {
  line_ = 0;
  if (!name.empty() && !IsIdentifier(name))
    Require(false, Concat("'", name, "' is no name: use letters, digits and _"));
  std::string unique = name.empty() ? Concat(fallback, names_.size()) : std::string(name);
  while (visa::ParseBuiltin(unique) || !names_.insert(unique).second) Append(unique, "_", names_.size());
  return unique;
}

Variable KernelDraft::AddVariable(std::string_view name, visa::File file, Type type, int elements,
                                  int alignment_bytes) {
  const std::string unique = UniqueName(name, "V");
  if (!RequireType(type, /*may_be_vector=*/false)) return {};
  const auto element_type = static_cast<visa::Type>(type);
  const int most = visa::kMaxVariableBytes / SizeOf(element_type);
  if (!RequireRange(Concat("the elements of '", unique, "'"), elements, 1, most)) return {};
  const int bytes = elements * SizeOf(element_type);
  if (alignment_bytes == 0)
    alignment_bytes = std::min(static_cast<int>(std::bit_ceil(static_cast<unsigned>(bytes))), kernel_.grf_bytes());
  const bool sound = alignment_bytes > 0 && alignment_bytes <= kMostAlignmentBytes && IsPowerOfTwo(alignment_bytes);
  if (!Require(sound, "an alignment is a power of two, up to 128 bytes")) return {};
  const int align_words = std::max({alignment_bytes, SizeOf(element_type), 2}) / 2;
  return HandleOf(kernel_.AddVariable(unique, file, element_type, bytes, align_words));
}

Label KernelDraft::NewLabel(std::string_view name) {
  labels_.push_back({UniqueName(name, "L"), {}});
  return {Count(labels_) - 1, owner_};
}

void KernelDraft::Place(Label label) {
  line_ = 0;
  if (!RequireLabel(label)) return;
  LabelState& state = labels_[label.id];
  Require(!state.block.valid(), Concat("label '", state.name, "' is placed twice"));
  if (const visa::Block& open = OpenBlock(); !open.instructions.empty() || open.label.valid()) kernel_.StartBlock({});
  kernel_.blocks.back().label = kernel_.text.Add(state.name);
  kernel_.blocks.back().builder_label = label.id;
  state.block = kernel_.blocks.next_id().previous();
}

visa::Operand KernelDraft::UseLabel(Label label) {
  RequireLabel(label);
  return visa::Operand::Label(visa::BlockId(label.id));
}

visa::Block& KernelDraft::OpenBlock() {
  line_ = 0;
  if (kernel_.blocks.empty() || kernel_.TerminatorOf(kernel_.blocks.next_id().previous()) != nullptr)
    kernel_.StartBlock({});
  return kernel_.blocks.back();
}

visa::Instruction& KernelDraft::Start(Opcode opcode, int exec_size) {
  OpenBlock();
  visa::Instruction& inst = Amend(kernel_.Append({}).index());
  inst.line = line_;
  if (Require(IsKnown(static_cast<visa::Opcode>(opcode)), "that is no opcode"))
    inst.opcode = static_cast<visa::Opcode>(opcode);
  RequireRange("the execution size", exec_size, 1, kMostChannels);
  inst.exec_size = static_cast<uint8_t>(exec_size);
  return inst;
}

visa::Instruction& KernelDraft::Amend(int index) {
  line_ = index + 1;
  return kernel_.instructions[visa::InstId(index)];
}

absl::StatusOr<visa::Kernel> KernelDraft::Finish() const {
  SPILLWAY_RETURN_IF_ERROR(status_);
  visa::Kernel finished = kernel_;
  for (visa::Instruction& inst : finished.instructions) {
    for (visa::Operand& operand : inst.operands) {
      if (operand.kind != visa::OperandKind::kLabel) continue;
      const LabelState& label = labels_[operand.id];
      if (!label.block.valid())
        return BadInput(kernel_.path, ":", inst.line, ": label '", label.name, "' is never placed");
      operand = visa::Operand::Label(label.block);
    }
  }
  SPILLWAY_RETURN_IF_ERROR(visa::FinishKernel(finished));
  return finished;
}

}  // namespace spillway
