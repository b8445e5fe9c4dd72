// Where each row of one file holds a value, by plain dataflow over single instructions. It shares nothing with the
// allocator, and errs towards longer lives: a masked write ends none, what waiting channels
// want is alive while they wait, and calls of one subroutine are not told apart.
#pragma once

#include <boost/dynamic_bitset.hpp>
#include <vector>

#include "tools/stress/problem_sizes.h"

namespace spillway::stress {

// Rows are numbered through: first the registers of the file, for the fixed variables, and then each variable's.
using RowSet = boost::dynamic_bitset<>;

// A *point* is an instruction, or else the start or the end of a block. Instruction i is point i.
class RowLives {
 public:
  RowLives(const host::Machine& machine, const host::Problem& problem, int file);

  int points() const { return static_cast<int>(next_.size()); }
  int entry() const { return StartOf(0); }
  int row_count() const { return row_count_; }
  bool IsInFile(int variable) const { return sizes_[variable].file == file_; }
  const VariableSizes& SizesOf(int variable) const { return sizes_[variable]; }
  // The row that has the variable's register 0. For a fixed variable that is the file's.
  int BaseOf(int variable) const { return bases_[variable]; }
  // Where the operand starts, in units from there.
  int FirstUnitOf(const host::Operand& operand) const;
  RowSet RowsOf(const host::Operand& operand) const { return RowsOf(operand, /*only_whole=*/false); }

  RowSet HeldBefore(int point) const { return live_in_[point] & set_in_[point]; }
  RowSet HeldAfter(int point) const { return live_out_[point] & (set_in_[point] | writes_[point]); }
  // The points of the subroutine that the instruction calls, and of those that it calls in turn.
  std::vector<int> PointsCalledBy(int instruction) const;

 private:
  int StartOf(int block) const { return static_cast<int>(problem_.instructions.size()) + 2 * block; }
  int EndOfRoutine(int block) const;
  RowSet RowsOf(const host::Operand& operand, bool only_whole) const;
  void LinkPoints();
  void LinkWaiting(const host::Edge& parking);
  void NoteOperands(bool has_channels);
  void Solve();

  const host::Problem& problem_;
  int file_;
  FileSizes shape_;
  std::vector<VariableSizes> sizes_;
  std::vector<int> bases_;
  int row_count_;
  std::vector<std::vector<int>> next_;
  std::vector<RowSet> reads_, writes_, kills_, live_in_, live_out_, set_in_;
};

}  // namespace spillway::stress
