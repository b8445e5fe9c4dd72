#include "visa/sim/memory.h"

#include <vector>

#include "tests/support/fixtures.h"

namespace spillway::visa::sim {
namespace {

TEST(SimulatorMemory, LosesWhatIsWrittenOutsideAnExtent) {
  const auto after_writing_at = [](int offset) {
    Memory memory;
    const Extent all = memory.Grow(6);
    const std::vector<Cell> written = {{.value = 1}, {.value = 2}, {.value = 3}};
    memory.Write(all.Part(2, 2), offset, written);
    std::vector<int> values(all.size);
    for (int i = 0; i < all.size; ++i) values[i] = memory.At(all, i).value;
    return values;
  };
  EXPECT_THAT(after_writing_at(-3), ::testing::Each(0));
  EXPECT_THAT(after_writing_at(-2), ::testing::ElementsAre(0, 0, 3, 0, 0, 0));
  EXPECT_THAT(after_writing_at(0), ::testing::ElementsAre(0, 0, 1, 2, 0, 0));
  EXPECT_THAT(after_writing_at(1), ::testing::ElementsAre(0, 0, 0, 1, 0, 0));
  EXPECT_THAT(after_writing_at(2), ::testing::Each(0));
}

}  // namespace
}  // namespace spillway::visa::sim
