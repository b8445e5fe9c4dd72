// Micro-benchmarks of the phases, and of how allocation scales with the size of a kernel.
#include <benchmark/benchmark.h>

#include <chrono>
#include <functional>

#include "regalloc/check/checker.h"
#include "spillway/spillway.h"
#include "tests/bench/small_problem.h"
#include "tests/support/kernels.h"
#include "tools/gen/generator.h"
#include "visa/sim/compare.h"
#include "visa/text/printer.h"

namespace spillway::testing {
namespace {

using Shape = gen::GenOptions::Shape;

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

// As an embedder gets it: the public classes, their default options, and the ordinary heap.
void Allocate(benchmark::State& state, const visa::Kernel& kernel, Tier tier) {
  const Kernel input = Must(Kernel::Parse(PrintKernel(kernel)));
  Allocator allocator;
  Time(state, kernel, [&] { return allocator.Allocate(input, {.tier = tier}); });
}

void TwentyInstructions(benchmark::State& state) {
  const host::Machine machine = Must(host::Machine::Builtin("GFX10"));
  const host::Problem problem = SmallFunction(machine.FindClass("VReg_32"));
  host::Allocator allocator;
  while (state.KeepRunning()) benchmark::DoNotOptimize(Must(allocator.Allocate(machine, problem)));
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

double FastestOfThree(const std::function<void()>& body) {
  std::chrono::duration<double> fastest = std::chrono::hours(1);
  for (int run = 0; run < 3; ++run) {
    const auto start = std::chrono::steady_clock::now();
    body();
    fastest = std::min<std::chrono::duration<double>>(fastest, std::chrono::steady_clock::now() - start);
  }
  return fastest.count();
}

// The time to prove over the time to allocate, on the corpus or else on the project's own kernels.
void ProofCost(benchmark::State& state, const Options& options) {
  const std::filesystem::path corpus = SharedPath("corpus/kernels");
  std::vector<double> ratios;
  double allocating = 0;
  double proving = 0;
  while (state.KeepRunning()) {
    for (const auto& path : FilesIn(exists(corpus) ? corpus : SourcePath("tests/kernels/own"), ".g4")) {
      const visa::Kernel kernel = Load(path);
      regalloc::Allocation result;
      const double allocate = FastestOfThree([&] { result = Must(regalloc::Allocator().Allocate(kernel, options)); });
      const double prove =
          FastestOfThree([&] { benchmark::DoNotOptimize(regalloc::Check(kernel, result.kernel, {})); });
      allocating += allocate;
      proving += prove;
      ratios.push_back(prove / allocate);
    }
  }
  std::ranges::sort(ratios);
  state.counters = {{"total", proving / allocating}, {"median", ratios[ratios.size() / 2]}, {"worst", ratios.back()}};
}

void Scaling(benchmark::State& state, Shape shape) {
  Allocate(state, Must(gen::GenerateKernel({1, "TGLLP", static_cast<int>(state.range(0)), shape})), Tier::kColor);
}

// A new allocator each time, for the comparison with IGC.
void Own(benchmark::State& state, const std::filesystem::path& path) {
  const Kernel kernel = Must(Kernel::Parse(Slurp(path)));
  while (state.KeepRunning()) benchmark::DoNotOptimize(Must(Allocator().Allocate(kernel)));
}

BENCHMARK(Read);
BENCHMARK(Print);
BENCHMARK(Pressure);
BENCHMARK_CAPTURE(Allocate, fits, OwnKernel("dpas_gemm_4x3-pvc-simd16"), Tier::kColor);
BENCHMARK_CAPTURE(Allocate, spills, Spilling(), Tier::kColor);
BENCHMARK_CAPTURE(Allocate, linear, Spilling(), Tier::kLinear);
BENCHMARK(TwentyInstructions);
BENCHMARK(Prove);
BENCHMARK(Simulate);
BENCHMARK_CAPTURE(ProofCost, color, {});
BENCHMARK_CAPTURE(ProofCost, linear, {.tier = Tier::kLinear});
BENCHMARK_CAPTURE(ProofCost, assembly, {.stage = Stage::kAssembly});
BENCHMARK_CAPTURE(ProofCost, forced, {.force_spill_all = true});
BENCHMARK_CAPTURE(Scaling, one_block, Shape::kOneBlock)->Arg(20'000)->Arg(200'000);
BENCHMARK_CAPTURE(Scaling, many_blocks, Shape::kManyBlocks)->Arg(20'000)->Arg(200'000);
BENCHMARK_CAPTURE(Scaling, deep_loops, Shape::kDeepLoops)->Arg(20'000)->Arg(200'000);
BENCHMARK_CAPTURE(Scaling, high_pressure, Shape::kHighPressure)->Arg(20'000)->Arg(200'000);

}  // namespace
}  // namespace spillway::testing

int main(int argc, char** argv) {
  using spillway::testing::SourcePath;
  for (const auto& path : spillway::testing::FilesIn(SourcePath("tests/kernels/own"), ".g4"))
    benchmark::RegisterBenchmark(("Own/" + path.stem().string()).c_str(), spillway::testing::Own, path)->MinTime(0.1);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
