// The public interface, as a JIT uses it.
#include <algorithm>
#include <functional>

#include "spillway/spillway.h"
#include "tests/support/fixtures.h"
#include "tests/support/threads.h"
#include "visa/target/builtin.h"
#include "visa/target/target_json.h"

namespace spillway::testing {
namespace {

using ::testing::Each;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr int kSimd = 16;
constexpr int kPvcGrfBytes = 64;

Target Pvc() { return Must(Target::Builtin("pvc")); }
Operand Ud(uint32_t bits) { return Operand::Immediate(bits, Type::kUD); }

// A PVC kernel in the making, with memory to load from and store to.
struct Jit : KernelBuilder {
  explicit Jit(const Target& target = Pvc()) : KernelBuilder(target, {.name = "jit"}) {}

  Variable Load(std::string_view name = "value") {
    const Variable value = Declare(name, Type::kF, kSimd);
    Send(SharedFunction::kUgm, kSimd, {.response = value, .payload = address, .descriptor = Ud(0x04100580)});
    return value;
  }
  InstructionBuilder Store(Variable value) {
    return Send(SharedFunction::kUgm, kSimd,
                {.payload = address, .data = value, .descriptor = Ud(0x04000584), .extended_descriptor = Ud(0x40)});
  }
  void EndThread() {
    const Variable header = Declare("header", Type::kUD, kSimd);
    Emit(Opcode::kMov, kSimd, header, {Use(Builtin::kR0)}).NoMask();
    Send(SharedFunction::kGtwy, 1, {.payload = header, .descriptor = Ud(0x02000010)}).NoMask().EndOfThread();
  }
  absl::StatusOr<Kernel> Finish() {
    EndThread();
    return Build();
  }

  Variable address = Input("address", Type::kUQ, kSimd, 2);
};

// Loads all the values and then stores them. The store of value i has tag i.
struct Crowd {
  explicit Crowd(int count, double frequency = 1) : values(count), kernel(Write(frequency)) {}

  Kernel Write(double frequency) {
    Jit jit;
    jit.SetFrequency(frequency);
    for (Variable& value : values) value = jit.Load();
    for (int i = 0; i < Count(values); ++i) jit.Store(values[i]).Tag(i);
    return Must(jit.Finish());
  }

  std::vector<Variable> values;
  Kernel kernel;
};

auto IsIn(Location::Kind kind) { return Field(&Location::kind, kind); }

TEST(Api, LocationsAgreeWithTheTaggedInstructions) {
  const Crowd crowd(40);
  const Result result = Must(Allocate(crowd.kernel, {.budget = 24, .verify = true}));
  EXPECT_GT(result.statistics().fills, 0);
  EXPECT_GT(result.scratch_bytes(), 0);
  const std::vector<Instruction> code = result.Instructions();
  EXPECT_EQ(result.Blocks().back().instructions.end, Count(code));
  int found = 0;
  for (int i = 0; i < Count(code); ++i) {
    if (code[i].tag == kNoTag || code[i].role != Role::kSource) continue;
    for (const Location& place : result.LocationsOf(crowd.values[code[i].tag])) {
      if (place.kind != Location::Kind::kRegister || i < place.instructions.begin || i >= place.instructions.end)
        continue;
      EXPECT_EQ(place.byte, code[i].sources[1].number * kPvcGrfBytes);
      ++found;
    }
  }
  EXPECT_EQ(found, 40);
}

TEST(Api, IntrinsicsNameTheirSlots) {
  const Crowd crowd(2);
  const Result result = Must(Allocate(
      crowd.kernel, {.stage = Stage::kIntrinsics, .force_spill = {crowd.values[0]}, .spill_offset_bytes = 4096}));
  std::vector<Opcode> transfers;
  for (const Instruction& inst : result.Instructions()) {
    if (!inst.slot) continue;
    transfers.push_back(inst.opcode);
    EXPECT_EQ(inst.slot->byte, 4096);
    EXPECT_EQ(inst.slot->rows, 1);
  }
  EXPECT_EQ(transfers, std::vector({Opcode::kSpill, Opcode::kFill}));
  EXPECT_THAT(ErrorOf(result.ToAssembly()), HasSubstr("intrinsics have no assembly"));
}

TEST(Api, PinsReservationsAndSpillChoicesHold) {
  const Crowd crowd(40);
  const Variable pinned = crowd.values[39];
  const Variable kept = crowd.values[38];
  const Result result = Must(Allocate(crowd.kernel, {.budget = 24,
                                                     .reserved_grfs = {10},
                                                     .pins = {{pinned, 12}},
                                                     .forbid_spill = {kept},
                                                     .force_spill = {crowd.values[0]},
                                                     .verify = true}));
  EXPECT_THAT(result.LocationsOf(pinned), AllOf(Not(IsEmpty()), Each(Field(&Location::byte, 12 * kPvcGrfBytes))));
  EXPECT_THAT(result.LocationsOf(kept), AllOf(Not(IsEmpty()), Each(IsIn(Location::Kind::kRegister))));
  EXPECT_THAT(result.LocationsOf(crowd.values[0]), ::testing::Contains(IsIn(Location::Kind::kScratch)));
  for (const Instruction& inst : result.Instructions()) {
    EXPECT_FALSE(inst.dst.number <= 10 && 10 < inst.dst.number + std::max(1, inst.dst_rows));
  }
}

TEST(Api, WrongOptionsAreRefused) {
  const Crowd crowd(2);
  const auto error = [&](const Options& options) { return ErrorOf(Allocate(crowd.kernel, options)); };
  EXPECT_THAT(error({.pins = {{crowd.values[0], 3}}}), HasSubstr("'address' is there"));
  EXPECT_THAT(error({.pins = {{crowd.values[0], 9}, {crowd.values[1], 9}}}), HasSubstr("'value' is there"));
  EXPECT_THAT(error({.pins = {{crowd.values[0], 9, 4}}}), HasSubstr("alignment"));
  EXPECT_THAT(error({.pins = {{crowd.values[0], 128}}}), HasSubstr("outside the file"));
  EXPECT_THAT(error({.forbid_spill = {Variable{999}}}), HasSubstr("does not have"));
  EXPECT_THAT(error({.give_up_above_rows = -1}), HasSubstr("threshold"));
  EXPECT_THAT(error({.budget = 999}), HasSubstr("budget"));
}

TEST(Api, EstimatesGivesUpAndPicksAMode) {
  const Crowd crowd(150);
  Allocator allocator;
  std::string log;
  const Result result = Must(allocator.Allocate(crowd.kernel, {.logger = [&](std::string_view line) { log += line; }}));
  EXPECT_THAT(log, HasSubstr("bytes of scratch"));
  EXPECT_EQ(Must(allocator.EstimatePressure(crowd.kernel)), result.statistics().peak_pressure_grfs);
  EXPECT_TRUE(absl::IsAborted(allocator.Allocate(crowd.kernel, {.give_up_above_rows = 1}).status()));
  EXPECT_EQ(Must(allocator.Allocate(crowd.kernel, {.auto_grf_threshold = 0})).output().grf_count(), 256);
  EXPECT_EQ(Must(allocator.Allocate(crowd.kernel, {.auto_grf_threshold = 1000})).output().grf_count(), 128);
  EXPECT_EQ(Must(allocator.Allocate(Crowd(150, 8).kernel)).statistics().weighted_rows,
            8 * result.statistics().weighted_rows);
}

TEST(Api, TextKeepsBlockFrequencies) {
  const std::string text = Crowd(150, 2.5).kernel.ToText();
  EXPECT_EQ(Must(Allocate(Must(Kernel::Parse(text)))).statistics().weighted_rows,
            2.5 * Must(Allocate(Crowd(150).kernel)).statistics().weighted_rows);
  EXPECT_THAT(ErrorOf(Kernel::Parse(text + "//.frequency nan\n")), HasSubstr("a frequency is a number"));
  EXPECT_THAT(ErrorOf(Kernel::Parse(text + "//.frequency 1 000\n")), HasSubstr("a frequency is a number"));
  EXPECT_THAT(ErrorOf(Kernel::Parse(text + "//.frequency 2\n")), HasSubstr("right after its label"));
}

TEST(Api, InstructionsSayWhichFunctionTheyRun) {
  Jit jit;
  const Variable x = jit.Load();
  const Variable matrix = jit.Declare("matrix", Type::kUD, 8 * kSimd);
  jit.Math(MathFunction::kSqrt, kSimd, x, x);
  jit.Emit(Opcode::kBfn, kSimd, matrix, {matrix, matrix, matrix}).TruthTable(0xE8);
  jit.Dpas(kSimd, {.result = x, .b = matrix, .a = matrix, .repeat_count = 1, .precisions = "hf.hf"});
  const std::vector<Instruction> code = Must(Allocate(Must(jit.Finish()))).Instructions();
  EXPECT_EQ(code[0].shared_function, SharedFunction::kUgm);
  EXPECT_EQ(code[0].math_function, std::nullopt);
  EXPECT_EQ(code[1].math_function, MathFunction::kSqrt);
  EXPECT_EQ(code[2].truth_table, 0xE8);
  EXPECT_EQ(code[3].systolic_depth, 8);
  EXPECT_EQ(code[3].precisions, "hf.hf");
}

TEST(Api, TextRoundTripsAndIsChecked) {
  const Crowd crowd(40);
  const Kernel input = Must(Kernel::Parse(crowd.kernel.ToText()));
  EXPECT_EQ(input.NameOf(input.FindVariable("value").value_or(Variable())), "value");
  const Result result = Must(Allocate(input, {.budget = 24}));
  const Kernel output = Must(Kernel::Parse(result.output().ToText()));
  EXPECT_OK(CheckAllocation(input, output, {.budget = 24, .scratch_bytes = result.scratch_bytes()}));
  EXPECT_OK(CheckAllocation(input, Must(result.LowerForAssembly()).output()));
  EXPECT_TRUE(absl::IsDataLoss(CheckAllocation(input, output, {.budget = 12})));
  EXPECT_FALSE(CheckAllocation(Crowd(41).kernel, output).ok());
  EXPECT_TRUE(absl::IsInvalidArgument(CheckAllocation(output, input)));
}

TEST(Api, TargetsComeFromNamesAndFiles) {
  const Target target = Must(Target::FromJson(visa::PrintTarget(Must(visa::BuiltinDescription("pvc")))));
  EXPECT_EQ(target.grf_counts(), Pvc().grf_counts());
  EXPECT_EQ(Must(Jit(target).Finish()).target().grf_bytes(), kPvcGrfBytes);
  EXPECT_THAT(ErrorOf(Target::Builtin("gfx10")), HasSubstr("runs no kernels"));
  EXPECT_FALSE(Target::FromJson("{").ok());
}

// Allocates with and without spills, and from the kernel's text too.
Result AllocateEveryWay(const Kernel& kernel) {
  EXPECT_OK(Allocate(kernel, {.tier = Tier::kLinear, .force_spill_all = true, .verify = true}));
  Result result = Must(Allocate(kernel, {.verify = true}));
  EXPECT_EQ(Must(Must(Allocate(Must(Kernel::Parse(kernel.ToText())))).ToAssembly()).text,
            Must(result.ToAssembly()).text);
  return result;
}

TEST(Builder, RegionsAliasesAndIndirectOperands) {
  Jit jit;
  const Variable table = jit.Declare("table", Type::kF, 2 * kSimd);
  const Variable upper = jit.Alias("upper", table, Type::kF, kSimd, kPvcGrfBytes);
  const Variable pointer = jit.DeclareAddress("pointer", 1);
  const Variable x = jit.Load();
  jit.Kill(table);
  jit.Math(MathFunction::kSqrt, kSimd, table, Operand(x).Absolute()).NoMask();
  jit.Emit(Opcode::kSel, kSimd, upper, {x, At(table, 0, 3).Broadcast()}).NoMask().Compare(Condition::kGe);
  jit.Emit(Opcode::kAdd, 1, pointer, {Operand::AddressOf(upper), Operand::Immediate(4, Type::kUW)}).NoMask();
  jit.Emit(Opcode::kAdd, kSimd, x, {Operand::Indirect(pointer, Type::kF).Broadcast(), Operand(table).Negated()});
  jit.Store(x);
  const Result result = AllocateEveryWay(Must(jit.Finish()));
  const auto last_byte = [&](Variable variable) {
    const Location place = result.LocationsOf(variable).at(result.LocationsOf(variable).size() - 1);
    return place.byte - place.variable_byte;
  };
  EXPECT_EQ(last_byte(upper), last_byte(table) + kPvcGrfBytes);
}

TEST(Builder, BranchesAndSubroutines) {
  Jit jit;
  const Label done = jit.NewLabel("done");
  const Label square = jit.NewLabel("square");
  const Variable x = jit.Load();
  const Variable positive = jit.DeclareFlag("positive", kSimd);
  jit.Emit(Opcode::kCmp, kSimd, Operand::Null(Type::kF), {x, Operand::Float(0)}).Compare(Condition::kGt, positive);
  jit.Branch(Opcode::kGoto, {done, done}).Unless(positive).Tag(1);
  jit.Call(square);
  jit.Store(x);
  jit.Place(done);
  jit.Branch(Opcode::kJoin);
  jit.Store(x);
  jit.EndThread();
  jit.Place(square);
  jit.Emit(Opcode::kMul, kSimd, x, {x, x}).Saturate();
  jit.Return();
  const Result result = AllocateEveryWay(Must(jit.Build()));
  const std::vector<Instruction> code = result.Instructions();
  const auto branch = std::ranges::find(code, Opcode::kGoto, &Instruction::opcode);
  ASSERT_NE(branch, code.end());
  EXPECT_TRUE(branch->predicate_inverted);
  EXPECT_EQ(branch->flag.file, File::kFlag);
  EXPECT_EQ(result.Blocks()[branch->sources[1].block].name, "done");
}

TEST(Builder, StackCallsGiveFramesAndRelocations) {
  KernelBuilder b(Pvc(), {.name = "twice"});
  const Variable kept = b.Declare("kept", Type::kUD, kSimd);
  const Variable results = b.Use(Builtin::kResults);
  b.Emit(Opcode::kMov, kSimd, kept, {b.Use(Builtin::kArguments)});
  b.Emit(Opcode::kShl, kSimd, b.Use(Builtin::kArguments), {kept, Ud(1)});
  b.StackCall("helper");
  b.Emit(Opcode::kAdd, kSimd, results, {results, kept});
  b.StackReturn();
  const Result result = AllocateEveryWay(Must(b.Build()));
  EXPECT_GT(result.frame_bytes(), 0);
  EXPECT_THAT(Must(result.ToAssembly()).relocations, ElementsAre(Field(&Relocation::symbol, "helper")));
}

TEST(Builder, ADescriptorInAGrfNeedsLegalising) {
  Jit jit;
  const Variable x = jit.Declare("x", Type::kF, kSimd);
  const Variable descriptor = jit.Input("descriptor", Type::kUD, 1, 5);
  jit.Send(SharedFunction::kUgm, kSimd,
           {.response = x, .payload = jit.address, .descriptor = descriptor, .lengths = MessageLengths{1, 2, 0}});
  jit.Store(x);
  const Kernel kernel = Must(jit.Finish());
  EXPECT_FALSE(Allocate(kernel).ok());
  EXPECT_OK(Allocate(kernel, {.legalize = true, .verify = true}));
}

TEST(Builder, TheFirstMistakeIsReportedByBuild) {
  const auto error = [](const std::function<void(Jit&, Variable)>& mistake) {
    Jit jit;
    mistake(jit, jit.Load());
    return ErrorOf(jit.Finish());
  };
  EXPECT_THAT(error([](Jit& b, Variable x) { b.Emit(Opcode::kMov, 16, x, {Variable{77}}).Tag(-5); }),
              HasSubstr("jit:2: the variable is not"));
  EXPECT_THAT(error([](Jit& b, Variable x) { b.Emit(Opcode::kMov, 272, x, {x}); }), HasSubstr("execution size"));
  EXPECT_THAT(error([](Jit& b, Variable x) {
                b.Emit(Opcode::kAdd, 16, x, {x, x, x, x, x, x, x});
              }),
              HasSubstr("sources"));
  EXPECT_THAT(error([](Jit& b, Variable x) { b.Emit(Opcode::kSpill, 16, x, {x}); }), HasSubstr("opcode"));
  EXPECT_THAT(error([](Jit& b, Variable x) { b.Emit(Opcode::kMov, 16, At(x, 1), {x}); }), HasSubstr("runs past"));
  EXPECT_THAT(error([](Jit& b, Variable x) { b.Emit(Opcode::kMov, 16, x, {Operand(x).Strided(256)}); }),
              HasSubstr("stride"));
  EXPECT_THAT(error([](Jit& b, Variable x) { b.Emit(Opcode::kMov, 16, x, {Operand::Immediate(1 << 16, Type::kW)}); }),
              HasSubstr("immediate"));
  EXPECT_THAT(error([](Jit& b, Variable x) { b.Store(b.Alias("a", x, Type::kF, 16, 4)); }),
              HasSubstr("inside its base"));
  EXPECT_THAT(error([](Jit& b, Variable) { b.Store(b.Declare("v", Type::kF, -1)); }), HasSubstr("elements of 'v'"));
  EXPECT_THAT(error([](Jit& b, Variable) { b.Declare("a b", Type::kF, 1); }), HasSubstr("is no name"));
  EXPECT_THAT(error([](Jit& b, Variable) { b.Jump(b.NewLabel("lost")); }), HasSubstr("'lost' is never placed"));
  EXPECT_THAT(error([](Jit& b, Variable) { b.Place(Label()); }), HasSubstr("label is not"));
  EXPECT_THAT(error([](Jit& b, Variable) { b.Dpas(16, {.precisions = "bf.bf"}); }), HasSubstr("dpas takes"));
  EXPECT_THAT(error([](Jit& b, Variable x) { b.Dpas(16, {.result = x, .b = x, .a = x}); }), HasSubstr("precisions"));
  EXPECT_THAT(error([](Jit& b, Variable) { b.Send(SharedFunction::kUgm, 1, {}); }), HasSubstr("lengths"));
  EXPECT_THAT(error([](Jit& b, Variable) { b.SetFrequency(-1); }), HasSubstr("frequency"));
  EXPECT_THAT(ErrorOf(KernelBuilder(Pvc(), {.grf_count = 7}).Build()), HasSubstr("no mode with 7"));
  EXPECT_THAT(ErrorOf(KernelBuilder(Pvc()).Build()), HasSubstr("no instructions"));
}

TEST(Guides, EverySnippetIsCompiledCode) {
  const std::string program = Slurp(SourcePath("docs/examples/guide/guide.cc"));
  for (const char* page : {"docs/kernel-builder.md", "docs/graphs.md"}) {
    const std::string text = Slurp(SourcePath(page));
    const std::string fence = "```cpp\n";
    ASSERT_THAT(text, HasSubstr(fence));
    for (size_t at = text.find(fence); at != std::string::npos; at = text.find(fence, at)) {
      at += fence.size();
      EXPECT_THAT(program, HasSubstr(text.substr(at, text.find("```", at) - at))) << page;
    }
  }
}

TEST(Reuse, AnAllocatorGivesTheOutputOfANewOneEvenAfterFailures) {
  const std::vector<Kernel> kernels = KernelsIn(SourcePath("tests/kernels/own"));
  Allocator reused;
  int failures = 0;
  for (size_t i = 0; i < kernels.size(); ++i) {
    failures +=
        reused.Allocate(kernels[(i + 1) % kernels.size()], {.budget = 32, .give_up_above_rows = 0}).ok() ? 0 : 1;
    Allocator fresh;
    EXPECT_TRUE(OutputOf(reused, kernels, i) == OutputOf(fresh, kernels, i)) << kernels[i].name();
  }
  EXPECT_GT(failures, 0);
}

}  // namespace
}  // namespace spillway::testing
