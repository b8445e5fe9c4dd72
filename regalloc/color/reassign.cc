#include "regalloc/color/reassign.h"

#include <algorithm>
#include <array>

#include "visa/analysis/bank_conflicts.h"
#include "visa/target/stalls.h"

namespace spillway::regalloc {
namespace {

using visa::InstructionReads;

// A web with more readers than this has no register that suits them all, and would take long to try.
constexpr size_t kMostReaders = 48;

// An instruction that the conflict counter sees, with its registers as colouring left them.
struct Reader {
  InstructionReads reads;
  // For each source, then the destination: the web that holds it, or `Webs::size()` for none.
  std::array<int, 4> webs{};
  float weight = 0;
};

class GrfReassigner {
 public:
  GrfReassigner(Board& board, const Webs& webs)
      : board_(board),
        webs_(webs),
        pieces_(board.pieces()),
        geometry_(board.input().program.kernel.target->FileOf(visa::File::kGrf).reads),
        counter_(geometry_, board.input().values.space().rows),
        shifts_(webs.size() + 1) {}

  void Run() {
    if (geometry_.rule == visa::StallRule::kNone) return;
    FindReaders();
    const std::vector<int> nodes = FindCandidates();
    ReassignForBanks(*this, nodes, geometry_);
  }

  int StartOf(int web) const { return board_.StartOf(webs_[web]); }

  RegisterSet Lift(int web) {
    const Node& node = webs_[web];
    board_.Lift(node);
    // A function must not come to save another register.
    return board_.Starts(node) & board_.CheapFor(node.pieces.back()).RunStarts(node.rows);
  }

  void Drop(int web, int start) {
    shifts_[web] = start - StartOf(web);
    board_.Place(webs_[web], start);
  }

  // A reader's conflicts depend on what the one before it left in the source slots.
  double Stalls(int web, int start) {
    shifts_[web] = start - StartOf(web);
    double stalls = 0;
    int next = -1;
    for (const int index : readers_of_[web]) {
      if (index != next) {
        counter_.Restart();
        if (index > 0) counter_.Next(Current(index - 1));
      }
      stalls += static_cast<double>(readers_[index].weight) * counter_.Next(Current(index));
      next = index + 1;
    }
    shifts_[web] = 0;
    return stalls;
  }

 private:
  static constexpr int kDst = 3;

  InstructionReads Current(int index) const {
    const Reader& reader = readers_[index];
    InstructionReads reads = reader.reads;
    for (int i = 0; i < kDst; ++i) reads.first[i] += shifts_[reader.webs[i]];
    reads.dst_first += shifts_[reader.webs[kDst]];
    return reads;
  }

  // Operands in withheld registers have no access. They are few, and are left out.
  void FindReaders() {
    const spill::Program& program = board_.input().program;
    const IdVector<spill::AccessId, visa::Access>& accesses = board_.input().values.table().accesses;
    readers_.reserve(program.kernel.instructions.size());
    int step = -1;
    for (const spill::AccessId id : accesses.ids()) {
      const visa::Access& access = accesses[id];
      if (!access.direct || access.continues || access.port == visa::Port::kSrc3) continue;
      if (std::exchange(step, access.step) != access.step) {
        Reader& added = readers_.emplace_back();
        added.reads = ReadsWithoutRegisters(program.InstAt(step));
        added.webs.fill(webs_.size());
        added.weight = static_cast<float>(program.WeightAt(step));
      }
      Reader& reader = readers_.back();
      const int slot = std::min(kDst, static_cast<int>(access.port));
      reader.webs[slot] = webs_.WebOf(pieces_.piece_of[id]);
      (slot == kDst ? reader.reads.dst_first : reader.reads.first[slot]) = pieces_[pieces_.piece_of[id]].reg;
      (slot == kDst ? reader.reads.dst_wide : reader.reads.wide[slot]) = access.wide;
    }
  }

  // Whole, in one place, and with no copy that vanishes thanks to that place.
  bool IsMovable(int web) const {
    const Node& node = webs_[web];
    const int start = StartOf(web);
    return std::ranges::all_of(node.pieces, [&](PieceId id) {
      const spill::Piece& piece = pieces_[id];
      const auto saves_copy = [&](const Constraint& rule) {
        return rule.kind == Constraint::Kind::kCopy && pieces_[rule.other].reg == piece.reg;
      };
      const bool was_cut = piece.out.valid() && pieces_.links[piece.out].to.index() >= webs_.piece_count();
      return piece.resident() && !was_cut && piece.reg == start + board_.OffsetIn(node, id) &&
             !(node.Has(Constraint::Kind::kCopy) && std::ranges::any_of(board_.ConstraintsOf(id), saves_copy));
    });
  }

  // For each web, how often the instructions run that read it and have a conflict.
  std::vector<float> WeighConflicts() {
    std::vector<float> weights(webs_.size() + 1);
    for (const Reader& reader : readers_) {
      if (counter_.Next(reader.reads) == 0) continue;
      for (int i = 0; i < kDst; ++i) weights[reader.webs[i]] += reader.weight;
    }
    weights.back() = 0;
    return weights;
  }

  // The webs that take part in a conflict, those with the heaviest first.
  std::vector<int> FindCandidates() {
    const std::vector<float> weights = WeighConflicts();
    std::vector<std::pair<int, int>> reads;
    for (int index = 0; index < Count(readers_); ++index) {
      const auto [a, b, c, dst] = readers_[index].webs;
      if (readers_[index].reads.resets) continue;
      if (weights[a] > 0) reads.emplace_back(a, index);
      if (weights[b] > 0 && b != a) reads.emplace_back(b, index);
      if (weights[c] > 0 && c != a && c != b) reads.emplace_back(c, index);
    }
    readers_of_.Build(webs_.size(), reads);
    std::vector<int> nodes;
    for (int rank = 0; rank < webs_.size(); ++rank) {
      const int web = webs_.AtRank(rank);
      if (weights[web] > 0 && readers_of_[web].size() <= kMostReaders && IsMovable(web)) nodes.push_back(web);
    }
    // Of equals, the one with fewer readers disturbs less.
    std::ranges::stable_sort(nodes, std::greater(),
                             [&](int web) { return weights[web] / static_cast<float>(readers_of_[web].size()); });
    return nodes;
  }

  Board& board_;
  const Webs& webs_;
  const spill::Pieces& pieces_;
  const visa::ReadGeometry& geometry_;
  visa::ConflictCounter counter_;
  std::vector<Reader> readers_;
  std::vector<int> shifts_;  // how far each web has moved
  Lists<int, int> readers_of_;
};

}  // namespace

void ReassignGrfs(Board& board, const Webs& webs) { GrfReassigner(board, webs).Run(); }

}  // namespace spillway::regalloc
