// The checker knows an instruction only by its footprints. These tests hold them to what the simulator touches.
#include <algorithm>
#include <map>
#include <vector>

#include "regalloc/check/rows.h"
#include "tests/support/kernels.h"
#include "visa/ir/message.h"
#include "visa/sim/boundary.h"
#include "visa/sim/execute.h"
#include "visa/support/random.h"

namespace spillway::regalloc::check {
namespace {

using sim::Cell;

// Each operand has eight GRFs to itself, from r8 on. Indirect operands point to the GRF before those.
constexpr int kGrfsOfOperand = 8;
constexpr int kScratchBytesSeen = 256;

struct Form {
  Type type;
  Region region;
  int stride;   // of the destination
  int element;  // at which the operands start
  bool indirect = false;
};

constexpr std::array kForms = std::to_array<Form>({
    {Type::kUD, {1, 1, 0}, 1, 0},
    {Type::kUW, {1, 1, 0}, 1, 3},
    {Type::kUB, {2, 1, 0}, 2, 1},
    {Type::kUQ, {0, 1, 0}, 1, 0},
    {Type::kF, {4, 2, 1}, 2, 1},
    {Type::kHF, {0, 4, 2}, 4, 0},
    {Type::kUW, {1, 1, 0}, 1, 0, true},
    {Type::kUW, {Region::kPerAddress, 1, 0}, 1, 0, true},
    {Type::kUW, {Region::kPerAddress, 2, 1}, 1, 0, true},
});

Instruction InstructionOf(Opcode opcode, int channels, const Form& form, int grf_bytes) {
  const auto at = [&](int slot) {
    const int start = (slot + 1) * kGrfsOfOperand * grf_bytes + form.element * SizeOf(form.type);
    return Operand::Register(File::kGrf, start, form.type);
  };
  Instruction inst{.opcode = opcode, .exec_size = static_cast<uint8_t>(channels)};
  if (InfoOf(opcode).has_dst) inst.dst() = at(0).AsDst(form.stride);
  for (int i = 0; i < InfoOf(opcode).max_sources; ++i)
    inst.src(i) = at(i + 1).AsSource(form.indirect ? Region::Scalar() : form.region);
  if (form.indirect && inst.src(0).present()) {
    inst.src(0) = Operand::Register(File::kAddress, 0, form.type).AsSource(form.region);
    inst.src(0).indirect = true;
  }
  if (IsDpas(opcode)) inst.function = 8, inst.repeat_count = static_cast<uint8_t>(std::max(1, 64 / channels / 4));
  if (IsDpas(opcode))
    inst.precisions = form.type == Type::kUD ? Precisions{Precision::kS4, Precision::kS8}
                                             : Precisions{Precision::kE2m1, Precision::kE2m1};
  if (IsScratchIntrinsic(opcode)) (InfoOf(opcode).has_dst ? inst.dst_rows : inst.src0_rows) = 2;
  if (!IsSend(opcode)) return inst;
  // A gather of dwords or of qwords, or a block load.
  const uint32_t descriptor = form.type == Type::kUD ? 0x500 : form.type == Type::kUQ ? 0x780 : 0xC500;
  inst.function = static_cast<uint8_t>(SharedFunction::kUgm);
  inst.dst_rows = inst.src0_rows = static_cast<uint8_t>(CeilDiv(channels * SizeOf(form.type), grf_bytes));
  inst.src(IsSplitSend(opcode) ? 3 : 1) = Operand::Immediate(descriptor, Type::kUD);
  if (IsSplitSend(opcode))
    inst.src1_rows = inst.src0_rows, inst.src(2) = Operand::Register(File::kAddress, 8, Type::kUD);
  if (!IsGeneralSend(opcode)) return inst;
  inst.src(2) = Operand::Null(Type::kNone);
  inst.src(3) = Operand::Immediate(WideLscDescriptor(descriptor), Type::kUQ);
  inst.src(4) = Operand();
  return inst;
}

// The bits of each byte of the GRFs, the flags and a0.
using Bits = std::vector<uint8_t>;

struct Cells {
  std::vector<Cell> registers;
  std::vector<Cell> scratch;  // its start
};

// The loops over all cells use pointers, since sanitized tests inline nothing and a call for each cell takes
// minutes.
class Bench {
 public:
  explicit Bench(std::string_view platform)
      : kernel_(testing::Parse("nop\n(W) send.gtwy (1) null<1>:ud r127 0x2000010:ud {EOT}\n", platform)),
        unit_(testing::Must(sim::Unit::OfInput(kernel_))),
        rows_(kernel_, unit_.graph()),
        machine_(kernel_, options_, 1, trace_) {
    EnterProgram(machine_, unit_, 0);
    sim::Memory& memory = machine_.memory();
    memory.Invent(machine_.AllocatedFiles(), 2);
    const sim::PointerId target = machine_.PointerTo(Target());
    const sim::Extent a0 = machine_.FileExtent(File::kAddress);
    for (int at = 0; at < a0.size; at += 2)
      memory.Store(a0, at, 2, {static_cast<uint64_t>(at), ~uint64_t{0}, {target}});
    const sim::Extent flags = machine_.FileExtent(File::kFlag);
    memory.Store(flags, 0, 8, sim::Value::Known(~uint64_t{0}));
    everything_ = memory.Copy(machine_.AllocatedFiles());
  }

  int grf_bytes() const { return kernel_.grf_bytes(); }

  // False if the validator refuses the instruction.
  bool Try(const Instruction& inst) {
    kernel_.instructions[InstId(0)] = inst;
    if (!Validate(kernel_).ok()) return false;
    const std::string name = Concat(kernel_.target->name(), ": ", PrintInstruction(kernel_, inst));
    const Bits read = Footprints(inst, Reads, kAll);
    const Bits written = Footprints(inst, Writes, kAll);
    // What is read and written beyond the footprints would differ between these two, or show as a change.
    const Cells from_all = Run(inst, Bits(read.size(), 0xFF), kAll, /*replay=*/false);
    const Cells from_few = Run(inst, read, kAll, /*replay=*/true);
    EXPECT_OK(machine_.status()) << name;
    EXPECT_TRUE(Agree(from_all.registers, from_few.registers, written) &&
                Agree(from_all.scratch, from_few.scratch, Bits(kScratchBytesSeen, 0xFF)))
        << name << " reads more than its footprints";
    EXPECT_TRUE(Changes(inst, read, kAll) == written) << name << " does not write exactly its footprints";
    if (HasLanes(inst)) {
      EXPECT_TRUE(Changes(inst, read, kSome) == Footprints(inst, Writes, kSome)) << name << " has other lanes";
    }
    return true;
  }

 private:
  static constexpr sim::Channels kAll = ~sim::Channels{0};
  static constexpr sim::Channels kSome = 0x6B2D59C5;

  // Where addresses point.
  sim::Extent Target() const { return machine_.Grfs(kGrfsOfOperand - 1, 1); }

  // A message makes its padding undefined whichever channels are on.
  bool HasLanes(const Instruction& inst) const {
    const Footprint dst = rows_.OfOutput(inst, Port::kDst).footprint;
    return dst.pitch != 0 && (!IsSend(inst.opcode) || dst.pitch * inst.exec_size == dst.period);
  }

  Bits Footprints(const Instruction& inst, bool (*touches)(const Instruction&, Port), sim::Channels active) const {
    Bits bits(everything_.size());
    for (const Port port : kPorts) {
      if (!touches(inst, port) || !IsAllocated(inst[port])) continue;
      const Extent extent = rows_.OfOutput(inst, port);
      const Footprint& footprint = extent.footprint;
      const int width = (extent.bits ? 8 : 1) * extent.row_bytes;
      extent.ForEachRow([&](const Slice& slice) {
        for (int i = 0; i < width; ++i) {
          const int unit = (slice.row - extent.first_row) * width + i;
          const int distance = unit - (footprint.begin & -footprint.pitch);
          const int lane = footprint.pitch == 0
                               ? 0
                               : (footprint.period == 0 ? distance : distance % footprint.period) / footprint.pitch;
          const int channel = port == Port::kFlag ? unit % 32 : footprint.first_channel + lane;
          if (!sim::HasBit(slice.mask, i) || (active != kAll && !sim::HasBit(active, channel))) continue;
          bits[machine_.FileExtent(inst[port].file).base + (extent.bits ? unit / 8 : unit)] |=
              static_cast<uint8_t>(extent.bits ? 1 << unit % 8 : 0xFF);
        }
      });
    }
    return bits;
  }

  // Starts with only those bits defined, and the target of addresses.
  Cells Run(const Instruction& inst, const Bits& defined, sim::Channels active, bool replay) {
    start_ = everything_;
    Cell* cell = start_.data();
    for (const uint8_t *bits = defined.data(), *end = bits + defined.size(); bits != end; ++bits, ++cell) {
      cell->defined = *bits;
      cell->value &= *bits;
    }
    machine_.memory().Write(machine_.AllocatedFiles(), 0, start_);
    machine_.memory().Write(Target(), 0, std::span(everything_).subspan(Target().base, Target().size));
    machine_.memory().Invent(machine_.FileExtent(File::kAccumulator).Part(0, 256), 3);
    machine_.ForgetScratchFrom(0);
    machine_.set_active(active);
    if (replay) {
      trace_.StartReplay(true);
    } else {
      trace_ = {};
    }
    RunStraightLine(machine_, inst);
    Cells after{machine_.memory().Copy(machine_.AllocatedFiles()), {}};
    for (int i = 0; i < kScratchBytesSeen; ++i) after.scratch.push_back(machine_.ScratchAt(i));
    return after;
  }

  static bool Agree(const std::vector<Cell>& a, const std::vector<Cell>& b, const Bits& compared) {
    const Cell* x = a.data();
    const Cell* y = b.data();
    for (const uint8_t *bits = compared.data(), *end = bits + compared.size(); bits != end; ++bits, ++x, ++y) {
      if ((((x->value ^ y->value) | (x->defined ^ y->defined)) & *bits) != 0) return false;
    }
    return true;
  }

  // A bit is written if it becomes defined, or if it stops being so when it alone was.
  Bits Changes(const Instruction& inst, const Bits& read, sim::Channels active) {
    Bits others = read;
    for (uint8_t *bits = others.data(), *end = bits + others.size(); bits != end; ++bits) *bits ^= 0xFF;
    const std::vector<Cell> gained = Run(inst, read, active, false).registers;
    const std::vector<Cell> lost =
        Run(inst, inst.predicated() ? Bits(read.size(), 0xFF) : others, active, false).registers;
    Bits changed = others;
    const Cell* gain = gained.data();
    const Cell* loss = lost.data();
    for (uint8_t *bits = changed.data(), *end = bits + changed.size(); bits != end; ++bits, ++gain, ++loss)
      *bits &= gain->defined | ~loss->defined;
    std::fill_n(changed.begin() + Target().base, Target().size, 0);
    return changed;
  }

  Kernel kernel_;
  sim::Unit unit_;
  RowTable rows_;
  SimOptions options_;
  sim::Trace trace_;
  sim::Machine machine_;
  std::vector<Cell> everything_;
  std::vector<Cell> start_;
};

// Unmasked; in the upper channels with a condition modifier; and with a predicate for each channel or for groups.
std::vector<Instruction> VariantsOf(const Instruction& plain, bool with_flags) {
  std::vector<Instruction> variants(with_flags ? 5 : 2, plain);
  variants[0].no_mask = true;
  if (!with_flags) return variants;
  for (int i = 2; i < Count(variants); ++i) {
    variants[i].flag() = Operand::Register(File::kFlag, 4, Type::kUW);
    variants[i].mask_offset = plain.exec_size <= 16 ? 16 : 0;
  }
  variants[2].condition = Condition::kLt;
  variants[3].predicate = Predicate::kPerChannel;
  variants[4].predicate = Predicate::kAll;
  variants[4].predicate_group = 8;
  return variants;
}

TEST(Footprints, AreWhatTheSimulatorTouches) {
  Random random(1);
  for (const std::string_view platform : {"TGLLP", "DG2", "PVC", "MTL", "XE2", "XE3P_CRI"}) {
    Bench bench(platform);
    for (const OpcodeInfo& info : kOpcodes) {
      // The others have no operand in a register, apart from the return address, which the next test covers.
      if (!IsArithmetic(info.opcode) && !IsSend(info.opcode) && !IsScratchIntrinsic(info.opcode)) continue;
      for (int channels = 1; channels <= sim::kChannelCount; channels *= 2) {
        std::vector<Instruction> variants;
        for (const Form& form : kForms) {
          const Instruction plain = InstructionOf(info.opcode, channels, form, bench.grf_bytes());
          for (const Instruction& inst : VariantsOf(plain, &form - kForms.data() < 2)) variants.push_back(inst);
        }
        // Opcodes with plain regions share their code, so mov takes every variant and the others take turns.
        const int wanted = HasPlainRegions(info.opcode) && info.opcode != Opcode::kMov ? 1 : Count(variants);
        const int first = random.Below(Count(variants));
        int tried = 0;
        for (int i = 0; i < Count(variants) && tried < wanted; ++i)
          tried += bench.Try(variants[(first + i) % Count(variants)]) ? 1 : 0;
        const bool may_be_too_wide = channels == sim::kChannelCount && !HasPlainRegions(info.opcode);
        EXPECT_TRUE(tried > 0 || may_be_too_wide) << platform << ": " << info.name << " (" << channels << ")";
        ASSERT_FALSE(HasFailure());
      }
    }
  }
}

TEST(Footprints, CoverTheReturnAddressAndNoMore) {
  constexpr std::string_view kEnd = "(W) send.gtwy (1) null<1>:ud r127 0x2000010:ud {EOT}\n";
  const Kernel input = testing::Parse(Concat("call (8) S\n", kEnd, "S:\nreturn (8)\n"), "DG2");
  for (int word = 0; word < 16; ++word) {
    const Kernel output = testing::Parse(Concat("call (2) r5.2<1>:ud S\n", kEnd, "S:\n(W) mov (1) r5.", word,
                                                "<1>:uw 0x0:uw // ; move\nreturn (2) null<1>:ud r5.2<0;2,1>:ud\n"),
                                         "DG2");
    const bool inside = word >= 4 && word < 8;
    EXPECT_EQ(CompareRuns(input, output, {}).ok(), !inside) << word;
    EXPECT_EQ(Check(input, output, {}).verdict == Verdict::kProved, !inside) << word;
  }
}

}  // namespace
}  // namespace spillway::regalloc::check
