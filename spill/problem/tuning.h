// The numbers that heuristics go by. None of them bears on whether a result is right. docs/performance.md says how
// much each one matters.
#pragma once

namespace spillway::spill {

struct Tuning {
  // In a file that spills, a block has short variables only if it wants at most this fraction of the registers.
  double roomy_fraction = 0.75;

  // Rows are shared from this far below the capacity, since colouring needs a little room.
  int sharing_margin = 4;
  // A constant that lives for fewer ticks than this is not worth a row of its own.
  int long_constant_ticks = 40;
  // Packing scalars among the inputs saves a row or two, which only matters this close to fitting.
  int nearly_fits = 4;

  // The cost of a repeat, where a fill costs 1. With sources it is dearer, since those have to stay in registers.
  double repeat_cost = 0.125;
  double repeat_with_sources_cost = 0.2;
  // The part of a message's cost that does not depend on its size.
  double message_overhead = 0.1;
  // A block keeps a row free for so many rows that it fills, and at most one in so many of the file.
  int filled_per_free_row = 12;
  int rows_per_free_row = 8;

  // Webs of so many rows fill a file from its top.
  int wide_rows = 3;
  // Room in a subroutine for the rules between operands, which its pressure does not show.
  int subroutine_margin = 2;
  // Repair cuts a gap into at most so many parts.
  int most_parts = 4;
  // The cost of pushing a gap aside, where evicting it costs 1. It often finds another register, above all if narrow.
  double push_cost = 0.5;
  double narrower_push_cost = 0.25;
  // Another attempt is made if fragmentation added more than this fraction to the planned fills.
  double tolerated_fragmentation = 0.15;
  // What a row of traffic costs other threads, beyond the stalls of its own.
  double cycles_of_row = 0.5;

  // A backend will not keep to the timetable. So a value wants its register early, by so many cycles for each one
  // that it could take.
  double cycles_per_choice = 0.5;
  // A web prefers registers that nothing else takes over within so many ticks of its end.
  int clear_ticks = 32;
  // Stores or fills may join if they are at most so many steps apart.
  int convoy_steps = 32;
  // A convoy reserves rows for a member that begins at most so many ticks later.
  int longest_reservation = 200;
  // The cycles by which a web may be late for the sake of its convoy.
  int longest_wait = 48;

  // A value first tries to keep its register between uses that are at most so many steps apart.
  int joined_steps = 16;
};

inline constexpr Tuning kTuning;

}  // namespace spillway::spill
