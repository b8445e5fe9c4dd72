#include "tools/gen/editor.h"

#include <algorithm>
#include <array>

#include "tools/gen/builder.h"
#include "tools/gen/choices.h"
#include "tools/gen/machines.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/flow/flow_graph.h"
#include "visa/ir/edits.h"
#include "visa/ir/finish.h"
#include "visa/ir/port_set.h"
#include "visa/support/status.h"
#include "visa/support/units.h"

namespace spillway::gen {
namespace {

constexpr int kNearby = 24;  // instructions
constexpr int kEditAttempts = 6;
constexpr int kKeepInvalidPercent = 1;

// One edit, at one instruction.
class Edit {
 public:
  Edit(Kernel& kernel, InstId site, Random& random)
      : kernel_(kernel), random_(random), site_(site), inst_(kernel.instructions[site]) {}

  void Apply() {
    constexpr std::array kKinds = {&Edit::Rearrange,      &Edit::Rearrange,      &Edit::ChangeOperation,
                                   &Edit::ChangeChannels, &Edit::ChangeChannels, &Edit::ChangeFlagUse,
                                   &Edit::ReshapeOperand, &Edit::ReshapeOperand, &Edit::ReplaceOperand,
                                   &Edit::ReplaceOperand, &Edit::ChangeDeclare,  &Edit::ChangeDeclare,
                                   &Edit::ChangeBlock,    &Edit::ChangeMachine};
    (this->*kKinds[random_.Below(Count(kKinds))])();
  }

 private:
  InstId Nearby() {
    return InstId(std::clamp(site_.index() + random_.Between(-kNearby, kNearby), 0, kernel_.instructions.size() - 1));
  }

  BlockId BlockOf(InstId id) const {
    const auto ends_before = [id](const Block& block) { return block.instructions.last <= id; };
    return BlockId(
        static_cast<int>(std::ranges::partition_point(kernel_.blocks, ends_before) - kernel_.blocks.begin()));
  }

  // Null if the instruction names no storage.
  Operand* AnyStorageOf(Instruction& inst) {
    std::vector<Port> ports;
    for (const Port port : PortsWhere(inst, [](const Operand& each) { return each.is_storage(); }))
      ports.push_back(port);
    return ports.empty() ? nullptr : &inst[ports[random_.Below(Count(ports))]];
  }

  // A variable of the file that the code names, near the site if there is one.
  std::optional<Operand> NamedIn(File file) {
    const int size = kernel_.instructions.size();
    for (int step = 0, first = Nearby().index(); step < size; ++step) {
      const Operand* operand = AnyStorageOf(kernel_.instructions[InstId((first + step) % size)]);
      if (operand != nullptr && operand->is_variable() && operand->file == file) return *operand;
    }
    return std::nullopt;
  }

  // Deletes, repeats or moves the instruction, or ends the life of one of its variables.
  void Rearrange() {
    Edits edits;
    Instruction added = inst_;
    const int kind = random_.Below(4);
    if (const Operand* operand = AnyStorageOf(inst_); kind == 3 && operand != nullptr && operand->is_variable()) {
      added = MakeNoMask(Opcode::kPseudoKill, 1, Operand::Variable(operand->variable(), operand->file, 0, Type::kUB),
                         Operand());
    }
    if (kind <= 1) edits.Delete(site_);
    const InstId before = Nearby();
    if (kind >= 1) edits.Insert(BlockOf(before), before, added);
    edits.Apply(kernel_);
  }

  void ChangeOperation() {
    if (IsSend(inst_.opcode)) return ChangeMessage();
    if (IsDpas(inst_.opcode) && random_.Percent(30)) {
      return kernel_.SetPrecisions(NameOf(AnyPrecisions(random_)), inst_);
    }
    if (IsDpas(inst_.opcode)) {
      (random_.Percent(50) ? inst_.function : inst_.repeat_count) = static_cast<uint8_t>(random_.Between(1, 8));
      return;
    }
    const Opcode opcode = AnyArithmetic(random_);
    if (!IsArithmetic(inst_.opcode) || IsDpas(opcode)) return;
    inst_.opcode = opcode;
    ChooseFunction(inst_, random_);
    for (int i = 1; i < 3; ++i) {
      if (i >= InfoOf(opcode).max_sources) inst_.src(i) = Operand();
      if (i < InfoOf(opcode).min_sources && !inst_.src(i).present()) inst_.src(i) = inst_.src(0);
    }
    if (!inst_.predicated() && !inst_.writes_flag()) inst_.flag() = Operand();
    inst_.saturate = random_.Percent(10);
    inst_.writes_accumulator = random_.Percent(10);
  }

  void ChangeMessage() {
    Operand& descriptor = inst_.src(IsSplitSend(inst_.opcode) ? 3 : 1);
    if (descriptor.is_immediate() && random_.Percent(40)) {
      descriptor = Operand::Immediate(descriptor.bits() ^ uint64_t{1} << random_.Below(20), descriptor.type);
      return;
    }
    uint8_t& rows = *random_.OneOf({&inst_.dst_rows, &inst_.src0_rows, &inst_.src1_rows});
    if (rows != 0) rows = static_cast<uint8_t>(std::clamp(rows + random_.OneOf({-1, 1, 2}), 1, 15));
  }

  void ChangeChannels() {
    switch (random_.Below(3)) {
      case 0:
        inst_.no_mask = !inst_.no_mask;
        break;
      case 1:
        inst_.exec_size = static_cast<uint8_t>(1 << random_.Below(6));
        break;
      default:
        inst_.mask_offset = static_cast<uint8_t>(4 * random_.Below(8));
    }
  }

  void ChangeFlagUse() {
    if (!inst_.flag().present()) {
      const std::optional<Operand> flag = NamedIn(File::kFlag);
      if (!flag) return;
      inst_.flag() = Operand::Variable(flag->variable(), File::kFlag, random_.Percent(10) ? 2 : 0, Type::kUW);
    }
    inst_.predicate = random_.OneOf(
        {Predicate::kNone, Predicate::kPerChannel, Predicate::kPerChannel, Predicate::kAny, Predicate::kAll});
    const bool grouped = inst_.predicate == Predicate::kAny || inst_.predicate == Predicate::kAll;
    inst_.predicate_group = static_cast<uint8_t>(grouped ? 2 << random_.Below(5) : 0);
    inst_.predicate_inverted = inst_.predicated() && random_.Percent(50);
    if (IsArithmetic(inst_.opcode) && random_.Percent(30)) inst_.condition = AnyCondition(random_);
    if (!inst_.predicated() && !inst_.writes_flag()) inst_.flag() = Operand();
  }

  void ReshapeOperand() {
    Operand* operand = AnyStorageOf(inst_);
    if (operand == nullptr || operand == &inst_.flag()) return;
    const int kind = random_.Below(4);
    if (kind == 0 && operand->indirect) {
      operand->displacement = static_cast<int16_t>(4 * random_.Between(-16, 16));
    } else if (kind == 0) {
      operand->offset += SizeOf(operand->type) * random_.OneOf({-4, -1, 1, 2, 8});
    } else if (kind == 1) {
      operand->offset += kernel_.grf_bytes() * random_.OneOf({-1, 1});
    } else if (kind == 2) {
      operand->type = AnyStoredType(random_);
    } else if (IsArithmetic(inst_.opcode)) {
      *operand = operand == &inst_.dst() ? operand->AsDst(random_.OneOf({1, 2, 4}))
                                         : WithAnyRegion(*operand, inst_.exec_size, random_);
    }
  }

  void ReplaceOperand() {
    Operand* operand = AnyStorageOf(inst_);
    if (operand == nullptr) return;
    const bool plain = operand->is_direct(File::kGrf);
    const bool source = plain && IsArithmetic(inst_.opcode) && !IsDpas(inst_.opcode) && operand != &inst_.dst();
    const auto retarget = [operand](OperandKind kind, int id, int offset) {
      operand->kind = kind;
      operand->id = id;
      operand->offset = offset;
    };
    const int kind = random_.Below(12);
    if (kind == 0 && source) {
      *operand = random_.Percent(70) ? AnyConstant(random_) : AnySpecialRegister(random_);
    } else if (kind == 1 && source && operand->is_variable()) {
      *operand = AddressOf(operand->variable());
    } else if (kind == 2 && plain) {
      retarget(OperandKind::kRegister, 0, kernel_.grf_bytes() * random_.Below(kernel_.grf_count));
    } else if (kind == 3 && plain) {
      const Builtin builtin =
          random_.OneOf({Builtin::kR0Copy, Builtin::kSamplerHeader, Builtin::kArg, Builtin::kRetval, Builtin::kSp});
      retarget(OperandKind::kVariable, kernel_.RequireBuiltin(builtin).index(), 0);
    } else if (const std::optional<Operand> other = NamedIn(operand->file)) {
      retarget(OperandKind::kVariable, other->id, operand == &inst_.flag() || random_.Percent(50) ? 0 : other->offset);
    }
  }

  void ChangeDeclare() {
    const Operand* operand = AnyStorageOf(inst_);
    if (operand == nullptr || !operand->is_variable()) return;
    Variable& variable = kernel_.variables[operand->variable()];
    if (variable.builtin != Builtin::kNone) return;
    const int unit = variable.file == File::kGrf ? kernel_.grf_bytes() : 4;
    switch (random_.Below(6)) {
      case 0:
        variable.no_spill = !variable.no_spill;
        break;
      case 1:
        variable.input = !variable.input;
        break;
      case 2:
        variable.output = !variable.output;
        break;
      case 3:
        variable.align_words = static_cast<uint8_t>(1 << random_.Below(7));
        break;
      case 4:
        variable.size_bytes += random_.OneOf({-SizeOf(variable.type), 1, unit});
        break;
      default:
        const int places = kernel_.target->FileBytes(variable.file, kernel_.grf_count) / unit;
        variable.location =
            variable.placed() && random_.Percent(50) ? Variable::kUnplaced : unit * random_.Below(places);
    }
  }

  // Sends the block's branch elsewhere, or changes what is said about the block.
  void ChangeBlock() {
    const BlockId id = BlockOf(site_);
    Block& block = kernel_.blocks[id];
    Instruction& last = kernel_.instructions[block.instructions.last.previous()];
    const BlockId other(std::clamp(id.index() + random_.Between(-4, 4), 0, kernel_.blocks.size() - 1));
    if (last.src(0).kind == OperandKind::kLabel && kernel_.blocks[other].label.valid() && random_.Percent(70)) {
      last.src(random_.Below(Count(last.sources()))) = Operand::Label(other);
    } else if (random_.Percent(50)) {
      block.SetFrequency(random_.OneOf({0.01F, 3.0F, 1e9F}));
    } else {
      block.Tag(BlockTag::kNoMaskWa);
    }
  }

  void ChangeMachine() {
    if (random_.Percent(15)) {
      kernel_.attributes.cm = !kernel_.attributes.cm;
      return;
    }
    if (random_.Percent(40)) {
      kernel_.private_bytes = random_.OneOf({4, 4096, 131'040});
      return;
    }
    kernel_.options_text = AnyFinalizerOptions(*kernel_.target, kernel_.options.efficient_64b, random_);
    kernel_.options = FinalizerOptions::Parse(kernel_.options_text);
  }

  Kernel& kernel_;
  Random& random_;
  InstId site_;
  Instruction& inst_;
};

// Plain arithmetic is most of a kernel and the least likely to surprise, so other instructions get several chances.
InstId AnySite(const Kernel& kernel, Random& random) {
  InstId site;
  for (int chances = random.OneOf({1, 1, 4, 16}); chances > 0; --chances) {
    site = InstId(random.Below(kernel.instructions.size()));
    const Instruction& inst = kernel.instructions[site];
    const auto is_odd = [](const Operand& each) {
      return each.is_storage() && (each.file != File::kGrf || !each.is_variable());
    };
    if (!IsArithmetic(inst.opcode) || std::ranges::any_of(inst.operands, is_odd)) break;
  }
  return site;
}

// The same mode if the target still has it.
absl::Status MoveToVariedTarget(Kernel& kernel, Random& random) {
  SPILLWAY_ASSIGN_OR_RETURN(kernel.target, VaryTarget(*kernel.target, /*keep_grf_size=*/true, random));
  if (!kernel.target->ModeOf(kernel.grf_count)) kernel.grf_count = kernel.target->default_grf_count();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Kernel> EditKernel(const Kernel& original, const EditOptions& options) {
  if (original.allocated) return BadInput(original.path, ": this kernel is allocated already");
  Random random(options.seed);
  Kernel kernel = original;
  int wanted = random.OneOf({1, 2, 3, 4, 8});
  for (int attempts = kEditAttempts * wanted; wanted > 0 && attempts > 0; --attempts) {
    Kernel edited = kernel;
    Edit(edited, AnySite(edited, random), random).Apply();
    const bool valid = FinishKernel(edited).ok() && BuildFlowGraph(edited).ok();
    if (!valid && !random.Percent(kKeepInvalidPercent)) continue;
    kernel = std::move(edited);
    wanted = valid ? wanted - 1 : 0;
  }
  if (options.vary_target) SPILLWAY_RETURN_IF_ERROR(MoveToVariedTarget(kernel, random));
  return kernel;
}

}  // namespace spillway::gen
