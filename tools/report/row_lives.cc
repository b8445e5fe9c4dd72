#include "tools/report/row_lives.h"

#include <algorithm>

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

class RowLiveness {
 public:
  RowLiveness(const visa::Kernel& kernel, const visa::FlowGraph& graph, int rows)
      : kernel_(kernel), graph_(graph), rows_(rows), live_in_(kernel.blocks.size(), LiveRows(rows)) {}

  std::vector<std::vector<RowLife>> Find() {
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
    std::vector<std::vector<RowLife>> lives(rows_);
    for (visa::BlockId block = kernel_.blocks.next_id().previous(); block.valid(); block = block.previous())
      AddLives(block, lives);
    for (std::vector<RowLife>& row : lives) std::ranges::reverse(row);
    return lives;
  }

 private:
  LiveRows LiveOut(visa::BlockId block) const {
    LiveRows live(rows_);
    const auto add = [&](visa::BlockId next) {
      if (live_in_.ids().contains(next)) std::ranges::transform(live, live_in_[next], live.begin(), std::bit_or());
    };
    if (const visa::RoutineId callee = graph_[block].callee; callee.valid()) {
      add(graph_.routines()[callee].blocks.first);
      return live;
    }
    std::ranges::for_each(graph_.successors(block), add);
    if (kernel_.instructions[kernel_.blocks[block].instructions.last.previous()].opcode != visa::Opcode::kReturn)
      return live;
    for (const visa::BlockId site : graph_.routines()[graph_[block].routine].call_sites) add(site.next());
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

  void AddLives(visa::BlockId block, std::vector<std::vector<RowLife>>& lives) const {
    const IdRange<visa::InstId> range = kernel_.blocks[block].instructions;
    LiveRows live = LiveOut(block);
    for (int row = 0; row < rows_; ++row) {
      if (live[row] != 0) lives[row].push_back({range.first.index(), range.last.index() - 1});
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
};

}  // namespace

absl::StatusOr<std::vector<std::vector<RowLife>>> FindRowLives(const visa::Listing& listing,
                                                               const visa::ListingFlow& flow) {
  const visa::Kernel& kernel = listing.kernel;
  int scratch_rows = 0;
  for (const visa::Instruction& inst : kernel.instructions) {
    if (!inst.frame_relative)
      scratch_rows = std::max(scratch_rows, inst.scratch_offset / kernel.grf_bytes() + SpillRowsOf(inst));
  }
  const int rows = kernel.grf_count + std::min(scratch_rows, kMostScratchRows);
  if (static_cast<size_t>(rows) * kernel.blocks.size() > kMostBlockRows)
    return BadInput(kernel.path, ": this listing has too many blocks for a page");
  return RowLiveness(kernel, flow.graph, rows).Find();
}

}  // namespace spillway::tools
