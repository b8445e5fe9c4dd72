// The built-in platforms, and the names that lead to them. A new platform adds a row to each table here.
#include "visa/target/platforms.h"

#include "tests/support/fixtures.h"
#include "visa/target/builtin.h"

namespace spillway::visa {
namespace {

using testing::Must;

TEST(Platforms, HaveTheNamesThatPeopleAndOclocUse) {
  struct Name {
    std::string_view given, target, device;
  };
  const std::vector<Name> names = {{"adl", "TGLLP", "tgllp"},
                                   {"dg1", "TGLLP", "dg1"},
                                   {"ACM_G10", "DG2", "acm-g10"},
                                   {"mtl", "MTL", "mtl"},
                                   {"arl-s", "MTL", "arl-s"},
                                   {"arl", "ARL", "arl-h"},
                                   {"pvcxt", "PVCXT", "pvc"},
                                   {"pvc-sdv", "PVC", "pvc-sdv"},
                                   {"bmg", "XE2", "bmg"},
                                   {"LunarLake", "XE2", "lnl"},
                                   {"xe2", "XE2", "bmg"},
                                   {"ptl", "XE3", "ptl"},
                                   {"cri", "XE3P_CRI", "cri"},
                                   {"nvl", "NVL", "nvl-p"},
                                   {"nvl-s", "XE3", "nvl-s"},
                                   {"NVL_U_B0", "XE3", "nvl-u-b0"},
                                   {"pvc-vg", "PVCXT", "pvc-vg"},
                                   {"pvc-xl-a0p", "PVC", "pvc-xl-a0p"},
                                   {"pvc-xt-b1", "PVCXT", "pvc-xt-b1"},
                                   {"xe3p-xpc", "XE3P_CRI", "cri"},
                                   {"xe3p-lpg", "NVL", "nvl-p"}};
  for (const Name& name : names) {
    EXPECT_EQ(Must(BuiltinTarget(name.given))->name(), name.target);
    EXPECT_EQ(OclocDeviceOf(name.given), name.device);
  }
  for (const std::string_view name : BuiltinTargetNames()) EXPECT_EQ(TargetNamed(name), name);
  EXPECT_THAT(testing::ErrorOf(BuiltinTarget("skl")), ::testing::HasSubstr("XE2: bmg"));
}

TEST(Platforms, HaveTheirModesAndTheOptionsOfTheirDriver) {
  struct Facts {
    std::string_view name;
    int grf_bytes;
    int largest_mode;
    std::string_view options;
  };
  const std::vector<Facts> platforms = {{"TGLLP", 32, 128, "-enablePreemption -noMaskWA"},
                                        {"DG2", 32, 256, "-enablePreemption"},
                                        {"MTL", 32, 256, "-enablePreemption -noSendSrcDstOverlap"},
                                        {"ARL", 32, 256, "-enablePreemption -noSendSrcDstOverlap"},
                                        {"PVC", 64, 256, "-preserver0 -noSendSrcDstOverlap"},
                                        {"PVCXT", 64, 256, "-preserver0 -noSendSrcDstOverlap"},
                                        {"XE2", 64, 256, "-enablePreemptionR0Only"},
                                        {"XE3", 64, 256, "-enablePreemption"},
                                        {"XE3P_CRI", 64, 512, "-enablePreemption -enableEfficient64b"},
                                        {"NVL", 64, 512, "-enablePreemption -enableEfficient64b"}};
  EXPECT_EQ(platforms.size() + 1, BuiltinTargetNames().size());  // GFX10 runs no kernels
  for (const Facts& facts : platforms) {
    const auto target = Must(BuiltinTarget(facts.name));
    EXPECT_EQ(target->grf_bytes(), facts.grf_bytes) << facts.name;
    EXPECT_EQ(target->FileOf(File::kGrf).registers.back(), facts.largest_mode) << facts.name;
    EXPECT_EQ(target->intel().driver_options, facts.options);
    EXPECT_EQ(target->default_grf_count(), 128);
  }
}

}  // namespace
}  // namespace spillway::visa
