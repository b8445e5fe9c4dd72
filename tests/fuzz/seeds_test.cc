// The fuzz targets on their seeds, whole and cut short.
#include "tests/fuzz/targets.h"
#include "tests/support/fixtures.h"

namespace spillway::fuzz {
namespace {

TEST(FuzzTargets, SurviveTheirSeeds) {
  for (const auto& [name, target] : Targets()) {
    int seeds = 0;
    for (const auto& seed : std::filesystem::directory_iterator(testing::SourcePath("tests/fuzz/seeds/" + name))) {
      const std::string bytes = testing::Slurp(seed.path());
      target(bytes);
      target(bytes.substr(0, bytes.size() / 2));
      ++seeds;
    }
    EXPECT_GT(seeds, 0) << name;
  }
}

}  // namespace
}  // namespace spillway::fuzz
