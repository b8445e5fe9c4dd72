// Micro-benchmarks of the phases, and of how allocation scales with the size of a kernel.
#include <benchmark/benchmark.h>

#include "regalloc/check/checker.h"
#include "tests/support/kernels.h"
#include "visa/gen/generator.h"
#include "visa/sim/compare.h"
#include "visa/text/printer.h"

namespace spillway::testing {
namespace {

using Shape = visa::GenOptions::Shape;

// Times `body`, and reports it for each instruction of the kernel.
template <typename Body>
void Time(benchmark::State& state, const visa::Kernel& kernel, Body body) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(body());
  state.counters["per_instruction"] = {static_cast<double>(kernel.instructions.size()),
                                       benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

visa::Kernel Spilling() { return OwnKernel("attention-tgllp-simd16"); }

void Read(benchmark::State& state) {
  const std::string text = PrintKernel(Spilling());
  Time(state, Spilling(), [&] { return Parse(text); });
}

void Print(benchmark::State& state) {
  const visa::Kernel kernel = AllocateVerified(Spilling()).kernel;
  Time(state, kernel, [&] { return PrintKernel(kernel); });
}

void Pressure(benchmark::State& state) {
  const visa::Kernel kernel = Spilling();
  regalloc::Allocator allocator;
  Time(state, kernel, [&] { return allocator.EstimatePressure(kernel); });
}

void Allocate(benchmark::State& state, const visa::Kernel& kernel, regalloc::Tier tier) {
  regalloc::Allocator allocator;
  Time(state, kernel, [&] { return allocator.Allocate(kernel, {.tier = tier}); });
}

void Prove(benchmark::State& state) {
  const visa::Kernel kernel = Spilling();
  const visa::Kernel output = AllocateVerified(kernel).kernel;
  Time(state, kernel, [&] { return regalloc::Check(kernel, output, {}); });
}

void Simulate(benchmark::State& state) {
  const visa::Kernel kernel = Spilling();
  const visa::Kernel output = AllocateVerified(kernel).kernel;
  Time(state, kernel, [&] { return visa::CompareRuns(kernel, output, {}); });
}

void Scaling(benchmark::State& state, Shape shape) {
  Allocate(state, Must(visa::GenerateKernel({1, "TGLLP", static_cast<int>(state.range(0)), shape})),
           regalloc::Tier::kColor);
}

BENCHMARK(Read);
BENCHMARK(Print);
BENCHMARK(Pressure);
BENCHMARK_CAPTURE(Allocate, fits, OwnKernel("dpas_gemm_4x3-pvc-simd16"), regalloc::Tier::kColor);
BENCHMARK_CAPTURE(Allocate, spills, Spilling(), regalloc::Tier::kColor);
BENCHMARK_CAPTURE(Allocate, linear, Spilling(), regalloc::Tier::kLinear);
BENCHMARK(Prove);
BENCHMARK(Simulate);
BENCHMARK_CAPTURE(Scaling, one_block, Shape::kOneBlock)->Arg(20'000)->Arg(200'000);
BENCHMARK_CAPTURE(Scaling, many_blocks, Shape::kManyBlocks)->Arg(20'000)->Arg(200'000);
BENCHMARK_CAPTURE(Scaling, deep_loops, Shape::kDeepLoops)->Arg(20'000)->Arg(200'000);
BENCHMARK_CAPTURE(Scaling, high_pressure, Shape::kHighPressure)->Arg(20'000)->Arg(200'000);

}  // namespace
}  // namespace spillway::testing
