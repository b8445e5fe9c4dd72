#include "regalloc/color/reassign.h"

#include <algorithm>
#include <array>

#include "visa/target/stalls.h"

namespace spillway::regalloc {
namespace {

using visa::InstructionReads;

// A web with more readers than this has no register that suits them all, and would take long to try.
constexpr size_t kMostReaders = 48;
// Code that runs this many times less often than the hottest is left out.
constexpr double kColdShare = 8;

// An instruction that the conflict counter sees, with its registers as colouring left them.
struct Reader {
  InstructionReads reads;
  // For each source, then the destination: the web that holds it, or `Webs::size()` for none.
  std::array<int, 4> webs{};
  std::array<int16_t, 3> rows{};  // of each source
  float weight = 0;
};

class WebReassigner {
 public:
  WebReassigner(Board& board, const Webs& webs, visa::ConflictCounter& counter)
      : board_(board),
        webs_(webs),
        pieces_(board.pieces()),
        geometry_(board.input().values.space().reads),
        counter_(counter),
        shifts_(webs.size() + 1) {}

  void Run() {
    counter_.Restart();
    FindReaders();
    const std::vector<int> nodes = FindCandidates();
    ReassignForBanks(*this, nodes, geometry_);
  }

  int StartOf(int web) const { return board_.StartOf(webs_[web]); }

  // Starts that overlap its present rows are left out, so that a web that stays need not be taken up.
  RegisterSet OtherStarts(int web) const { return board_.CheapStarts(webs_[web]); }

  void Move(int web, int start) {
    shifts_[web] = start - StartOf(web);
    board_.Lift(webs_[web]);
    board_.Place(webs_[web], start);
  }

  // A reader's conflicts depend on what the one before it left in the source ticks.
  double Stalls(int web, int start) {
    shifts_[web] = start - StartOf(web);
    double stalls = 0;
    int next = -1;
    for (const int index : readers_of_[web]) {
      if (index != next) {
        counter_.Restart();
        if (index > 0) Conflicts(index - 1);
      }
      stalls += static_cast<double>(readers_[index].weight) * Conflicts(index);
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

  // Under the bundle rule, the instructions must be asked about in their order.
  int Conflicts(int index) {
    const InstructionReads reads = Current(index);
    if (geometry_.rule == visa::StallRule::kBundle || reads.resets) return counter_.Next(reads);
    std::array<visa::RegisterRead, kDst> group;
    size_t count = 0;
    for (int port = 0; port < kDst; ++port) {
      if (reads.first[port] >= 0) group[count++] = {reads.first[port], readers_[index].rows[port]};
    }
    return StallsOf(geometry_, {group.data(), count});
  }

  // Operands in reserved registers have no access. They are few, and are left out.
  void FindReaders() {
    const spill::Program& program = board_.input().program;
    const spill::Values& values = board_.input().values;
    readers_.reserve(values.table().accesses.size() / 2);
    int step = -1;
    int next_port = 0;
    bool is_cold = false;
    double hottest = 0;
    for (const visa::BlockId block : program.graph.ids()) hottest = std::max(hottest, program.loops.WeightOf(block));
    for (const spill::AccessId id : values.table().accesses.ids()) {
      const spill::Access& access = values.access(id);
      if (!access.direct || access.continues || access.idle) continue;
      if (std::exchange(step, access.step) != access.step) {
        is_cold = program.WeightAt(step) * kColdShare < hottest;
        if (is_cold) continue;
        Reader& added = readers_.emplace_back();
        added.reads.resets = program.InstAt(step).bypasses_read_ports;
        added.webs.fill(webs_.size());
        added.weight = static_cast<float>(program.WeightAt(step));
        next_port = 0;
      }
      if (is_cold) continue;
      const host::Operand& operand = program.code[access.operand];
      const int port = access.writes() ? kDst : operand.read_port != host::kNone ? operand.read_port : next_port++;
      if (access.writes() || port < kDst) NoteOperand(operand, pieces_.piece_of[id], port);
    }
  }

  void NoteOperand(const host::Operand& operand, PieceId piece, int port) {
    const spill::RowSpace& space = board_.input().values.space();
    const int units = UnitsOf(board_.input().program.code, space, operand);
    Reader& reader = readers_.back();
    reader.webs[port] = webs_.WebOf(piece);
    (port == kDst ? reader.reads.dst_first : reader.reads.first[port]) = pieces_[piece].reg;
    (port == kDst ? reader.reads.dst_wide : reader.reads.wide[port]) = units > space.row_units();
    if (port == 1) reader.reads.src1_is_float = operand.is_float;
    if (port != kDst && geometry_.rule != visa::StallRule::kBundle)
      reader.rows[port] = static_cast<int16_t>(CeilDiv(units, space.row_units()));
  }

  // Whole, in one place, and with no copy that vanishes thanks to that place.
  bool IsMovable(int web) const {
    const Node& node = webs_[web];
    const auto saves_copy = [&](PieceId id) {
      return std::ranges::any_of(board_.ConstraintsOf(id), [&](const Constraint& rule) {
        return rule.kind == Constraint::Kind::kCopy && rule.WishedFor(pieces_) == pieces_[id].reg;
      });
    };
    return webs_.IsInOnePlace(board_, web) &&
           !(node.Has(Constraint::Kind::kCopy) && std::ranges::any_of(node.pieces, saves_copy));
  }

  // For each web, how often the instructions run that read it and have a conflict.
  std::vector<float> WeighConflicts() {
    std::vector<float> weights(webs_.size() + 1);
    for (int index = 0; index < Count(readers_); ++index) {
      const Reader& reader = readers_[index];
      if (Conflicts(index) == 0) continue;
      for (int i = 0; i < kDst; ++i) weights[reader.webs[i]] += reader.weight;
    }
    weights.back() = 0;
    for (int web = 0; web < webs_.size(); ++web) weights[web] = webs_.IsLocal(web) ? 0 : weights[web];
    return weights;
  }

  // The webs that take part in a conflict, those with the heaviest first.
  std::vector<int> FindCandidates() {
    const std::vector<float> weights = WeighConflicts();
    if (std::ranges::max(weights) == 0) return {};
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
    for (int web = 0; web < webs_.size(); ++web) {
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
  visa::ConflictCounter& counter_;
  std::vector<Reader> readers_;
  std::vector<int> shifts_;  // how far each web has moved
  Lists<int, int> readers_of_;
};

}  // namespace

void ReassignGlobalWebs(Board& board, const Webs& webs, visa::ConflictCounter& counter) {
  WebReassigner(board, webs, counter).Run();
}

}  // namespace spillway::regalloc
