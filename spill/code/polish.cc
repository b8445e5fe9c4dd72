#include "spill/code/polish.h"

#include <algorithm>

#include "visa/ir/message.h"

namespace spillway::spill {
namespace {

using visa::Instruction;
using visa::ReadSlot;
using visa::StepOfSlot;

// Further than this gains nothing against the latency of a message, and makes false dependences likelier.
constexpr int kLongestHoist = 24;
// The addresses of a scattered store are added as signed words.
constexpr int kScatterReachBytes = 32 * 1024;

// Whether the use does nothing but write dword i for each enabled channel i.
bool WritesLanesOnly(const Program& program, const Values& values, const Piece& use) {
  const int step = StepOfSlot(use.slots.begin);
  const Instruction& inst = program.InstAt(step);
  if (!use.is_use || !use.is_one_step() || !use.writes || use.tied || inst.no_mask || !HasPlainRegions(inst.opcode))
    return false;
  const visa::Cell& cell = values.cell(use.cell);
  if (SizeOf(inst.dst().type) != 4 || inst.dst().region != visa::Region::Strided(1) ||
      4 * inst.exec_size != cell.rows * values.space().row_bytes)
    return false;
  const std::span<const AccessId> all = values.table().AccessesOf(use.cell);
  const auto access = std::ranges::lower_bound(all, step, {}, [&](AccessId id) { return values.access(id).step; });
  const bool alone = access + 1 == all.end() || values.access(access[1]).step != step;
  return alone && values.access(*access).effect == visa::Effect::kWrite && values.table().IsWholeOperand(*access, cell);
}

class MaskedStores {
 public:
  MaskedStores(const Program& program, const ScratchAccess& scratch, Bytes spill_end, const Slack* slack)
      : program_(program), slack_(slack), form_(scratch.FormFor(spill_end)) {
    hword_ = form_ == visa::Message::kHword && scratch.target->intel().hword_write_obeys_mask;
    // Nothing has run on a GPU, so the default keeps to the forms that IGC's default output uses.
    scattered_ = slack != nullptr && scratch.forced == visa::Message::kLsc && !scratch.frame_relative &&
                 spill_end.count <= kScatterReachBytes;
  }

  bool possible() const { return hword_ || scattered_; }

  bool TryToMask(const Piece& use, Transfer& store) const {
    const int step = StepOfSlot(use.slots.begin);
    if (hword_) return store.masked = program_.InstAt(step).mask_offset == 0 && program_.InstAt(step).exec_size <= 16;
    if (program_.InstAt(step).exec_size > 2 * program_.kernel.target->intel().native_simd) return false;
    // Building the addresses takes five instructions, which only a saved round trip in a loop repays.
    const BlockId block = program_.steps.BlockAt(step);
    if (program_.loops.DepthOf(block) == 0 || program_.graph[block].routine != RoutineId(0)) return false;
    const Segment slot{visa::WriteSlot(step), ReadSlot(step + 1)};
    // One more row holds the channel numbers.
    const int first = (slack_->pool & ~slack_->occupancy.TakenIn(slot)).RunStarts(store.rows + 1).First();
    if (first < 0) return false;
    slack_->occupancy.Take(slot, first, store.rows + 1);
    store.address_reg = static_cast<int16_t>(first);
    return store.masked = true;
  }

 private:
  const Program& program_;
  const Slack* slack_;
  visa::Message form_;
  bool hword_ = false;
  bool scattered_ = false;
};

// The earliest step before which the fill could go.
int EarliestStep(const Program& program, const Pieces& pieces, const Occupancy& occupancy, const Transfer& fill) {
  const Link& link = pieces.links[fill.link];
  if (link.via_memory) return fill.step;
  const int body = program.steps.HeadOf(program.steps.BlockAt(fill.step)) + 1;
  const int limit = std::max({body, StepOfSlot(pieces[link.from].slots.begin), fill.step - kLongestHoist});
  const RegisterSet rows = RegisterSet::Range(pieces[link.to].reg, pieces[link.to].reg + fill.rows);
  int step = fill.step;
  while (step > limit && (occupancy.TakenIn({ReadSlot(step - 1), ReadSlot(step)}) & rows).None()) --step;
  return step;
}

}  // namespace

void UseMaskedStores(const Program& program, const Values& values, const Pieces& pieces, const ScratchAccess& scratch,
                     Bytes spill_end, const Slack* slack, Transfers& transfers) {
  const MaskedStores masker(program, scratch, spill_end, slack);
  if (!masker.possible()) return;
  std::vector<Transfer>& list = transfers.list;
  for (size_t i = 0; i < list.size(); ++i) {
    if (list[i].kind != TransferKind::kFill) continue;
    const Piece& use = pieces[PieceOf(pieces, list[i])];
    if (!use.writes || !use.out.valid() || !WritesLanesOnly(program, values, use)) continue;
    // The register then lacks the other channels, so nothing may go on using it.
    const Link& onward = pieces.links[use.out];
    if (pieces[onward.to].resident() && !onward.via_memory) continue;
    for (size_t j = i + 1; j < list.size() && list[j].step <= onward.step; ++j) {
      // A rematerialisation before the write may read what the fill brings.
      if (list[j].kind == TransferKind::kRemat && list[j].step == list[i].step) break;
      if (list[j].kind == TransferKind::kStore && list[j].link == use.out && masker.TryToMask(use, list[j]))
        list[i].rows = 0;
    }
  }
  std::erase_if(list, [](const Transfer& transfer) { return transfer.rows == 0; });
}

void HoistFills(const Program& program, const Pieces& pieces, Occupancy& occupancy, Transfers& transfers) {
  struct Run {
    int earliest;
    RegisterSet rows;
    std::vector<Transfer*> fills;
  };
  std::vector<Run> runs;
  const auto issue = [&](const Run& run) {
    for (Transfer* fill : run.fills) {
      occupancy.Take({ReadSlot(run.earliest), ReadSlot(fill->step)}, pieces[PieceOf(pieces, *fill)].reg, fill->rows);
      fill->step = run.earliest;
    }
  };
  for (Transfer& fill : transfers.list) {
    if (fill.kind != TransferKind::kFill) continue;
    const int earliest = EarliestStep(program, pieces, occupancy, fill);
    const int reg = pieces[PieceOf(pieces, fill)].reg;
    // Later fills come later in the list, so a run whose first fill is out of reach is complete.
    while (!runs.empty() && runs.front().fills.front()->step < fill.step - kLongestHoist) {
      issue(runs.front());
      runs.erase(runs.begin());
    }
    const auto joins = [&](const Run& run) {
      return earliest <= run.fills.front()->step && (run.rows.Contains(reg - 1) || run.rows.Contains(reg + fill.rows));
    };
    auto run = std::ranges::find_if(runs, joins);
    if (run == runs.end()) run = runs.insert(run, {earliest, {}, {}});
    run->earliest = std::max(run->earliest, earliest);
    run->rows |= RegisterSet::Range(reg, reg + fill.rows);
    run->fills.push_back(&fill);
  }
  for (const Run& run : runs) issue(run);
  transfers.Sort();
}

}  // namespace spillway::spill
