// The choices that make one allocation of a program differ from another.
#pragma once

namespace spillway::rewrite {

struct Plan {
  // The GRFs for the variables that are left to IGC and for its temporaries. They get more where they must.
  int room = 0;
  // Variables that live for up to so many statements are left to IGC, where there is room.
  int longest_left = 0;
  bool leaves_payloads = false;  // those that a message or a dpas names too
  // The fewer threads that are taken to hide a latency, the earlier a fill is issued.
  int threads = 1;

  int grf_count = 128;
  int margin = 0;     // more GRFs for IGC, of which we count on none
  int most_grfs = 0;  // for our variables; 0 for all that are left
};

}  // namespace spillway::rewrite
