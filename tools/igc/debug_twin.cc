#include "tools/igc/debug_twin.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace spillway::tools {
namespace {

// The first instruction that each vISA instruction became.
std::vector<const visa::Instruction*> StatementsOf(const visa::Kernel& kernel) {
  std::vector<const visa::Instruction*> statements;
  for (const visa::Instruction& inst : kernel.instructions) {
    if (inst.source_id >= 0 && (statements.empty() || statements.back()->source_id < inst.source_id))
      statements.push_back(&inst);
  }
  return statements;
}

class Aligner {
 public:
  Aligner(const visa::Kernel& plain, const visa::Kernel& debug)
      : plain_(StatementsOf(plain)), debug_(StatementsOf(debug)) {}

  // Pairs of source ids, in order.
  std::vector<std::pair<int, int>> Pairs() const {
    std::vector<std::pair<int, int>> pairs;
    for (int p = 0, d = 0; p < Count(plain_) && d < Count(debug_); ++p, ++d) {
      if (!Alike(p, d, 1)) std::tie(p, d) = NextAgreement(p, d);
      pairs.emplace_back(plain_[p]->source_id, debug_[d]->source_id);
    }
    return pairs;
  }

 private:
  bool Alike(int p, int d, int length) const {
    if (p + length > Count(plain_) || d + length > Count(debug_)) return false;
    const auto shape = [](const visa::Instruction* inst) {
      return std::tuple(inst->opcode, inst->exec_size, static_cast<int>(inst->dst().type));
    };
    return std::ranges::equal(std::span(plain_).subspan(p, length), std::span(debug_).subspan(d, length), {}, shape,
                              shape);
  }

  // The nearest place where a few instructions agree again. If there is none, these two count as a pair.
  std::pair<int, int> NextAgreement(int p, int d) const {
    constexpr int kAgreeing = 4;
    constexpr int kFurthest = 128;
    for (int distance = 1; distance <= kFurthest; ++distance) {
      for (int skipped = 0; skipped <= distance; ++skipped) {
        if (Alike(p + skipped, d + distance - skipped, kAgreeing)) return {p + skipped, d + distance - skipped};
      }
    }
    return {p, d};
  }

  std::vector<const visa::Instruction*> plain_;
  std::vector<const visa::Instruction*> debug_;
};

}  // namespace

void BorrowDebugInformation(const Subject& twin, Subject& subject) {
  const std::vector<std::pair<int, int>> pairs = Aligner(subject.kernel, twin.kernel).Pairs();
  if (pairs.empty() || twin.kernel.source_lines.empty()) return;
  visa::Kernel& kernel = subject.kernel;
  kernel.source_lines.assign(pairs.back().first + 1, {});
  subject.sources.assign(pairs.back().first + 1, {});
  visa::TextId file;
  for (const auto& [own, other] : pairs) {
    if (other >= Count(twin.kernel.source_lines)) continue;
    const visa::SourceLine source = twin.kernel.source_lines[other];
    if (kernel.text[file] != twin.kernel.text[source.file]) file = kernel.text.Add(twin.kernel.text[source.file]);
    kernel.source_lines[own] = {file, source.line};
    if (other < Count(twin.sources)) subject.sources[own] = twin.sources[other];
  }
}

}  // namespace spillway::tools
