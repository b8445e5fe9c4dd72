#include "regalloc/color/scoreboard.h"

#include "visa/target/scheduler.h"

namespace spillway::regalloc {

using spill::AccessId;
using spill::TransferKind;

template <typename Set>
Scoreboard<Set>::Scoreboard(const spill::Program& program, const spill::Values& values, const spill::Pieces& pieces,
                            const spill::Timetable& timetable, std::span<const spill::Transfer> transfers)
    : program_(program),
      values_(values),
      pieces_(pieces),
      timetable_(timetable),
      later_(transfers),
      threads_(spill::ThreadsOf(program.code)),
      fill_latency_(visa::FeltLatency(values.space().bank.load_latency, threads_)),
      stored_(transfers.empty() ? 0 : values.cells().size()) {}

template <typename Set>
template <typename Visit>
void Scoreboard<Set>::ForEachPlaced(IdRange<AccessId> accesses, Visit visit) const {
  for (const AccessId id : accesses) {
    const spill::Access& access = values_.access(id);
    if (!access.needs_register()) continue;
    const spill::Piece& piece = pieces_[pieces_.piece_of[id]];
    // The variables of a packed row do not wait for each other.
    if (piece.reg >= 0) visit(piece.reg, access.rows, piece.cell != access.cell && !values_.SharesLanes(access.cell));
  }
}

template <typename Set>
void Scoreboard<Set>::Write(int first, int rows, int ready, int free) {
  std::fill_n(&ready_[first], rows, ready);
  HoldUntil(first, rows, free);
}

template <typename Set>
void Scoreboard<Set>::StartBlock(visa::BlockId block) {
  block_ = block;
  free_times_.Clear();
  free_.assign(values_.space().rows, 0);
  ready_.assign(values_.space().rows, 0);
  const int head = program_.steps.HeadOf(block);
  const IdVector<AccessId, spill::Access>& accesses = values_.table().accesses;
  const auto is_earlier = [head](const spill::Access& access) { return access.operand.valid() && access.step < head; };
  writes_.last =
      AccessId(static_cast<int>(std::partition_point(accesses.begin(), accesses.end(), is_earlier) - accesses.begin()));
  while (!later_.empty() && later_.front().step < head) later_ = later_.subspan(1);
}

template <typename Set>
int Scoreboard<Set>::Begin(int step) {
  step_ = step;
  now_ = timetable_.StartOf(program_, step);
  const IdVector<AccessId, spill::Access>& accesses = values_.table().accesses;
  const auto is_here = [&](AccessId id) {
    return id < accesses.next_id() && accesses[id].step == step && accesses[id].operand.valid();
  };
  reads_ = {writes_.last, writes_.last};
  while (is_here(reads_.last) && accesses[reads_.last].effect == spill::Effect::kRead) reads_.last = reads_.last.next();
  writes_ = {reads_.last, reads_.last};
  while (is_here(writes_.last)) writes_.last = writes_.last.next();
  size_t count = 0;
  for (; count < later_.size() && later_[count].step == step; ++count) {
    if (later_[count].kind == TransferKind::kStore) Store(later_[count]);
  }
  transfers_ = later_.first(count);
  later_ = later_.subspan(count);
  ForEachPlaced(reads_, [this](int reg, int rows, bool is_packed) {
    if (!is_packed) now_ = std::max(now_, Latest(ready_, reg, rows));
  });
  const bool fills = std::ranges::count(transfers_, TransferKind::kFill, &spill::Transfer::kind) != 0;
  return now_ - (fills ? fill_latency_ : 0);
}

template <typename Set>
void Scoreboard<Set>::Store(const spill::Transfer& store) {
  const spill::Piece& piece = pieces_[PieceOf(pieces_, store)];
  const int start = Latest(ready_, piece.reg, store.rows);
  stored_[piece.cell] = {block_, start + fill_latency_};
  HoldUntil(piece.reg, store.rows, start + spill::kTransferIssue);
}

template <typename Set>
void Scoreboard<Set>::Reload(const spill::Transfer& transfer, int wanted) {
  const spill::Piece& piece = pieces_[PieceOf(pieces_, transfer)];
  const bool fills = transfer.kind == TransferKind::kFill;
  const int latency = fills ? fill_latency_ : spill::kTransferIssue;
  int start = std::max(wanted - latency, FreeAt(piece.reg, transfer.rows));
  if (fills && stored_[piece.cell].first == block_) start = std::max(start, stored_[piece.cell].second);
  Write(piece.reg, transfer.rows, start + latency, start + latency);
  if (piece.is_use) now_ = std::max(now_, start + latency);
}

template <typename Set>
int Scoreboard<Set>::Fetch() {
  const int wanted = now_;
  for (const spill::Transfer& transfer : transfers_) {
    if (transfer.kind != TransferKind::kStore) Reload(transfer, wanted);
  }
  // A result may take the register of a source.
  ForEachPlaced(reads_, [this](int reg, int rows, bool) { HoldUntil(reg, rows, now_); });
  return now_;
}

template <typename Set>
void Scoreboard<Set>::Issue() {
  if (program_.steps.InstAt(step_).valid() && reads_.first != writes_.last) {
    const host::Instruction& inst = program_.InstAt(step_);
    ForEachPlaced(writes_, [this](int reg, int rows, bool is_packed) {
      if (!is_packed) now_ = std::max(now_, FreeAt(reg, rows));
    });
    const int issued = now_ + inst.issue;
    const int done = std::max(issued, now_ + visa::FeltLatency(inst.latency, threads_));
    ForEachPlaced(reads_, [&](int reg, int rows, bool) { HoldUntil(reg, rows, issued); });
    ForEachPlaced(writes_,
                  [&](int reg, int rows, bool) { Write(reg, rows, done, spill::Loads(inst) ? done : issued); });
  }
}

template <typename Set>
int Scoreboard<Set>::NextBusyStep() const {
  const IdVector<AccessId, spill::Access>& accesses = values_.table().accesses;
  const bool has_operand = writes_.last < accesses.next_id() && accesses[writes_.last].operand.valid();
  const int step = has_operand ? accesses[writes_.last].step : program_.steps.count();
  return later_.empty() ? step : std::min(step, later_.front().step);
}

template class Scoreboard<SmallRegisterSet>;
template class Scoreboard<RegisterSet>;

}  // namespace spillway::regalloc
