#include "gemm.h"

#include <vector>

namespace {

using spillway::At;
using spillway::Opcode;
using spillway::Operand;
using spillway::SharedFunction;
using spillway::Type;
using spillway::Variable;

constexpr int kSimd = 16;
constexpr int kGrfBytes = 64;
constexpr int kCBlockGrfs = 8;

// LSC block messages with one 64-bit address.
constexpr uint32_t kLoadFourGrfs = 0x0240F580;
constexpr uint32_t kLoadEightGrfs = 0x0280F780;
constexpr uint32_t kStoreEightGrfs = 0x0200F784;
constexpr uint32_t kEightDataGrfs = 8 << 6;
constexpr uint32_t kEndOfThread = 0x02000010;

// The dwords of r0 that hold the work group's position.
constexpr int kGroupX = 1;
constexpr int kGroupY = 6;

Operand Unsigned(int64_t value) { return Operand::Immediate(value, Type::kUD); }

class GemmWriter {
 public:
  GemmWriter(const spillway::Target& pvc, int grf_count, Tile tile, int k_steps)
      : b_(pvc, {.name = "gemm", .simd_size = kSimd, .grf_count = grf_count}), tile_(tile), k_steps_(k_steps) {}

  absl::StatusOr<spillway::Kernel> Write(int tiles_across) {
    const Variable r0 = b_.Use(spillway::Builtin::kR0);
    const Variable a = Seek(0, At(r0, 0, kGroupY), k_steps_ * tile_.rows * kABlockGrfs);
    const Variable b = Seek(1, At(r0, 0, kGroupX), k_steps_ * tile_.columns * kBBlockGrfs);
    ClearSums();
    LoopOverK(a, b);

    const Variable index = b_.Declare("tile_index", Type::kUD, 1);
    b_.Emit(Opcode::kMul, 1, index, {At(r0, 0, kGroupY), Operand::Immediate(tiles_across, Type::kUW)}).NoMask();
    b_.Emit(Opcode::kAdd, 1, index, {index, At(r0, 0, kGroupX)}).NoMask();
    StoreSums(Seek(2, index, tile_.rows * tile_.columns * kCBlockGrfs));

    const Variable header = b_.Declare("header", Type::kUD, kSimd);
    b_.Emit(Opcode::kMov, kSimd, header, {r0}).NoMask();
    b_.Send(SharedFunction::kGtwy, 1, {.payload = header, .descriptor = Unsigned(kEndOfThread)}).NoMask().EndOfThread();
    return b_.Build();
  }

 private:
  // The address in that argument, plus `index` times `stride_grfs`.
  Variable Seek(int argument, const Operand& index, int stride_grfs) {
    const Variable base = b_.Input("matrix", Type::kUQ, 1, /*grf=*/1, /*byte=*/8 * argument);
    const Variable offset = b_.Declare("offset", Type::kUD, 1);
    const Variable pointer = b_.Declare("pointer", Type::kUQ, 1);
    b_.Emit(Opcode::kMul, 1, offset, {index, Operand::Immediate(stride_grfs, Type::kUW)}).NoMask();
    b_.Emit(Opcode::kMov, 1, pointer, {offset}).NoMask();
    b_.Emit(Opcode::kShl, 1, pointer, {pointer, Unsigned(std::countr_zero(unsigned{kGrfBytes}))}).NoMask();
    b_.Emit(Opcode::kAdd, 1, pointer, {pointer, base}).NoMask();
    return pointer;
  }

  void Advance(Variable pointer, int grfs) {
    b_.Emit(Opcode::kAdd, 1, pointer, {pointer, Unsigned(grfs * kGrfBytes)}).NoMask();
  }

  void ClearSums() {
    for (int block = 0; block < tile_.rows * tile_.columns; ++block) {
      sums_.push_back(b_.Declare("sum", Type::kF, kCBlockGrfs * kSimd));
      for (int row = 0; row < kCBlockGrfs; ++row)
        b_.Emit(Opcode::kMov, kSimd, At(sums_.back(), row), {Operand::Float(0)}).NoMask();
    }
  }

  Variable LoadNext(Variable pointer, int grfs) {
    const Variable block = b_.Declare("block", Type::kD, grfs * kSimd);
    const Operand descriptor = Unsigned(grfs == kABlockGrfs ? kLoadFourGrfs : kLoadEightGrfs);
    b_.Send(SharedFunction::kUgm, 1, {.response = block, .payload = pointer, .descriptor = descriptor}).NoMask();
    Advance(pointer, grfs);
    return block;
  }

  void LoopOverK(Variable a, Variable b) {
    const Variable steps = b_.Declare("steps", Type::kD, 1);
    const Variable more = b_.DeclareFlag("more", 1);
    const spillway::Label loop = b_.NewLabel("k_loop");
    b_.Emit(Opcode::kMov, 1, steps, {Operand::Immediate(k_steps_)}).NoMask();
    b_.Place(loop);
    b_.SetFrequency(k_steps_);
    MultiplyBlocks(a, b);
    b_.Emit(Opcode::kAdd, 1, steps, {steps, Operand::Immediate(-1)}).NoMask().Compare(spillway::Condition::kGt, more);
    b_.Jump(loop).If(more);
  }

  void MultiplyBlocks(Variable a, Variable b) {
    std::vector<Variable> a_blocks(tile_.rows);
    for (Variable& block : a_blocks) block = LoadNext(a, kABlockGrfs);
    for (int column = 0; column < tile_.columns; ++column) {
      const Variable b_block = LoadNext(b, kBBlockGrfs);
      for (int row = 0; row < tile_.rows; ++row) {
        const Variable sum = sums_[row * tile_.columns + column];
        b_.Dpas(kSimd, {.result = sum, .accumulator = sum, .b = b_block, .a = a_blocks[row], .precisions = "bf.bf"})
            .NoMask();
      }
    }
  }

  void StoreSums(Variable c) {
    for (const Variable sum : sums_) {
      b_.Send(SharedFunction::kUgm, 1,
              {.payload = c,
               .data = sum,
               .descriptor = Unsigned(kStoreEightGrfs),
               .extended_descriptor = Unsigned(kEightDataGrfs)})
          .NoMask();
      Advance(c, kCBlockGrfs);
    }
  }

  spillway::KernelBuilder b_;
  Tile tile_;
  int k_steps_;
  std::vector<Variable> sums_;
};

}  // namespace

absl::StatusOr<spillway::Kernel> BuildGemm(const spillway::Target& pvc, int grf_count, Tile tile, int k_steps,
                                           int tiles_across) {
  return GemmWriter(pvc, grf_count, tile, k_steps).Write(tiles_across);
}
