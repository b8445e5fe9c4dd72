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

// An instruction that the conflict counter sees.
struct Reader {
  InstructionReads reads;
  // For each source, then the destination: the piece whose register is its first GRF.
  std::array<PieceId, 4> pieces;
  float weight = 0;
};

class GrfReassigner {
 public:
  GrfReassigner(Board& board, const Webs& webs)
      : board_(board),
        webs_(webs),
        pieces_(board.pieces()),
        geometry_(board.input().program.kernel.target->FileOf(visa::File::kGrf).reads) {}

  void Run() {
    if (geometry_.rule == visa::StallRule::kNone) return;
    FindReaders();
    const std::vector<int> nodes = FindCandidates();
    ReassignForBanks(*this, nodes, geometry_);
  }

  int StartOf(int web) const {
    const PieceId first = webs_[web].front();
    return pieces_[first].reg - board_.OffsetIn(board_.NodeOf(webs_[web]), first);
  }

  RegisterSet Lift(int web) {
    const Node node = board_.NodeOf(webs_[web]);
    board_.Lift(node);
    // A function must not come to save another register.
    return board_.Starts(node) & board_.CheapFor(node.pieces.back()).RunStarts(node.rows);
  }

  void Drop(int web, int start) { board_.Place(board_.NodeOf(webs_[web]), start); }

  // A reader's conflicts depend on what the one before it left in the source slots.
  double Stalls(int web, int start) {
    const int shift = start - StartOf(web);
    double stalls = 0;
    visa::ConflictCounter counter(geometry_);
    int next = -1;
    for (const int index : readers_of_[web]) {
      if (index != next) {
        counter = visa::ConflictCounter(geometry_);
        if (index > 0) counter.Next(Current(index - 1, web, shift));
      }
      stalls += static_cast<double>(readers_[index].weight) * counter.Next(Current(index, web, shift));
      next = index + 1;
    }
    return stalls;
  }

 private:
  // With `web` moved by `shift`.
  InstructionReads Current(int index, int web, int shift) const {
    const Reader& reader = readers_[index];
    InstructionReads reads = reader.reads;
    for (int i = 0; i < 4; ++i) {
      const PieceId piece = reader.pieces[i];
      if (piece.valid())
        (i == 3 ? reads.dst_first : reads.first[i]) =
            static_cast<int16_t>(pieces_[piece].reg + (web_of_[piece] == web ? shift : 0));
    }
    return reads;
  }

  void FindReaders() {
    const spill::Program& program = board_.input().program;
    const visa::Kernel& kernel = program.kernel;
    const IdVector<spill::AccessId, visa::Access>& accesses = board_.input().values.table().accesses;
    readers_.reserve(kernel.instructions.size());
    int step = -1;
    for (const spill::AccessId id : accesses.ids()) {
      const visa::Access& access = accesses[id];
      if (!access.direct || access.continues || access.port == visa::Port::kSrc3) continue;
      if (std::exchange(step, access.step) != access.step) {
        readers_.push_back({ShapeOf(program.InstAt(step), kernel), {}, static_cast<float>(program.WeightAt(step))});
      }
      readers_.back().pieces[access.port == visa::Port::kDst ? 3 : static_cast<int>(access.port)] =
          pieces_.piece_of[id];
    }
  }

  // The instruction with every GRF variable at its pre-assigned register, or else in r0.
  static InstructionReads ShapeOf(visa::Instruction inst, const visa::Kernel& kernel) {
    for (visa::Operand& operand : inst.operands) {
      if (!operand.is_variable()) continue;
      operand.offset += std::max(0, kernel.variables[operand.variable()].location);
      operand.kind = visa::OperandKind::kRegister;
    }
    return ReadsOf(inst, kernel.grf_bytes());
  }

  // Whole, in one place, and with no copy that vanishes thanks to that place.
  bool IsMovable(int web) const {
    const Node node = board_.NodeOf(webs_[web]);
    const int start = StartOf(web);
    return std::ranges::all_of(node.pieces, [&](PieceId id) {
      const spill::Piece& piece = pieces_[id];
      const auto saves_copy = [&](const Constraint& rule) {
        return rule.kind == Constraint::Kind::kCopy && pieces_[rule.other].reg == piece.reg;
      };
      const bool was_cut = piece.out.valid() && pieces_.links[piece.out].to >= web_of_.next_id();
      return piece.resident() && !was_cut && piece.reg == start + board_.OffsetIn(node, id) &&
             std::ranges::none_of(board_.ConstraintsOf(id), saves_copy);
    });
  }

  // The webs that take part in a conflict, those with the heaviest first.
  std::vector<int> FindCandidates() {
    web_of_.Assign(webs_.piece_count(), -1);
    for (int web = 0; web < webs_.size(); ++web) {
      for (const PieceId id : webs_[web]) web_of_[id] = web;
    }
    std::vector<float> weights(webs_.size());
    visa::ConflictCounter counter(geometry_);
    for (int index = 0; index < Count(readers_); ++index) {
      if (counter.Next(Current(index, -1, 0)) == 0) continue;
      for (int i = 0; i < 3; ++i) {
        if (readers_[index].pieces[i].valid()) weights[web_of_[readers_[index].pieces[i]]] += readers_[index].weight;
      }
    }
    readers_of_.Build(webs_.size(), [&](auto add) {
      for (int index = 0; index < Count(readers_); ++index) {
        std::array<int, 3> seen = {-1, -1, -1};
        for (int i = 0; i < 3 && !readers_[index].reads.resets; ++i) {
          const PieceId piece = readers_[index].pieces[i];
          if (piece.valid() && weights[web_of_[piece]] > 0 && std::ranges::count(seen, web_of_[piece]) == 0)
            add(seen[i] = web_of_[piece], index);
        }
      }
    });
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
  std::vector<Reader> readers_;
  IdVector<PieceId, int> web_of_;
  Lists<int, int> readers_of_;
};

}  // namespace

void ReassignGrfs(Board& board, const Webs& webs) { GrfReassigner(board, webs).Run(); }

}  // namespace spillway::regalloc
