// Gives values that are smaller than a row their places in shared rows.
//
// It is a linear scan over words of two bytes, in which each value holds its place from its first tick to its last.
#pragma once

#include <cstdint>
#include <queue>
#include <vector>

#include "spill/problem/steps.h"

namespace spillway::spill {

class RowPacker {
 public:
  struct Spot {
    int row = -1;
    int word = 0;
  };
  struct Small {
    Segment ticks;
    int size_bytes = 0;
    int align_bytes = 1;
    uint64_t own_words = 0;  // if there are any, it takes just these of a new row, as a row of inputs does
  };

  explicit RowPacker(int row_bytes) : row_words_(row_bytes / 2) {}

  // They must come in the order of their first ticks. It takes the `wish` if that is free, so that a copy vanishes.
  Spot Add(const Small& small, Spot wish);
  int row_count() const { return Count(rows_); }

 private:
  struct Row {
    uint64_t taken = 0;
    uint64_t recent = 0;  // the words that have been given out since one had to be given again
    int end = 0;
    bool open = true;
  };
  struct Lease {
    int end;
    int row;
    uint64_t words;
    bool operator<(const Lease& other) const { return end > other.end; }
  };

  void Expire(int tick);
  Spot FindRoom(Segment ticks, int words, int align);
  Spot NewRow(int word);

  int row_words_;
  std::vector<Row> rows_;
  std::vector<int> open_;
  std::priority_queue<Lease> leases_;
};

}  // namespace spillway::spill
