// The *short* variables of a register file: those that hold one value within one block, and may be in any register.
//
// Nine variables in ten are short. They get no cells, liveness or pieces, since one pass over the operands tells when
// each of their rows is first and last named. They are never spilled or moved, and get their registers after all the
// others, which are *long*. Where that cannot work, the variables of a block are made long instead.
#pragma once

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "spill/problem/files.h"
#include "spill/problem/row_packer.h"
#include "spill/problem/timetable.h"

namespace spillway::spill {

using LifeId = Id<struct LifeTag>;

class Shorts {
 public:
  struct Row {
    Segment ticks;    // empty if nothing names it
    int free_at = 0;  // the cycle from which it can be overwritten
  };
  // Rows that are placed as one: a variable, or a row that small ones are packed into.
  struct Life {
    int first_step = 0;
    int last_read = 0;  // among `reads`; 0 if there is none
    int last_step = 0;
    int wanted_at = 0;  // the cycle of its first write
    int first_row = 0;
    int rows = 1;
    int stride = 1;  // it starts at a multiple of so many rows
    int reg = -1;
  };
  struct Read {
    int step = 0;
    int previous = 0;  // of the same variable
  };
  // Where a variable lies in its life.
  struct Member {
    LifeId life;  // invalid for a long variable
    int byte = 0;
  };

  // For a new problem. It leaves no variable short.
  void Reset(int variables);
  // Without a timetable, all cycles are 0.
  void Find(const Program& program, const RowSpace& space, const Timetable* timetable);
  // Returns whether any of those blocks had a short variable.
  bool MakeLong(const Program& program, const RowSpace& space, absl::FunctionRef<bool(BlockId)> in_block);

  bool Has(VarId id) const { return MemberOf(id).life.valid(); }
  const Member& MemberOf(VarId id) const { return members_[id]; }
  // Both are in the order of their first steps.
  std::span<const VarId> variables() const { return variables_; }
  IdVector<LifeId, Life>& lives() { return lives_; }
  const IdVector<LifeId, Life>& lives() const { return lives_; }
  std::span<const Read> reads() const { return reads_; }
  // Those of the short variables are among these.
  std::span<const OperandId> operands() const { return operands_; }

  std::span<const Row> RowsOf(const Life& life) const {
    return {&rows_[life.first_row], static_cast<size_t>(life.rows)};
  }
  std::span<const Row> RowsOf(const VariableRows& variable) const {
    return {&rows_[variable.first], static_cast<size_t>(variable.count())};
  }

 private:
  friend class ShortFinder;

  // What the operands so far have shown of a variable.
  struct Seen {
    BlockId block;
    int first_step = 0;
    int last_read = 0;
    int last_step = 0;
    int last_write = 0;
    int wanted_at = INT32_MAX;
    int written_units = 0;  // all those before this one are
    VarId copy_of;          // if its first write is a copy
    bool is_long = false;
    bool is_fresh = false;  // nothing that an earlier run of the block wrote can be read
    bool written_masked = false;
    bool written_unmasked = false;
  };

  void Gather(const Code& code, const RowSpace& space);
  Life LifeOf(VarId id, int first_row) const;
  void Pack(const Code& code, VarId id, RowPacker& packer);

  IdVector<VarId, Seen> seen_;
  IdVector<VarId, Member> members_;
  std::vector<Row> rows_;  // those of the variables, then the packed ones
  int own_rows_ = 0;
  std::vector<VarId> variables_;
  std::vector<OperandId> operands_;
  std::vector<Read> reads_;
  IdVector<LifeId, Life> lives_;
  std::vector<LifeId> packed_lives_;  // by the packer's rows
};

}  // namespace spillway::spill
