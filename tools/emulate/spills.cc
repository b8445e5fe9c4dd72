// Propagates constants through the few dwords that hold the address of a block in scratch.
#include "tools/emulate/spills.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace spillway::tools::emulate {
namespace {

bool IsScratchBlock(const Program& program, const Message& message) {
  if (message.shape != Message::Shape::kBlock) return false;
  // With the load/store cache, surface 253 is for the thread's arguments.
  if (message.space == Message::Space::kGeneralState)
    return message.has_header && (message.surface == 255 || !program.target->Has(visa::Message::kLsc));
  return message.space == Message::Space::kScratch || message.space == Message::Space::kHeaderScratch ||
         message.space == Message::Space::kSurface;
}

class AddressConstants {
 public:
  explicit AddressConstants(const Program& program) : program_(program), offsets_(program.messages.size()) {
    is_target_.Assign(program.instructions.size());
    for (const InstructionId id : program.instructions.ids()) {
      const Instruction& inst = program.instructions[id];
      if (inst.jip.valid()) is_target_[inst.jip] = is_target_[inst.uip] = 1;
      if (inst.opcode == Opcode::kCall) return_points_.push_back(id.next());
    }
    for (const Message& message : program.messages) {
      if (IsScratchBlock(program, message)) dwords_.push_back(AddressByte(message));
    }
    std::ranges::sort(dwords_);
    dwords_.erase(std::unique(dwords_.begin(), dwords_.end()), dwords_.end());
  }

  IdVector<MessageId, std::optional<int64_t>> Solve() && {
    Reach(InstructionId(0), Values(dwords_.size(), kUnknown));
    while (!pending_.empty()) {
      std::ranges::pop_heap(pending_, std::greater());
      const InstructionId start = pending_.back();
      pending_.pop_back();
      Walk(start, at_entry_[start]);
    }
    return std::move(offsets_);
  }

 private:
  using Values = std::vector<int64_t>;
  static constexpr int64_t kUnknown = -1;

  int AddressByte(const Message& message) const {
    return message.src0.first * program_.grf_bytes() + message.address_at;
  }
  int IndexFrom(int byte) const { return static_cast<int>(std::ranges::lower_bound(dwords_, byte) - dwords_.begin()); }

  void Reach(InstructionId at, const Values& values) {
    const auto [entry, is_new] = at_entry_.try_emplace(at, values);
    bool changed = is_new;
    for (int index = 0; index < Count(values); ++index) {
      int64_t& known = entry->second[index];
      if (known == values[index] || known == kUnknown) continue;
      known = kUnknown;
      changed = true;
    }
    if (!changed) return;
    pending_.push_back(at);
    std::ranges::push_heap(pending_, std::greater());
  }

  void Apply(const Instruction& inst, Values& values) {
    if (inst.message.valid() && IsScratchBlock(program_, program_.messages[inst.message])) {
      const Message& message = program_.messages[inst.message];
      const int64_t address = message.address_bytes == 0 ? 0 : values[IndexFrom(AddressByte(message))];
      offsets_[inst.message].reset();
      if (address != kUnknown && message.gather_list < 0)
        offsets_[inst.message] = (address * message.scale + message.offset) & 0xFFFFFFFF;
    }
    const Operand& source = inst.src[0];
    const bool is_constant = inst.opcode == Opcode::kMov && inst.no_mask && inst.predicate == Predicate::kNone &&
                             source.kind == Operand::Kind::kImmediate && SizeOf(inst.dst.type) == 4 &&
                             inst.dst.stride == 1 && !inst.saturate &&
                             (inst.copies_bits || (!IsFloat(source.type) && !IsFloat(inst.dst.type)));
    const ByteRange written = ResultRange(program_, inst);
    if (written.begin == written.end) return;
    for (int index = IndexFrom(written.begin - 3); index < Count(dwords_) && dwords_[index] < written.end; ++index)
      values[index] = is_constant && source.bits >= 0 ? source.bits & 0xFFFFFFFF : kUnknown;
  }

  void Walk(InstructionId at, Values values) {
    for (;; at = at.next()) {
      const Instruction& inst = program_.instructions[at];
      Apply(inst, values);
      if (inst.jip.valid()) {
        Reach(inst.jip, values);
        Reach(inst.uip, values);
      }
      if (inst.opcode == Opcode::kRet) {
        for (const InstructionId point : return_points_) Reach(point, values);
      }
      const bool ends = inst.message.valid() && program_.messages[inst.message].action == Message::Action::kEnd;
      if (ends || inst.opcode == Opcode::kIllegal) return;
      if (inst.opcode == Opcode::kJmpi && inst.predicate == Predicate::kNone) return;
      if (is_target_[at.next()] != 0 || inst.opcode == Opcode::kCall) return Reach(at.next(), values);
    }
  }

  const Program& program_;
  std::vector<int> dwords_;  // by their first byte
  IdVector<InstructionId, uint8_t> is_target_;
  std::vector<InstructionId> return_points_;
  absl::flat_hash_map<InstructionId, Values> at_entry_;
  std::vector<InstructionId> pending_;
  IdVector<MessageId, std::optional<int64_t>> offsets_;
};

}  // namespace

IdVector<MessageId, std::optional<int64_t>> KnownScratchOffsets(const Program& program) {
  return AddressConstants(program).Solve();
}

void MarkSpills(Program& program, Bytes private_bytes) {
  const auto offsets = KnownScratchOffsets(program);
  for (const Instruction& inst : program.instructions) {
    if (!inst.message.valid()) continue;
    Message& message = program.messages[inst.message];
    if (!IsScratchBlock(program, message)) continue;
    const std::optional<int64_t> offset = offsets[inst.message];
    // A `sendg` to a surface may be for a buffer.
    const bool is_beyond = offset && *offset >= private_bytes.count && message.space != Message::Space::kSurface;
    message.is_spill =
        message.space == Message::Space::kHeaderScratch || (inst.no_mask && (message.default_caching || is_beyond));
  }
}

}  // namespace spillway::tools::emulate
