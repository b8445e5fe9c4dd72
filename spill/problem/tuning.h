// The numbers that heuristics go by. None of them bears on whether a result is right. docs/performance.md says how
// much each one matters.
#pragma once

namespace spillway::spill {

struct Tuning {
  // In a file that spills, a block has short variables only if it wants at most this fraction of the registers.
  double roomy_fraction = 0.75;

  // The cost of a repeat, where a fill costs 1.
  double repeat_cost = 0.2;
  // A block keeps a row free for so many rows that it fills, and at most one in so many of the file.
  int filled_per_free_row = 12;
  int rows_per_free_row = 4;

  // Webs of so many rows fill a file from its top.
  int wide_rows = 3;
  // Room in a subroutine for the rules between operands, which its pressure does not show.
  int subroutine_margin = 2;
  // Repair cuts a gap into at most so many parts.
  int most_parts = 4;
  // The cost of pushing a gap aside, where evicting it costs 1. It often finds another register.
  double push_cost = 0.5;
  // Another attempt is made if fragmentation added more than this fraction to the planned fills.
  double tolerated_fragmentation = 0.15;
  // One such attempt leaves room for an operand of a stream.
  int rows_for_streams = 8;
  // What a row of traffic costs other threads, beyond the stalls of its own.
  double cycles_of_row = 0.5;

  // A backend will not keep to the timetable. So a value wants its register early, by so many cycles for each one
  // that it could take.
  double cycles_per_choice = 0.5;
  // A web prefers registers that nothing else takes over within so many ticks of its end.
  int clear_ticks = 64;
  // Stores or fills may join if they are at most so many steps apart.
  int convoy_steps = 32;
  // The cycles by which a web may be late for the sake of its convoy.
  int longest_wait = 48;

  // A value first tries to keep its register between uses that are at most so many steps apart.
  int joined_steps = 8;

  // A new order leaves one row in so many of the file for fragmentation.
  int rows_per_spare_row = 32;
  // It takes a register of a small file, such as a flag, to be worth so many rows.
  int rows_of_small_register = 4;
  // Going backward, it weighs so many instructions at a time.
  int order_choices = 64;
  // A load is raised with at most so many instructions, itself included.
  int longest_raised_chain = 6;
  // One of the orders raises loads until they take so many rows more than it would need without.
  int rows_for_loads = 12;
  // An order is taken if it needs less than this part of the cycles, since an estimate is no better than that.
  double least_gain_of_order = 0.98;
};

inline constexpr Tuning kTuning;

}  // namespace spillway::spill
