// What the instructions of one block need of each other, and the values that pass between them.
#pragma once

#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "spill/problem/program.h"
#include "spillway/answer.h"

namespace spillway::spill {

// Room is counted in so many parts of a row, so that scalars count for what they take.
inline constexpr int kPartsOfRow = 64;

struct BlockGraph {
  using List = std::vector<int>;

  // Instructions that have to stay side by side; usually one.
  struct Node {
    int first = 0;
    int count = 0;
    int issue = 0;
    int load_latency = 0;  // 0 unless it loads
    List before;           // the nodes that it waits for, in their order
    List after;
    List uses;  // values that it reads, or writes a part of
    List defines;
  };
  // One row, from a write that starts it afresh to its last use.
  struct Value {
    int room = 0;  // in the file that spills
    int cost = 0;  // what choices go by. It is high in the other files, which are small
    bool lives_on = false;
    int definer = -1;
    List users;
  };

  std::vector<Node> nodes;
  std::vector<Value> values;
  int room_at_start = 0;
};

class BlockGraphBuilder {
 public:
  // The trace is that of an allocation in the host's order.
  BlockGraphBuilder(const Program& program, const host::Trace& trace, int file);

  // Blocks must be asked for in their order.
  BlockGraph Build(IdRange<InstId> instructions);

 private:
  // A row of a variable, or an address space.
  struct Unit {
    int writer = -1;
    BlockGraph::List readers;
    int value = -1;
    bool is_killed = false;
    bool is_listed = false;
  };

  bool IsLiveBefore(int row, int instruction) const;
  void AddInstruction(InstId id);
  void Follow(int node);
  Unit& Touch(int unit, bool writes);
  void AddValues(OperandId id, Unit& unit, int row);
  void Finish(IdRange<InstId> instructions);

  const Program& program_;
  const host::Trace& trace_;
  int file_;
  std::vector<absl::InlinedVector<Segment, 1>> lives_;  // by row, in instructions
  std::vector<uint8_t> is_barrier_;                     // by instruction
  std::vector<host::Ordering> orderings_;               // by their second instructions
  size_t next_ordering_ = 0;
  std::vector<Unit> units_;
  std::vector<int> node_of_;  // by instruction

  // Of the current block.
  BlockGraph graph_;
  int first_ = 0;
  int barrier_ = -1;
  std::vector<int> touched_;
};

}  // namespace spillway::spill
