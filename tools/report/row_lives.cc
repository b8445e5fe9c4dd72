#include "tools/report/row_lives.h"

#include <algorithm>
#include <numeric>

#include "visa/ir/footprint.h"
#include "visa/support/status.h"
#include "visa/support/units.h"

namespace spillway::tools {
namespace {

// Small values share a GRF, so each row has a bit for each of its dwords.
using Dwords = uint16_t;
using LiveRows = std::vector<Dwords>;

constexpr int kMostScratchRows = 8192;
constexpr size_t kMostBlockRows = size_t{1} << 27;

// Of lives in layout order. It is the end if none covers the instruction.
std::vector<RowLife>::iterator LifeAt(std::vector<RowLife>& lives, int at) {
  const auto life = std::ranges::lower_bound(lives, at, {}, &RowLife::last);
  return life != lives.end() && life->first <= at ? life : lives.end();
}

class RowLiveness {
 public:
  RowLiveness(const visa::Kernel& kernel, const visa::FlowGraph& graph, int rows)
      : kernel_(kernel), graph_(graph), rows_(rows), live_in_(kernel.blocks.size(), LiveRows(rows)) {
    for (const visa::BlockId block : kernel.blocks.ids()) next_.Add(NextBlocks(block));
  }

  RowLives Find() {
    for (bool changed = true; std::exchange(changed, false);) {
      for (visa::BlockId block = kernel_.blocks.next_id().previous(); block.valid(); block = block.previous()) {
        LiveRows live = LiveOut(block);
        WalkBack(block, [&](int, int row, Dwords dwords, bool writes) {
          live[row] = writes ? live[row] & ~dwords : live[row] | dwords;
        });
        changed |= live != live_in_[block];
        live_in_[block] = std::move(live);
      }
    }
    RowLives lives(rows_);
    for (visa::BlockId block = kernel_.blocks.next_id().previous(); block.valid(); block = block.previous())
      AddLives(block, lives);
    for (std::vector<RowLife>& row : lives) {
      std::ranges::reverse(row);
      PassOnWriters(row);
    }
    return lives;
  }

 private:
  // A call goes on in its subroutine, and a return after each call.
  std::vector<visa::BlockId> NextBlocks(visa::BlockId block) const {
    if (const visa::RoutineId callee = graph_[block].callee; callee.valid())
      return {graph_.routines()[callee].blocks.first};
    std::vector<visa::BlockId> next(graph_.successors(block).begin(), graph_.successors(block).end());
    if (kernel_.instructions[kernel_.blocks[block].instructions.last.previous()].opcode == visa::Opcode::kReturn) {
      for (const visa::BlockId site : graph_.routines()[graph_[block].routine].call_sites) next.push_back(site.next());
    }
    std::erase_if(next, [&](visa::BlockId id) { return !kernel_.blocks.ids().contains(id); });
    return next;
  }

  // A life that a block takes over gets the writer of one that leads into it.
  void PassOnWriters(std::vector<RowLife>& lives) const {
    std::vector<const RowLife*> known;
    for (const RowLife& life : lives) {
      if (life.writer.valid()) known.push_back(&life);
    }
    for (size_t i = 0; i < known.size(); ++i) {
      if (!known[i]->leaves.valid()) continue;
      for (const visa::BlockId next : next_[known[i]->leaves]) {
        const auto life = LifeAt(lives, kernel_.blocks[next].instructions.first.index());
        if (life == lives.end() || life->writer.valid()) continue;
        life->writer = known[i]->writer;
        known.push_back(&*life);
      }
    }
  }

  LiveRows LiveOut(visa::BlockId block) const {
    LiveRows live(rows_);
    for (const visa::BlockId next : next_[block])
      std::ranges::transform(live, live_in_[next], live.begin(), std::bit_or());
    return live;
  }

  // Calls `visit(instruction, row, dwords, writes)`, for each instruction first with its writes.
  template <typename Visit>
  void WalkBack(visa::BlockId block, Visit visit) const {
    const IdRange<visa::InstId> range = kernel_.blocks[block].instructions;
    const int row_bytes = kernel_.grf_bytes();
    for (int at = range.last.index() - 1; at >= range.first.index(); --at) {
      const visa::Instruction& inst = kernel_.instructions[visa::InstId(at)];
      const auto touch = [&](int begin, int end, int end_row, bool writes) {
        for (int row = begin / row_bytes; row < std::min(CeilDiv(end, row_bytes), end_row); ++row) {
          const int start = row * row_bytes;
          const uint64_t dwords =
              BitRange(std::max(0, begin - start) / 4, CeilDiv(std::min(row_bytes, end - start), 4));
          visit(at, row, static_cast<Dwords>(dwords), writes);
        }
      };
      const int slot = kernel_.grf_count * row_bytes + inst.scratch_offset;
      if (!inst.frame_relative) touch(slot, slot + SpillRowsOf(inst) * row_bytes, rows_, inst.dst_rows == 0);
      for (const visa::Port port : {visa::Port::kDst, visa::Port::kSrc0, visa::Port::kSrc1, visa::Port::kSrc2}) {
        const bool writes = port == visa::Port::kDst;
        if (!inst[port].is_direct(visa::File::kGrf)) continue;
        const visa::Footprint footprint = FootprintOf(inst, port, row_bytes);
        // The address of a block is all that its first payload has for certain.
        const bool address =
            IsSend(inst.opcode) && port == visa::Port::kSrc0 && (inst.exec_size == 1 || inst.inserted());
        touch(footprint.begin, address ? footprint.begin + 4 : footprint.end, kernel_.grf_count, writes);
      }
    }
  }

  void AddLives(visa::BlockId block, RowLives& lives) const {
    const IdRange<visa::InstId> range = kernel_.blocks[block].instructions;
    LiveRows live = LiveOut(block);
    for (int row = 0; row < rows_; ++row) {
      if (live[row] != 0)
        lives[row].push_back({.first = range.first.index(), .last = range.last.index() - 1, .leaves = block});
    }
    WalkBack(block, [&](int at, int row, Dwords dwords, bool writes) {
      if (!writes && live[row] == 0) lives[row].push_back({range.first.index(), at});
      const bool was_live = live[row] != 0;
      live[row] = writes ? live[row] & ~dwords : live[row] | dwords;
      if (!writes || !was_live) return;
      lives[row].back().writer = visa::InstId(at);
      if (live[row] == 0) lives[row].back().first = at + 1;
    });
  }

  const visa::Kernel& kernel_;
  const visa::FlowGraph& graph_;
  int rows_;
  IdVector<visa::BlockId, LiveRows> live_in_;
  IdVector<visa::BlockId, std::vector<visa::BlockId>> next_;
};

// From a spill or a fill until its GRF changes or dies, the row of scratch holds nothing more.
void MarkCopy(int first, std::vector<RowLife>& grf, std::vector<RowLife>& slot) {
  const auto held = LifeAt(grf, first);
  const auto stored = LifeAt(slot, first);
  if (held == grf.end() || stored == slot.end() || stored->is_copy) return;
  const RowLife whole = *stored;
  const int last = std::min(held->last, whole.last);
  *stored = {first, last, whole.writer, /*is_copy=*/true};
  auto copy = stored;
  if (whole.first < first) copy = slot.insert(copy, {whole.first, first - 1, whole.writer}) + 1;
  if (last < whole.last) slot.insert(copy + 1, {last + 1, whole.last, whole.writer});
}

void MarkCopies(const visa::Kernel& kernel, RowLives& lives) {
  for (const visa::InstId id : kernel.instructions.ids()) {
    const visa::Instruction& inst = kernel.instructions[id];
    const visa::Operand& data = inst.dst_rows != 0 ? inst.dst() : inst.src(1);
    for (int row = 0; row < SpillRowsOf(inst) && !inst.frame_relative && data.is_direct(visa::File::kGrf); ++row) {
      const int grf = data.offset / kernel.grf_bytes() + row;
      const int slot = kernel.grf_count + inst.scratch_offset / kernel.grf_bytes() + row;
      if (grf < kernel.grf_count && slot < Count(lives)) MarkCopy(id.index() + 1, lives[grf], lives[slot]);
    }
  }
}

}  // namespace

RowPressure PressureOf(const RowLives& lives, const visa::Kernel& kernel) {
  RowPressure pressure{std::vector<int>(kernel.instructions.size() + 1),
                       std::vector<int>(kernel.instructions.size() + 1)};
  for (int row = 0; row < Count(lives); ++row) {
    for (const RowLife& life : lives[row]) {
      if (life.is_copy || life.first > life.last) continue;
      const int in_scratch = row >= kernel.grf_count ? 1 : 0;
      ++pressure.all[life.first];
      --pressure.all[life.last + 1];
      pressure.in_scratch[life.first] += in_scratch;
      pressure.in_scratch[life.last + 1] -= in_scratch;
    }
  }
  for (std::vector<int>* steps : {&pressure.all, &pressure.in_scratch}) {
    std::partial_sum(steps->begin(), steps->end(), steps->begin());
    steps->pop_back();
  }
  return pressure;
}

absl::StatusOr<RowLives> FindRowLives(const visa::Listing& listing, const visa::ListingFlow& flow) {
  const visa::Kernel& kernel = listing.kernel;
  int scratch_rows = 0;
  for (const visa::Instruction& inst : kernel.instructions) {
    if (!inst.frame_relative)
      scratch_rows = std::max(scratch_rows, inst.scratch_offset / kernel.grf_bytes() + SpillRowsOf(inst));
  }
  const int rows = kernel.grf_count + std::min(scratch_rows, kMostScratchRows);
  if (static_cast<size_t>(rows) * kernel.blocks.size() > kMostBlockRows)
    return BadInput(kernel.path, ": this listing has too many blocks for a page");
  RowLives lives = RowLiveness(kernel, flow.graph, rows).Find();
  MarkCopies(kernel, lives);
  return lives;
}

}  // namespace spillway::tools
