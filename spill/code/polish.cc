#include "spill/code/polish.h"

#include <algorithm>

#include "spill/code/chains.h"
#include "spill/problem/timetable.h"
#include "spill/problem/tuning.h"

namespace spillway::spill {
namespace {

// Whether the use does nothing but write all its rows for the active channels, in a way that the host can store.
bool CanBeStoredMasked(const Program& program, const Values& values, const Piece& use) {
  const Cell& cell = values.cell(use.cell);
  if (!use.is_use || !use.is_one_step() || !use.writes || use.tied || !values.space().AllowsSpillOf(cell.rows))
    return false;
  const int step = StepOfTick(use.ticks.begin);
  const std::span<const AccessId> all = values.table().AccessesOf(use.cell);
  const auto id = std::ranges::lower_bound(all, step, {}, [&](AccessId each) { return values.access(each).step; });
  const Access& access = values.access(*id);
  const bool alone = id + 1 == all.end() || values.access(id[1]).step != step;
  return alone && access.effect == Effect::kWrite && !access.unmasked && values.table().IsWholeOperand(*id, cell) &&
         access.mask == LowBits(values.space().row_units()) && program.code[access.operand].may_spill_masked;
}

bool TakeAddressRows(const Program& program, const Slack& slack, int step, Transfer& store) {
  // Building the addresses takes several instructions, which only a saved round trip in a loop repays.
  const BlockId block = program.steps.BlockAt(step);
  if (program.loops.DepthOf(block) == 0 || program.graph[block].routine != RoutineId(0)) return false;
  const Segment tick{WriteTick(step), ReadTick(step + 1)};
  const int first = (slack.pool & ~slack.occupancy.TakenIn(tick)).RunStarts(store.rows + 1).First();
  if (first < 0) return false;
  slack.occupancy.Take(tick, first, store.rows + 1);
  store.address_reg = static_cast<int16_t>(first);
  return true;
}

// The earliest step before which the fill could go, and is of any use.
int EarliestStep(const Program& program, const Pieces& pieces, const Occupancy& occupancy, const Transfer& fill,
                 int latency) {
  const Link& link = pieces.links[fill.link];
  if (link.via_memory) return fill.step;
  const int body = program.steps.HeadOf(program.steps.BlockAt(fill.step)) + 1;
  const int limit =
      std::max({body, StepOfTick(pieces[link.from].ticks.begin), fill.step - latency - kTuning.convoy_steps});
  const RegisterSet rows = RegisterSet::Range(pieces[link.to].reg, pieces[link.to].reg + fill.rows);
  int step = fill.step;
  for (int hidden = 0; step > limit && (hidden < latency || fill.step - step < kTuning.convoy_steps);
       hidden += program.InstAt(--step).issue) {
    if ((occupancy.TakenIn({ReadTick(step - 1), ReadTick(step)}) & rows).Any()) break;
  }
  return step;
}

// Whether the register keeps the value up to the step, or can be made to.
bool CanWaitUntil(const Program& program, const Pieces& pieces, const Occupancy& occupancy, const Transfer& store,
                  int step) {
  if (step == store.step) return true;
  const Link& link = pieces.links[store.link];
  const Piece& from = pieces[link.from];
  const Piece& to = pieces[link.to];
  if (to.is_use || link.tied || from.ends_early || to.on_edge || ReadTick(step) >= to.ticks.end ||
      program.steps.BlockAt(step) != program.steps.BlockAt(store.step))
    return false;
  if (to.resident()) return to.reg == from.reg;
  return (occupancy.TakenIn({ReadTick(store.step), ReadTick(step)}) &
          RegisterSet::Range(from.reg, from.reg + store.rows))
      .None();
}

void Delay(Transfer& store, int step, Pieces& pieces, Occupancy& occupancy) {
  const Link& link = pieces.links[store.link];
  if (step != store.step && !pieces[link.to].resident()) {
    occupancy.Take({ReadTick(store.step), ReadTick(step)}, pieces[link.from].reg, store.rows);
    pieces[link.from].ticks.end = pieces[link.to].ticks.begin = ReadTick(step);
  }
  store.step = step;
}

// Transfers of neighbouring registers, which are to be made at `step`. The first is the earliest in the list.
struct Run {
  int step;
  RegisterSet rows;
  std::vector<Transfer*> members;
};

// Adds the transfer as a run, which takes in those on either side that `may_join(old, new)`, up to `widest` rows.
template <typename MayJoin>
Run& AddRun(Transfer& transfer, int reg, int step, int widest, MayJoin may_join, std::vector<Run>& runs) {
  Run added{step, RegisterSet::Range(reg, reg + transfer.rows), {&transfer}};
  std::erase_if(runs, [&](const Run& old) {
    const bool adjoins = old.rows.First() == added.rows.Last() + 1 || old.rows.Last() + 1 == added.rows.First();
    if (!adjoins || (old.rows | added.rows).Count() > widest || !may_join(old, added)) return false;
    added.step = std::max(added.step, old.step);
    added.rows |= old.rows;
    added.members.insert(old.members.front() < added.members.front() ? added.members.begin() : added.members.end(),
                         old.members.begin(), old.members.end());
    return true;
  });
  return runs.emplace_back(std::move(added));
}

}  // namespace

void UseMaskedStores(const Program& program, const Values& values, const Pieces& pieces, Bytes spill_end,
                     const Slack* slack, Transfers& transfers) {
  const host::FileSettings& settings = *values.space().settings;
  const bool needs_addresses = settings.masked_spills_need_addresses;
  if (spill_end.count > settings.masked_spill_bytes || (needs_addresses && slack == nullptr)) return;
  std::vector<Transfer>& list = transfers.list;
  for (size_t i = 0; i < list.size(); ++i) {
    if (list[i].kind != TransferKind::kFill) continue;
    const Piece& use = pieces[PieceOf(pieces, list[i])];
    if (!use.writes || !use.out.valid() || !CanBeStoredMasked(program, values, use)) continue;
    // The register then lacks the other channels, so nothing may go on using it.
    const Link& onward = pieces.links[use.out];
    if (pieces[onward.to].resident() && !onward.via_memory) continue;
    for (size_t j = i + 1; j < list.size() && list[j].step <= onward.step; ++j) {
      // A rematerialisation before the write may read what the fill brings.
      if (list[j].kind == TransferKind::kRemat && list[j].step == list[i].step) break;
      if (list[j].kind != TransferKind::kStore || list[j].link != use.out) continue;
      list[j].masked = !needs_addresses || TakeAddressRows(program, *slack, StepOfTick(use.ticks.begin), list[j]);
      if (list[j].masked) list[i].rows = 0;
    }
  }
  std::erase_if(list, [](const Transfer& transfer) { return transfer.rows == 0; });
}

void SinkStores(const Program& program, const Values& values, Pieces& pieces, Occupancy& occupancy,
                Transfers& transfers) {
  std::vector<Run> runs;
  for (Transfer& store : transfers.list) {
    if (store.kind != TransferKind::kStore || store.masked) continue;
    std::erase_if(runs, [&](const Run& run) { return run.step < store.step - kTuning.convoy_steps; });
    const auto can_wait = [&](const Run& old, const Run&) {
      return std::ranges::all_of(old.members, [&](const Transfer* other) {
        return CanWaitUntil(program, pieces, occupancy, *other, store.step);
      });
    };
    const Run& run = AddRun(store, pieces[PieceOf(pieces, store)].reg, store.step,
                            values.space().settings->widest_spill, can_wait, runs);
    for (Transfer* member : run.members) Delay(*member, run.step, pieces, occupancy);
  }
  transfers.Sort();
}

void HoistFills(const Program& program, const Values& values, const Pieces& pieces, Occupancy& occupancy,
                Transfers& transfers) {
  const int latency = Felt(program.code, values.space().bank.load_latency);
  std::vector<Run> runs;
  const auto issue = [&](const Run& run) {
    for (Transfer* fill : run.members) {
      occupancy.Take({ReadTick(run.step), ReadTick(fill->step)}, pieces[PieceOf(pieces, *fill)].reg, fill->rows);
      fill->step = run.step;
    }
  };
  const auto is_in_time = [](const Run& a, const Run& b) {
    return std::max(a.step, b.step) <= std::min(a.members.front()->step, b.members.front()->step);
  };
  for (Transfer& fill : transfers.list) {
    if (fill.kind != TransferKind::kFill) continue;
    // Later fills come later in the list, so a run whose first fill is out of reach is complete.
    std::erase_if(runs, [&](const Run& run) {
      const bool is_complete = run.members.front()->step < fill.step - kTuning.convoy_steps;
      if (is_complete) issue(run);
      return is_complete;
    });
    AddRun(fill, pieces[PieceOf(pieces, fill)].reg, EarliestStep(program, pieces, occupancy, fill, latency),
           values.space().settings->widest_spill, is_in_time, runs);
  }
  for (const Run& run : runs) issue(run);
  transfers.Sort();
}

}  // namespace spillway::spill
