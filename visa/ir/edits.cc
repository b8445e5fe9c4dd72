#include "visa/ir/edits.h"

#include <algorithm>

namespace spillway::visa {

void Edits::Apply(Kernel& kernel) {
  if (!deleted_.empty()) ApplyDeletions(kernel);
  if (!inserted_.empty()) ApplyInsertions(kernel);
  places_.clear();
  inserted_.clear();
  deleted_.clear();
}

void Edits::ApplyDeletions(Kernel& kernel) {
  std::ranges::sort(deleted_);
  deleted_.erase(std::unique(deleted_.begin(), deleted_.end()), deleted_.end());
  const auto moved = [this](InstId id) {
    return InstId(id.index() - static_cast<int>(std::ranges::lower_bound(deleted_, id) - deleted_.begin()));
  };
  for (Place& place : places_) place.before = moved(place.before);
  for (Block& block : kernel.blocks)
    block.instructions = {moved(block.instructions.first), moved(block.instructions.last)};
  const auto at = [&](InstId id) { return kernel.instructions.begin() + id.index(); };
  auto write = at(deleted_.front());
  for (size_t i = 0; i < deleted_.size(); ++i) {
    write = std::copy(at(deleted_[i].next()), i + 1 < deleted_.size() ? at(deleted_[i + 1]) : kernel.instructions.end(),
                      write);
  }
  kernel.instructions.Resize(kernel.instructions.size() - Count(deleted_));
}

void Edits::ApplyInsertions(Kernel& kernel) {
  int unmoved = kernel.instructions.size();
  kernel.instructions.Resize(unmoved + Count(inserted_));
  const auto code = kernel.instructions.begin();
  for (int i = Count(inserted_) - 1; i >= 0; --i) {
    const int before = places_[i].before.index();
    std::copy_backward(code + before, code + unmoved, code + unmoved + i + 1);
    code[before + i] = inserted_[i];
    unmoved = before;
  }
  int done = 0;
  for (const BlockId id : kernel.blocks.ids()) {
    IdRange<InstId>& range = kernel.blocks[id].instructions;
    range.first = InstId(range.first.index() + done);
    while (done < Count(places_) && places_[done].block == id) ++done;
    range.last = InstId(range.last.index() + done);
  }
}

}  // namespace spillway::visa
