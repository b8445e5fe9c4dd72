// The systolic product: dst[row][lane] = src0[row][lane] + the sum over k of src2[row][k] * src1[k][lane].
#include <type_traits>

#include "tools/emulate/code/descriptors.h"
#include "tools/emulate/machine/execute.h"
#include "tools/emulate/machine/numbers.h"

namespace spillway::tools::emulate {
namespace {

constexpr int kDpasLanes = 16;
constexpr int kDpasMostDepth = 64;

// T is float, or uint32_t for sums that wrap round.
template <typename T>
T MatrixElement(const Thread& thread, const Operand& operand, int bit) {
  const int bits = BitsOf(operand.type);
  const uint64_t raw = thread.Get<uint32_t>(operand.byte + bit / 8) >> bit % 8 & LowBits(bits);
  if constexpr (std::is_same_v<T, float>) {
    return static_cast<float>(FloatValue(raw, operand.type));
  } else {
    return static_cast<uint32_t>(IsSigned(operand.type) ? SignExtend(raw, bits) : raw);
  }
}

template <typename T>
void MultiplyMatrices(Thread& thread, const Instruction& inst, Mask enabled) {
  const auto& [sums, right, left] = inst.src;
  const int depth = DpasDepth(inst);
  std::array<std::array<T, kDpasLanes>, kDpasMostDepth> columns;
  for (int k = 0; k < depth; ++k) {
    // Each lane has a dword in each row of src1.
    const int bit = k * BitsOf(right.type);
    columns[k].fill(0);
    for (int lane = 0; lane < inst.lanes; ++lane)
      columns[k][lane] = MatrixElement<T>(thread, right, (bit / 32 * inst.lanes + lane) * 32 + bit % 32);
  }
  // The other thread of a `dpasw` supplies half of the rows. It is taken to hold what this one does.
  const int own_rows = inst.opcode == Opcode::kDpasw ? CeilDiv(inst.function, 2) : inst.function;
  std::array<std::array<T, kDpasLanes>, 8> results = {};
  for (int row = 0; row < inst.function; ++row) {
    std::array<T, kDpasLanes> sum = {};
    for (int lane = 0; lane < inst.lanes && sums.is_grf(); ++lane)
      sum[lane] = MatrixElement<T>(thread, sums, (row * inst.lanes + lane) * BitsOf(sums.type));
    for (int k = 0; k < depth; ++k) {
      const T factor = MatrixElement<T>(thread, left, (row % own_rows * depth + k) * BitsOf(left.type));
      for (int lane = 0; lane < kDpasLanes; ++lane) sum[lane] += factor * columns[k][lane];
    }
    results[row] = sum;
  }
  Operand dst = inst.dst;
  for (int row = 0; row < inst.function; ++row) {
    Lanes bits;
    for (int lane = 0; lane < inst.lanes; ++lane) {
      if constexpr (std::is_same_v<T, float>) {
        bits[lane] = FloatBits(results[row][lane], dst.type);
      } else {
        bits[lane] = results[row][lane];
      }
    }
    WriteLanes(thread, dst, inst.lanes, enabled, bits);
    Trace(thread, inst, enabled, bits);
    dst.byte += inst.lanes * SizeOf(dst.type);
  }
}

}  // namespace

void ExecuteDpas(Thread& thread, const Instruction& inst, Mask enabled) {
  if (IsFloat(inst.dst.type)) return MultiplyMatrices<float>(thread, inst, enabled);
  MultiplyMatrices<uint32_t>(thread, inst, enabled);
}

}  // namespace spillway::tools::emulate
