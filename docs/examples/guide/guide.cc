// The code of docs/kernel-builder.md and docs/graphs.md, as one program.
#include <spillway/graph.h>
#include <spillway/spillway.h>

#include <iostream>

using namespace spillway;  // NOLINT(google-build-using-namespace)

namespace {

// Squares the float at each channel's address ten times.
absl::StatusOr<Kernel> BuildSquares(const Target& pvc) {
  KernelBuilder b(pvc, {.name = "squares", .simd_size = 16});
  const auto ud = [](uint32_t bits) { return Operand::Immediate(bits, Type::kUD); };
  const Variable address = b.Input("address", Type::kUQ, 16, /*grf=*/2);
  const Variable x = b.Declare("x", Type::kF, 16);
  const Variable count = b.Declare("count", Type::kD, 1);
  const Variable more = b.DeclareFlag("more", 1);
  b.Send(SharedFunction::kUgm, 16, {.response = x, .payload = address, .descriptor = ud(0x04100580)});
  b.Emit(Opcode::kMov, 1, count, {Operand::Immediate(10)}).NoMask();

  const Label loop = b.NewLabel("loop");
  b.Place(loop);
  b.SetFrequency(10);
  b.Emit(Opcode::kMul, 16, x, {x, x}).Tag(7);
  b.Emit(Opcode::kAdd, 1, count, {count, Operand::Immediate(-1)}).NoMask().Compare(Condition::kGt, more);
  b.Jump(loop).If(more);

  b.Send(SharedFunction::kUgm, 16,
         {.payload = address, .data = x, .descriptor = ud(0x04000584), .extended_descriptor = ud(0x40)});
  const Variable header = b.Declare("header", Type::kUD, 16);
  b.Emit(Opcode::kMov, 16, header, {b.Use(Builtin::kR0)}).NoMask();
  b.Send(SharedFunction::kGtwy, 1, {.payload = header, .descriptor = ud(0x02000010)}).NoMask().EndOfThread();
  return b.Build();
}

absl::Status Compile() {
  const absl::StatusOr<Target> pvc = Target::Builtin("PVC");
  if (!pvc.ok()) return pvc.status();
  const absl::StatusOr<Kernel> kernel = BuildSquares(*pvc);
  if (!kernel.ok()) return kernel.status();
  const absl::StatusOr<Result> result = Allocate(*kernel, {.verify = true});
  if (!result.ok()) return result.status();

  for (const Instruction& inst : result->Instructions()) {
    if (inst.tag == 7 && inst.role == Role::kSource) std::cerr << "x is in r" << inst.dst.number << "\n";
  }
  std::cerr << result->statistics().spills << " spills, " << result->scratch_bytes() << " bytes of scratch\n";

  const absl::StatusOr<Assembly> assembly = result->ToAssembly();
  if (assembly.ok()) std::cout << assembly->text;
  return assembly.status();
}

absl::Status ColorThreeNodes() {
  InterferenceGraph graph;
  const int fixed = graph.AddNode({.precolor = 0});
  const int pair = graph.AddNode({.size = 2, .alignment = 2, .spill_cost = 10});
  const int copy = graph.AddNode();
  graph.AddEdge(fixed, pair);
  graph.AddEdge(pair, copy);
  graph.AddAffinity(fixed, copy);

  const absl::StatusOr<GraphColoring> coloring = Color(graph, 4);
  if (coloring.ok()) std::cerr << "the pair starts at " << coloring->colors[pair] << "\n";
  return coloring.status();
}

}  // namespace

int main() {
  absl::Status status = Compile();
  status.Update(ColorThreeNodes());
  if (!status.ok()) std::cerr << status << "\n";
  return status.ok() ? 0 : 1;
}
