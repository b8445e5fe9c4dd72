// The builder says what the text says.
#include <type_traits>

#include "spillway/spillway.h"
#include "tests/support/kernels.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

using ::testing::HasSubstr;

// The kernel of SmallKernelText, with one variable V.
struct Twin : KernelBuilder {
  Twin() : KernelBuilder(Must(Target::Builtin("DG2")), {.name = "small", .simd_size = 8}) {}

  absl::StatusOr<Kernel> Finish() {
    Emit(Opcode::kMov, 8, end, {Use(Builtin::kR0)}).NoMask();
    Send(SharedFunction::kGtwy, 1, {.payload = end, .descriptor = Operand::Immediate(0x2000010, Type::kUD)})
        .NoMask()
        .EndOfThread();
    return Build();
  }

  Variable x = Input("X", Type::kD, 8, 2);
  Variable out = Input("OUT", Type::kUD, 8, 3);
  Variable end = Declare("END", Type::kUD, 8);
  Variable p = DeclareFlag("P", 16);
  Variable v = Declare("V", Type::kD, 8);
};

// The printed lines that have `word`, with single blanks.
std::vector<std::string> LinesWith(const Kernel& kernel, std::string_view word) {
  const std::string text = kernel.ToText();
  std::vector<std::string> lines;
  for (const std::string_view line : Split(text, "\n")) {
    if (!spillway::Contains(line, word)) continue;
    std::string& joined = lines.emplace_back();
    for (const std::string_view each : Split(line, " \t")) Append(joined, each, " ");
  }
  return lines;
}

struct Saying {
  std::string word;  // finds the line
  std::string text;
  std::function<void(Twin&)> build;
};

std::vector<Saying> Sayings() {
  const Operand one = Operand::Immediate(1, Type::kUW);
  const Operand descriptor = Operand::Immediate(0x2100000, Type::kUD);
  return {
      {"not", "(W&!f1.1) not (1) f0.1<1>:uw a0.3<0;1,0>:uw {Atomic, NoCompact}",
       [](Twin& b) {
         b.Emit(Opcode::kNot, 1, Operand::FlagRegister(0).At(0, 1), {Operand::AddressRegister().At(0, 3)})
             .NoMask()
             .Unless(Operand::FlagRegister(1).At(0, 1))
             .Atomic()
             .NoCompact();
       }},
      {"not", "not (8) V(0,0)<1>:d r[a0.2, 32]<1;1,0>:d",
       [](Twin& b) { b.Emit(Opcode::kNot, 8, b.v, {Operand::IndirectThroughA0(Type::kD, 32).At(0, 2)}); }},
      {"cmp", ".declare Q rf=f32 size=4 type=uw\n(Q.1) cmp (8) (lt)Q.1 null<1>:d X(0,0)<1;1,0>:d 1:uw",
       [=](Twin& b) {
         const Operand upper = At(b.DeclareFlag("Q", 32), 0, 1);
         b.Emit(Opcode::kCmp, 8, Operand::Null(Type::kD), {b.x, one}).If(upper).CompareInto(Condition::kLt, upper);
       }},
      {"madm", "madm (8) V(0,0)<1>.acc9:f X(0,0)<1;1,0>.noacc:f X(0,0)<1;1,0>.acc2:f X(0,0)<1;1,0>.noacc:f",
       [](Twin& b) {
         const Operand x = Operand(b.x).As(Type::kF);
         b.Emit(Opcode::kMadm, 8, Operand(b.v).As(Type::kF).Macro(9),
                {x.Macro(kNoAccumulator), x.Macro(2), x.Macro(kNoAccumulator)});
       }},
      {"intrinsic.",
       "intrinsic.use (1) X(0,0)<0;1,0>:d\nintrinsic.pseudo_use (1) X(0,0)<0;1,0>:d\n"
       "intrinsic.flagSpill (1) X(0,0)<0;1,0>:d",
       [](Twin& b) {
         for (const Opcode marker : {Opcode::kUse, Opcode::kLifetimeEnd, Opcode::kFlagSpill})
           b.Emit(marker, 1, {}, {b.x});
       }},
      {"add", "add (1) V(0,0)<1>:d hw_tid(0,0)<0;1,0>:ud samplerHeader(0,0)<0;1,0>:ud",
       [](Twin& b) {
         b.Emit(Opcode::kAdd, 1, b.v, {b.Use(Builtin::kThreadId), b.Use(Builtin::kSamplerHeader)});
       }},
      {"@R_SYM", "mov (1) V(0,0)<1>:d @R_SYM_ADDR_32_HI(\"table\",0x0):ud",
       [](Twin& b) { b.Emit(Opcode::kMov, 1, b.v, {b.Symbol("table", SymbolPart::kHighDword)}); }},
      {"sendc", "sendc.rc (8) V(0,0):d OUT(0,0):ud 0x2100000:ud",
       [=](Twin& b) {
         b.Send(SharedFunction::kRc, 8,
                {.response = b.v, .payload = b.out, .descriptor = descriptor, .conditional = true});
       }},
      {"pseudo_fcall", "(W) pseudo_fcall (1) f", [](Twin& b) { b.StackCall("f").ExecSize(1).NoMask(); }},
      {"declare A", ".declare A rf=a size=2 type=uw align=4 (a0.4) Input_Output NoSpill",
       [](Twin& b) {
         const Variable a = b.DeclareAlignedAddress("A", 1, /*alignment_bytes=*/8);
         b.Preassign(a, 8);
         b.MarkInput(a);
         b.MarkOutput(a);
         b.MarkNoSpill(a);
       }},
  };
}

std::vector<Saying> SayingsOfXe3p() {
  return {
      {"lfsr", "(P.0.any) lfsr.b8v4 (8) V(0,0)<1>:d X(0,0)<1;1,0>:d X(0,0)<1;1,0>:d {Serialize}",
       [](Twin& b) {
         b.Emit(Opcode::kLfsr, 8, b.v, {b.x, b.x}).Form("b8v4").AddHint(Hint::kSerialize).If(b.p, Predicate::kAny);
       }},
      {"bdpas", "bdpas.1x1 (8) V(0,0):d null:d X(0,0):d X(0,0):d OUT(0,0):ud null:ud // ; bf.bf",
       [](Twin& b) {
         b.ScaledDpas(
             8, {.result = b.v, .b = b.x, .a = b.x, .repeat_count = 1, .systolic_depth = 1, .precisions = "bf.bf"},
             b.out, Operand::Null());
       }},
      {"sendg", "sendg.ugm (8) V(0,0):d OUT(0,0):ud null:ud s0.2:uq 0x100000009000 // dstLen=1, src0Len=1, src1Len=0",
       [](Twin& b) {
         b.GeneralSend(SharedFunction::kUgm, 8,
                       {.response = b.v,
                        .payload = b.out,
                        .scalars = {Operand::SpecialRegister(Special::kS0, Type::kUQ).At(0, 2)},
                        .descriptor = 0x100000009000,
                        .lengths = {.response = 1, .payload = 1}});
       }},
  };
}

// Released programs may take these addresses, or compare handles at compile time. A default argument or an overload
// would break them.
static_assert(std::is_same_v<decltype(&Target::FromJson), absl::StatusOr<Target> (*)(std::string_view)>);
static_assert(
    std::is_same_v<decltype(&KernelBuilder::DeclareAddress), Variable (KernelBuilder::*)(std::string_view, int)>);
static_assert(Variable{1} != Variable{2}&& noexcept(Variable{1} == Variable{2}));

TEST(Builder, SaysWhatTheTextSays) {
  std::vector<Saying> sayings = Sayings();
  std::ranges::copy(SayingsOfXe3p(), std::back_inserter(sayings));
  for (const Saying& saying : sayings) {
    Twin twin;
    saying.build(twin);
    const Kernel parsed = Must(Kernel::Parse(SmallKernelText("V", saying.text + "\nend")));
    EXPECT_FALSE(LinesWith(parsed, saying.word).empty()) << saying.text;
    EXPECT_EQ(LinesWith(Must(twin.Finish()), saying.word), LinesWith(parsed, saying.word));
  }
}

TEST(Builder, RefusesWhatTheTextCannotSay) {
  const std::vector<std::pair<std::string, std::function<void(Twin&)>>> mistakes = {
      {"macro accumulator", [](Twin& b) { b.Emit(Opcode::kMov, 8, b.v, {Operand(b.x).Macro(1)}); }},
      {"register's number", [](Twin& b) { b.Emit(Opcode::kMov, 1, b.v, {Operand::FlagRegister(2)}); }},
      {"a flag is", [](Twin& b) { b.Emit(Opcode::kMov, 8, b.v, {b.x}).If(Operand::AddressRegister()); }},
      {"a flag is", [](Twin& b) { b.Emit(Opcode::kMov, 8, b.v, {b.x}).If(At(b.p, 0, 2)); }},
      {"has no form 'b64'",
       [](Twin& b) {
         b.Emit(Opcode::kLfsr, 8, b.v, {b.x, b.x}).Form("b64");
       }},
      {"GeneralSend takes", [](Twin& b) { b.GeneralSend(SharedFunction::kUgm, 8, {.opcode = Opcode::kSend}); }},
      {"only allocation makes", [](Twin& b) { b.Emit(Opcode::kFill, 1, b.v, {}); }},
      {"only control flow", [](Twin& b) { b.Emit(Opcode::kMov, 8, b.v, {b.x}).ExecSize(4); }},
      {"no register", [](Twin& b) { b.Preassign(b.x, 128); }},
      {"pre-assigned byte", [](Twin& b) { b.Preassign(b.p, 8); }},
      {"not one of this builder's", [](Twin& b) { b.MarkNoSpill(Twin().v); }},
      {"not one of this builder's",
       [](Twin& b) { b.Emit(Opcode::kMov, 1, b.v, {Twin().Symbol("table", SymbolPart::kLowDword)}); }},
  };
  for (const auto& [cause, make] : mistakes) {
    Twin twin;
    make(twin);
    EXPECT_THAT(ErrorOf(twin.Finish()), HasSubstr(cause));
  }
}

TEST(Builder, WideDpasAndSelectorsReachTheResult) {
  Twin b;
  const Variable tile = b.Input("tile", Type::kF, 64, 8);
  b.Dpas(8, {.result = b.Declare("sum", Type::kF, 64), .b = tile, .a = tile, .precisions = "bf.bf", .wide = true});
  const Operand x = Operand(b.x).As(Type::kF).Macro(kNoAccumulator);
  b.Emit(Opcode::kMadm, 8, Operand(b.v).As(Type::kF).Macro(3), {x, x, x}).Atomic();
  const std::vector<Instruction> code = Must(Allocate(Must(b.Finish()), {.verify = true})).Instructions();
  EXPECT_EQ(code[0].opcode, Opcode::kDpasw);
  EXPECT_EQ(code[0].dst.macro_accumulator, std::nullopt);
  EXPECT_EQ(code[1].dst.macro_accumulator, 3);
  EXPECT_EQ(code[1].sources[0].macro_accumulator, kNoAccumulator);
  EXPECT_TRUE(code[1].atomic);
  EXPECT_EQ(code[1].input_instruction, 1);
  EXPECT_EQ(code[1].input_line, 2);
}

TEST(Builder, NothingElseTouchesReservedBytes) {
  Twin b;
  const Variable space = b.ReserveBytes(8);
  b.Emit(Opcode::kFlagSpill, 1, {}, {space}).Tag(1);
  std::vector<Variable> values;
  for (int i = 0; i < 12; ++i) b.Emit(Opcode::kLzd, 8, values.emplace_back(b.Declare("", Type::kD, 8)), {b.x});
  for (const Variable value : values) b.Emit(Opcode::kUse, 8, {}, {value});
  const Result result = Must(Allocate(Must(b.Finish()), {.budget = 10, .verify = true}));
  EXPECT_GT(result.statistics().fills, 0);
  const std::vector<Instruction> code = result.Instructions();
  const auto marker = std::ranges::find(code, Opcode::kFlagSpill, &Instruction::opcode);
  ASSERT_NE(marker, code.end());
  for (const Instruction& inst : code) {
    const bool writes_grf = inst.dst.kind == MachineOperand::Kind::kRegister && inst.dst.file == File::kGrf;
    EXPECT_FALSE(writes_grf && inst.dst.number == marker->sources[0].number);
  }
}

TEST(Builder, BlocksKeepTheirLabels) {
  Twin b;
  const Label done = b.NewLabel("twice");
  const Label loop = b.NewLabel("twice");
  // A branch to the first block puts another before it.
  b.Place(loop);
  b.Emit(Opcode::kCmp, 1, Operand::Null(Type::kD), {b.x, b.out}).NoMask().Compare(Condition::kLt, b.p);
  b.Jump(loop).If(b.p);
  b.Place(done);
  const Result result = Must(Allocate(Must(b.Finish()), {.legalize = true, .verify = true}));
  std::vector<int> labels;
  for (const Block& block : result.Blocks()) labels.push_back(block.label);
  EXPECT_EQ(labels, std::vector({-1, loop.id, done.id}));
}

TEST(Parse, BuiltInR0IsR0) {
  for (const std::string_view name : {"BuiltInR0", "H"}) {
    const std::string text =
        SmallKernelText("V", Concat("//.private_bytes 0\n.declare H size=32 alias=BuiltInR0+0\nlzd (1) V(0,0)<1>:d ",
                                    name, "(0,5)<0;1,0>:ud\nout V\nend"));
    const Kernel kernel = Must(Kernel::Parse(text, {.finalizer_options = "-preserver0"}));
    const Result result = Must(Allocate(kernel, {.force_spill_all = true, .verify = true}));
    const std::vector<Instruction> code = result.Instructions();
    const auto read = std::ranges::find(code, Opcode::kLzd, &Instruction::opcode);
    ASSERT_NE(read, code.end());
    EXPECT_EQ(read->sources[0].number, 0);
    EXPECT_EQ(read->sources[0].byte, 20);
    EXPECT_OK(CheckAllocation(Must(Kernel::Parse(kernel.ToText())), Must(Kernel::Parse(result.output().ToText()))));
  }
}

TEST(Parse, TakesAPlatformOrATarget) {
  const std::string text = SmallKernelText("V", ".declare A size=4 alias=V+4\nend");
  const Kernel kernel = Must(Kernel::Parse(text, {.platform = "tgllp"}));
  EXPECT_EQ(kernel.target().name(), "TGLLP");
  EXPECT_THAT(ErrorOf(Kernel::Parse(text, {.target = kernel.target(), .platform = "dg2"})), HasSubstr("not both"));

  EXPECT_EQ(kernel.instruction_count(), 2);
  EXPECT_FALSE(kernel.from_visa());
  std::string sizes;
  for (const Variable each : kernel.Variables()) Append(sizes, kernel.NameOf(each), ":", kernel.SizeOf(each), " ");
  EXPECT_EQ(sizes, "X:32 OUT:32 END:32 P:2 V:32 R0_Copy0:32 ");
  EXPECT_EQ(kernel.SizeOf({}), 0);
}

}  // namespace
}  // namespace spillway::testing
