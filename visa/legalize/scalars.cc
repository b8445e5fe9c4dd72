// Makes descriptors and call targets scalar.
//
// An operand on which all active channels agree is read from the first of them. Any other gets a waterfall loop:
// each trip takes the first active channel's descriptors, sends for the channels that share them, and goes round
// again with the rest. The loop is made of gotos, because a jmpi cannot differ between fused threads.

#include <algorithm>
#include <bit>
#include <vector>

#include "visa/analysis/kernel_flow.h"
#include "visa/flow/flow_graph.h"
#include "visa/ir/abi.h"
#include "visa/legalize/block_splitter.h"
#include "visa/legalize/emitter.h"
#include "visa/legalize/needs.h"
#include "visa/legalize/passes.h"
#include "visa/legalize/uniformity.h"
#include "visa/support/status.h"

namespace spillway::visa {
namespace {

constexpr int kLaneBytes = 4;
constexpr int kLaneShift = 2;

// Whether the kernel itself keeps anything in fixed words of the address register.
bool PinsAddresses(const Kernel& kernel) {
  const auto pinned = [&](const Operand& operand) {
    if (!operand.is_storage() || operand.file != File::kAddress) return false;
    return !operand.is_variable() || kernel.variables[operand.variable()].placed();
  };
  return std::any_of(kernel.instructions.begin(), kernel.instructions.end(),
                     [&](const Instruction& inst) { return std::ranges::any_of(inst.operands, pinned); });
}

struct ScalarContext {
  const Uniformity& uniformity;
  bool pins_addresses;
  BlockSplitter& blocks;
  absl::Status& status;
};

class Scalarizer {
 public:
  Scalarizer(const Instruction& inst, const ScalarContext& context)
      : context_(context), out_(context.blocks.out()), inst_(inst), emit_(out_, inst, context.status) {}

  void Run() {
    bool uniform = true;
    for (const Port port : kPorts) {
      if (NeedOf(inst_, port) != Need::kScalar) continue;
      uniform &= context_.uniformity.IsUniform(inst_, port);
      CopyLanes(port);
    }
    if (vectors_.empty()) return AddWithDescriptors();
    if (inst_.no_mask) return emit_.Refuse("a NoMask instruction has no first active channel, so it needs a scalar");
    // A narrower instruction may have no active channel to read from. The loop skips it then.
    if (!uniform || inst_.exec_size < out_.simd_size) return Waterfall();
    ReadFirstLane();
    AddWithDescriptors();
  }

 private:
  struct Vector {
    Port port;
    Operand lanes;
  };

  // Reading a lane takes the vector's address, which is better done to a short-lived copy.
  void CopyLanes(Port port) {
    const Operand lanes = emit_.Temp("lanes", File::kGrf, Type::kUD, inst_.exec_size);
    emit_.Add(emit_.OnChannels(Opcode::kMov, lanes, inst_[port]));
    vectors_.push_back({port, lanes});
  }

  // A flag with the bits of the instruction's active channels.
  Operand ActiveChannels() {
    const Operand active = emit_.FlagTemp("active", out_.simd_size);
    const Operand any = Lanes(vectors_.front().lanes);
    emit_.Add(MakeNoMask(Opcode::kMov, 1, active, Operand::Immediate(0, active.type)));
    emit_.Add(emit_.Compare(Condition::kEq, active, any, any));
    return active;
  }

  // Replaces each vector operand by its element of the first active channel.
  void ReadFirstLane() {
    const Operand byte = emit_.Temp("first", File::kGrf, Type::kUD);
    const auto update = [&](Opcode opcode, int value) {
      emit_.Add(MakeNoMask(opcode, 1, byte, byte, Operand::Immediate(value, Type::kUD)));
    };
    emit_.MoveScalar(byte, ActiveChannels());
    if (inst_.mask_offset != 0) update(Opcode::kShr, inst_.mask_offset);
    emit_.Add(MakeNoMask(Opcode::kFbl, 1, byte, byte));
    update(Opcode::kAnd, inst_.exec_size - 1);  // a fused thread may come here with no channel on
    update(Opcode::kShl, kLaneShift);
    for (const Vector& vector : vectors_) {
      const Operand base{.kind = OperandKind::kAddressOf, .type = Type::kUW, .id = vector.lanes.id};
      Operand element = emit_.Temp("address", File::kAddress, Type::kUW);
      emit_.Add(MakeNoMask(Opcode::kAdd, 1, element, byte.As(Type::kUW), base));
      element.indirect = true;
      inst_[vector.port] = emit_.Temp("scalar", File::kGrf, Type::kUD);
      emit_.Add(MakeNoMask(Opcode::kMov, 1, inst_[vector.port], element.As(Type::kUD)));
    }
  }

  // The descriptor goes in a0.0 and the extended one in a0.2. Whatever the kernel has there is put back.
  void AddWithDescriptors() {
    std::vector<Instruction> restores;
    for (const Port port : kPorts) {
      if (NeedOf(inst_, port) != Need::kDescriptor) continue;
      const bool extended = &inst_[port] != &inst_.descriptor();
      const Operand home = Operand::Register(File::kAddress, extended ? Abi::kExtendedDescriptorByte : 0, Type::kUD);
      if (context_.pins_addresses && !inst_.end_of_thread) {
        const Operand saved = emit_.Temp("saved", File::kGrf, Type::kUD);
        emit_.MoveScalar(saved, home);
        restores.push_back(MakeNoMask(Opcode::kMov, 1, home, saved));
      }
      if (inst_[extended ? Port::kSrc3 : Port::kSrc2] == home) emit_.Refuse("both descriptors need the same register");
      emit_.MoveScalar(home, inst_[port].AsSource(Region::Scalar()));
      inst_[port] = home;
    }
    emit_.Add(inst_);
    for (const Instruction& restore : restores) emit_.Move(restore);
  }

  void Waterfall() {
    if (!IsSend(inst_.opcode) || inst_.end_of_thread) {
      return emit_.Refuse("this operand may differ between channels, and a call or an EOT cannot be repeated for each");
    }
    if (inst_.predicate > Predicate::kPerChannel) return emit_.Refuse("a waterfall loop needs a plain predicate");
    ProtectPayloads();
    const Operand loop = context_.blocks.LabelAhead(1);
    const Operand done = context_.blocks.LabelAhead(2);
    if (inst_.predicated() || inst_.exec_size < out_.simd_size)
      AddGoto(SendingChannels(), /*inverted=*/true, done, done);

    const BlockId body = context_.blocks.Split("_waterfall");
    ReadFirstLane();
    const Operand others = OtherChannels();
    PredicateOn(others, /*inverted=*/true, inst_);
    AddWithDescriptors();
    AddGoto(others, /*inverted=*/false, done, loop);

    context_.blocks.Split("_waterfall_done");
    if (out_.options.no_mask_wa) out_.blocks[body].Tag(BlockTag::kNoMaskWa);
    emit_.Add({.opcode = Opcode::kJoin, .exec_size = static_cast<uint8_t>(out_.simd_size)});
  }

  // One trip's response must not overwrite what a later trip sends.
  void ProtectPayloads() {
    const int row = out_.grf_bytes();
    const auto is_fixed = [&](const Operand& o) { return !o.is_variable() || out_.variables[o.variable()].placed(); };
    for (const Port port : {Port::kSrc0, Port::kSrc1}) {
      Operand& payload = inst_[port];
      int bytes = row * (port == Port::kSrc0 ? inst_.src0_rows : inst_.src1_rows);
      if (bytes == 0 || !inst_.dst().is_storage()) continue;
      const bool same_variable = payload.is_variable() && inst_.dst().is_variable() && payload.id == inst_.dst().id;
      if (!same_variable && !(is_fixed(payload) && is_fixed(inst_.dst()))) continue;
      const Operand copy = emit_.Temp("payload", File::kGrf, Type::kUD, bytes / kLaneBytes);
      // A message may be longer than its variable.
      if (payload.is_variable())
        bytes = std::min(bytes, out_.variables[payload.variable()].size_bytes - payload.offset);
      for (int at = 0; at < bytes;) {
        const int size = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(row, bytes - at))));
        const Type type = size < kLaneBytes ? Type::kUB : Type::kUD;
        emit_.Add(MakeNoMask(Opcode::kMov, size / SizeOf(type), copy.As(type).Plus(at),
                             payload.As(type).Plus(at).AsSource(Region::Scalar())));
        at += size;
      }
      payload = copy.AsPayload().As(payload.type);
    }
  }

  Operand SendingChannels() {
    const Operand sending = ActiveChannels();
    if (!inst_.predicated()) return sending;
    Operand wanted = emit_.Temp("wanted", File::kGrf, sending.type);
    emit_.MoveScalar(wanted, inst_.flag().As(FlagTypeFor(inst_.mask_offset + inst_.exec_size)));
    wanted.negate = inst_.predicate_inverted;
    emit_.Add(MakeNoMask(Opcode::kAnd, 1, sending, sending, wanted));
    return sending;
  }

  // The channels whose descriptors are not this trip's.
  Operand OtherChannels() {
    const Operand others = emit_.FlagTemp("others", out_.simd_size);
    for (const Vector& vector : vectors_) {
      Instruction compare = emit_.Compare(Condition::kNe, others, Lanes(vector.lanes), inst_[vector.port]);
      if (vector.port != vectors_.front().port) PredicateOn(others, /*inverted=*/true, compare);
      emit_.Add(compare);
    }
    return others;
  }

  static void PredicateOn(const Operand& flag, bool inverted, Instruction& inst) {
    inst.predicate = Predicate::kPerChannel;
    inst.predicate_inverted = inverted;
    inst.flag() = flag.As(Type::kUW);
  }

  void AddGoto(const Operand& flag, bool inverted, const Operand& join, const Operand& target) {
    Instruction jump{.opcode = Opcode::kGoto, .exec_size = static_cast<uint8_t>(out_.simd_size)};
    PredicateOn(flag, inverted, jump);
    jump.src(0) = join;
    jump.src(1) = target;
    emit_.Add(jump);
  }

  const ScalarContext& context_;
  Kernel& out_;
  Instruction inst_;
  Emitter emit_;
  std::vector<Vector> vectors_;
};

}  // namespace

absl::StatusOr<Kernel> MakeScalars(const Kernel& kernel) {
  SPILLWAY_ASSIGN_OR_RETURN(const FlowGraph graph, BuildFlowGraph(kernel));
  const Uniformity uniformity(kernel, graph);
  BlockSplitter blocks(kernel);
  absl::Status status;
  const ScalarContext context{uniformity, PinsAddresses(kernel), blocks, status};
  for (const BlockId block : kernel.blocks.ids()) {
    blocks.Begin(block);
    for (const InstId id : kernel.blocks[block].instructions) Scalarizer(kernel.instructions[id], context).Run();
  }
  SPILLWAY_RETURN_IF_ERROR(status);
  return blocks.Finish();
}

}  // namespace spillway::visa
