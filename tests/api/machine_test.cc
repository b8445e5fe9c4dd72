// What host::Machine says about classes and spills, in C++ and in C.
#include "spillway/machine.h"

#include <array>
#include <tuple>

#include "spillway/spillway_c.h"
#include "tests/support/fixtures.h"

namespace spillway::testing {
namespace {

TEST(HostMachine, GivesTheShapeOfAClassOrAVariable) {
  const host::Machine xe2 = Must(host::Machine::Builtin("XE2"));
  const auto shape_of = [&](const host::Variable& variable, int mode = host::kNone) {
    const host::Machine::Shape shape = Must(xe2.ShapeOf(variable, mode));
    return std::tuple(shape.file, shape.size_bytes, shape.alignment_bytes);
  };
  const int grf = xe2.FindFile("grf");
  const int general = xe2.FindClass("General");
  EXPECT_EQ(shape_of({xe2.FindClass("RowPair")}), std::tuple(grf, 128, 64));
  EXPECT_EQ(shape_of({xe2.FindClass("FlagHalf")}), std::tuple(xe2.FindFile("flag"), 2, 2));
  EXPECT_EQ(shape_of({xe2.FindClass("Descriptor"), 2}), std::tuple(xe2.FindFile("address"), 2, 4));
  EXPECT_EQ(shape_of({general}), std::tuple(grf, 128 * 64, 64));
  EXPECT_EQ(shape_of({general}, xe2.FindMode("256 GRFs")), std::tuple(grf, 256 * 64, 64));
  EXPECT_EQ(shape_of({general, 12}), std::tuple(grf, 12, 16));
  EXPECT_EQ(shape_of({general, 64, 128}), std::tuple(grf, 64, 128));
}

TEST(HostMachine, RefusesTheShapeOfWhatItLacks) {
  const host::Machine xe2 = Must(host::Machine::Builtin("XE2"));
  for (const host::Variable& variable : std::initializer_list<host::Variable>{{-1}, {1000}, {0, -1}, {0, 4, 3}})
    EXPECT_TRUE(absl::IsInvalidArgument(xe2.ShapeOf(variable).status()));
  for (const int mode : {-2, 2}) EXPECT_THAT(ErrorOf(xe2.ShapeOf({}, mode)), ::testing::HasSubstr("no mode"));
}

TEST(HostMachine, GivesTheSizesOfItsSpillMessages) {
  const auto sizes_of = [](const char* name, const char* file) {
    const host::Machine machine = Must(host::Machine::Builtin(name));
    return machine.SpillSizes(machine.FindFile(file));
  };
  for (const char* name : {"TGLLP", "DG2", "XE2", "XE3"})
    EXPECT_THAT(sizes_of(name, "grf"), ::testing::ElementsAre(1, 2, 4, 8)) << name;
  for (const char* name : {"PVC", "XE3P_CRI", "NVL"})
    EXPECT_THAT(sizes_of(name, "grf"), ::testing::ElementsAre(1, 2, 4)) << name;
  EXPECT_THAT(sizes_of("XE2", "flag"), ::testing::IsEmpty());
  EXPECT_THAT(sizes_of("XE2", "none"), ::testing::IsEmpty());
  EXPECT_THAT(Must(host::Machine::Builtin("GFX10")).SpillSizes(0), ::testing::IsEmpty());
}

class MachineInC : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(spillway_create(&context_), SPILLWAY_OK);
    ASSERT_EQ(spillway_machine_builtin(context_, "NVL", &machine_), SPILLWAY_OK);
  }
  void TearDown() override {
    spillway_machine_destroy(machine_);
    spillway_destroy(context_);
  }

  spillway_context* context_ = nullptr;
  spillway_machine* machine_ = nullptr;
};

TEST_F(MachineInC, GivesShapes) {
  const spillway_variable flag = {.register_class = spillway_find_class(machine_, "Flag"), .alignment_bytes = 8};
  spillway_shape shape = {};
  const auto ask = [&](const spillway_machine* machine, int mode, const spillway_variable* variable) {
    return spillway_machine_shape(context_, machine, mode, variable, sizeof flag, &shape, sizeof shape);
  };
  ASSERT_EQ(ask(machine_, SPILLWAY_NONE, &flag), SPILLWAY_OK);
  EXPECT_EQ(std::tuple(shape.file, shape.size_bytes, shape.alignment_bytes),
            std::tuple(spillway_find_file(machine_, "flag"), 4, 8));
  EXPECT_EQ(ask(machine_, 99, &flag), SPILLWAY_INVALID_ARGUMENT);
  EXPECT_EQ(ask(nullptr, 0, &flag), SPILLWAY_INVALID_ARGUMENT);
  EXPECT_EQ(ask(machine_, 0, nullptr), SPILLWAY_INVALID_ARGUMENT);
}

TEST_F(MachineInC, GivesSpillSizesWhereThereIsRoom) {
  const int32_t grf = spillway_find_file(machine_, "grf");
  std::array<int32_t, 4> sizes = {};
  int32_t count = 2;
  EXPECT_EQ(spillway_machine_spill_sizes(context_, machine_, grf, sizes.data(), &count), SPILLWAY_INVALID_ARGUMENT);
  EXPECT_THAT(sizes, ::testing::Each(0));
  ASSERT_EQ(count, 3);
  EXPECT_EQ(spillway_machine_spill_sizes(context_, machine_, grf, sizes.data(), &count), SPILLWAY_OK);
  EXPECT_THAT(sizes, ::testing::ElementsAre(1, 2, 4, 0));
  EXPECT_EQ(spillway_machine_spill_sizes(context_, machine_, grf, nullptr, &count), SPILLWAY_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace spillway::testing
