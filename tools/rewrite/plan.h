// The choices that make one allocation of a program differ from another.
#pragma once

namespace spillway::rewrite {

struct Plan {
  int grf_count = 128;
  // The GRFs for the variables that are left to IGC and for its temporaries. They get more where they must.
  int room = 4;
  // More GRFs for IGC, of which we count on none.
  int margin = 0;
  // Variables that live for up to so many statements are left to IGC, where there is room.
  int longest_left = 8;
  // The fewer threads that hide a latency, the earlier a fill is issued.
  int threads = 1;
  bool folds = true;  // count on IGC to fold moves into the statements that read them
  int most_grfs = 0;  // for our variables; 0 for all that are left

  bool operator==(const Plan&) const = default;
};

}  // namespace spillway::rewrite
