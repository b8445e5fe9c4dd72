// Mistakes in the use of the public interface are errors, and never results.
#include <optional>

#include "spillway/spillway.h"
#include "tests/support/kernels.h"

namespace spillway::testing {
namespace {

using ::testing::HasSubstr;

Kernel Parsed(std::string_view variables = "V") {
  return Must(Kernel::Parse(SmallKernelText(variables, "lzd (8) V(0,0)<1>:d X(0,0)<1;1,0>:d\nout V\nend")));
}

TEST(Misuse, AHandleOfAnotherBuilderIsRefused) {
  const Target target = Must(Target::Builtin("PVC"));
  // Both builders are at one address.
  std::optional<KernelBuilder> builder(std::in_place, target);
  const Variable foreign = builder->Declare("foreign", Type::kF, 16);
  const Label elsewhere = builder->NewLabel();

  builder.emplace(target);
  builder->Emit(Opcode::kMov, 16, builder->Declare("own", Type::kF, 16), {foreign});
  EXPECT_THAT(ErrorOf(builder->Build()), HasSubstr("the variable is not one of this builder's"));

  builder.emplace(target);
  builder->Place(builder->NewLabel());
  builder->Jump(elsewhere);
  EXPECT_THAT(ErrorOf(builder->Build()), HasSubstr("the label is not one of this builder's"));
}

TEST(Misuse, AHandleOfAnotherKernelIsRefused) {
  const Kernel kernel = Parsed();
  const Variable own = kernel.FindVariable("V").value();
  const Variable foreign = Parsed("V W").FindVariable("V").value();
  EXPECT_THAT(ErrorOf(Allocate(kernel, {.force_spill = {foreign}})), HasSubstr("does not have"));
  EXPECT_EQ(kernel.NameOf(foreign), "");

  // A handle that was kept as a number, and one of the same text, still serve.
  const Result result = Must(Allocate(kernel, {.force_spill = {Variable{own.id}, Parsed().FindVariable("V").value()}}));
  EXPECT_FALSE(result.LocationsOf(own).empty());
  EXPECT_TRUE(result.LocationsOf(foreign).empty());
  EXPECT_EQ(result.output().NameOf(own), "V");
}

TEST(Misuse, AnAllocatorCannotBeEnteredTwice) {
  const Kernel kernel = Parsed();
  Allocator allocator;
  std::vector<absl::StatusCode> nested;
  Options options{.force_spill_all = true, .verify = true};
  options.logger = [&](std::string_view) {
    nested.push_back(allocator.Allocate(Parsed("V W")).status().code());
    nested.push_back(allocator.EstimatePressure(kernel).status().code());
  };
  EXPECT_OK(allocator.Allocate(kernel, options));
  EXPECT_FALSE(nested.empty());
  EXPECT_THAT(nested, ::testing::Each(absl::StatusCode::kFailedPrecondition));
  EXPECT_OK(allocator.Allocate(kernel));
}

TEST(Misuse, ANumberThatIsNoOpcodeIsRefused) {
  KernelBuilder builder(Must(Target::Builtin("PVC")));
  builder.Emit(static_cast<Opcode>(200), 1, {}, {});
  EXPECT_THAT(ErrorOf(builder.Build()), HasSubstr("that is no opcode"));
}

}  // namespace
}  // namespace spillway::testing
