// The shared sets against plain arrays.
#include <vector>

#include "regalloc/check/unit_sets.h"
#include "tests/support/fixtures.h"

namespace spillway::regalloc::check {
namespace {

TEST(UnitSets, AgreeWithArraysAndAreEqualOnlyIfTheirContentsAre) {
  for (const int value_count : {1, 8, 9, 700}) {
    UnitSets sets(value_count);
    Random random(value_count);
    std::vector<UnitSet> made = {UnitSet()};
    std::vector<std::vector<uint64_t>> expected = {std::vector<uint64_t>(value_count)};
    for (int step = 0; step < 2000; ++step) {
      const int a = random.Below(Count(made));
      const int b = random.Below(Count(made));
      const int choice = random.Below(4);
      std::vector<uint64_t> masks = expected[a];
      std::vector<UnitSets::Edit> edits;
      for (int value = 0; value < value_count; ++value) {
        const uint64_t other = expected[b][value];
        if (choice != 0)
          masks[value] = choice == 1 ? masks[value] | other : masks[value] & (choice == 2 ? other : ~other);
        if (choice != 0 || !random.Percent(10)) continue;
        edits.push_back({ValueId(value), random.Next() % 4, random.Next() % 4});
        masks[value] = (masks[value] & ~edits.back().removed) | edits.back().added;
      }
      const UnitSet set = choice == 0   ? sets.Edited(made[a], edits)
                          : choice == 1 ? sets.Union(made[a], made[b])
                          : choice == 2 ? sets.Intersection(made[a], made[b])
                                        : sets.Difference(made[a], made[b]);
      for (int value = 0; value < value_count; ++value) ASSERT_EQ(sets.At(set, ValueId(value)), masks[value]);
      ASSERT_EQ(set == made[a], masks == expected[a]);
      ASSERT_EQ(set == made[b], masks == expected[b]);
      made.push_back(set);
      expected.push_back(masks);
    }
  }
}

}  // namespace
}  // namespace spillway::regalloc::check
