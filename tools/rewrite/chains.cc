#include "tools/rewrite/chains.h"

#include <algorithm>
#include <span>

#include "tools/rewrite/lives.h"
#include "tools/rewrite/stretches.h"
#include "visa/support/strings.h"

namespace spillway::rewrite {
namespace {

// A value that a statement of the same block named so recently is at hand.
constexpr int kNear = 48;
// The statements that may be repeated for one operand: in a loop that the value was made outside of, and elsewhere.
constexpr int kLongestInLoop = 3;
constexpr int kLongest = 8;
// What a chain keeps alive has to be smaller than its result by so much.
constexpr double kMostKept = 0.6;
// Code is crowded if it wants this share of the file.
constexpr double kCrowded = 0.9;

// Whether each channel reads only what it has written itself.
bool StaysInChannels(const host::Operand& write, const host::Operand& read) {
  if (write.channels == host::Channels::kAll) return true;
  const auto origin = [](const host::Operand& each) { return each.offset / each.pitch - each.first_channel; };
  return write.pitch != 0 && read.pitch == write.pitch && origin(read) == origin(write) &&
         (read.period == 0 || read.size <= read.period);
}

// A way to get a value: the variables to compute again, sources first.
struct Chain {
  std::vector<VariableId> links;
  double kept_bytes = 0;  // of what lives longer for it
};

struct Facts {
  std::vector<StatementId> changes;  // its writes, and the marks of its life
  StatementId definition;            // its only write, if that can be repeated
  Stretch life;
  StatementId named_at;
  VariableId repeat;  // its latest, in the new program
  StatementId repeat_named_at;
};

class Repeater {
 public:
  Repeater(const Program& program, int grf_count)
      : program_(program), lives_(FindLives(program)), stretches_(program), out_(program) {
    FindFacts();
    FindCrowded(static_cast<int>(kCrowded * grf_count * program.grf_bytes()));
  }

  std::optional<Program> Run() {
    out_.statements.Clear();
    for (const BlockId block : program_.blocks.ids()) {
      const StatementId first = out_.statements.next_id();
      for (const StatementId id : program_.blocks[block].statements) AddStatement(id);
      out_.blocks[block].statements = {first, out_.statements.next_id()};
    }
    if (out_.variables.size() == program_.variables.size()) return std::nullopt;
    DropUnread();
    return std::move(out_);
  }

 private:
  void FindFacts() {
    facts_.Assign(program_.variables.size());
    for (const StatementId id : program_.statements.ids()) {
      const Statement& statement = program_.statements[id];
      for (const Reference& reference : statement.references) {
        if (reference.reads() && !statement.marks_life) continue;
        facts_[reference.variable].changes.push_back(id);
        if (IsRepeatable(statement) && lives_[reference.variable].writes == 1 && IsWhole(reference))
          facts_[reference.variable].definition = id;
      }
    }
  }

  bool IsRepeatable(const Statement& statement) const {
    const auto is_opaque = [this](const Reference& each) { return out_.variables[each.variable].opaque; };
    return statement.instruction.repeatable && std::ranges::none_of(statement.references, is_opaque) &&
           std::ranges::count(statement.references, false, &Reference::reads) == 1;
  }

  // IGC takes a variable that is only partly written to live from the entry.
  bool IsWhole(const Reference& write) const {
    return write.operand.pattern == 0 && write.operand.size == program_.variables[write.variable].size_bytes;
  }

  void FindCrowded(int room_bytes) {
    std::vector<int> steps(program_.statements.size() + 1);
    for (const VariableId id : program_.variables.ids()) {
      if (!lives_[id].first.valid()) continue;
      const Stretch life = facts_[id].life = stretches_.Widened({lives_[id].first, lives_[id].last.next()});
      steps[life.first.index()] += program_.variables[id].size_bytes;
      steps[life.last.index()] -= program_.variables[id].size_bytes;
    }
    int bytes = 0;
    for (const StatementId id : program_.statements.ids()) {
      bytes += steps[id.index()];
      if (bytes > room_bytes) crowded_.push_back(id);
    }
  }

  static bool HasAny(const std::vector<StatementId>& sorted, Stretch stretch) {
    const auto first = std::ranges::lower_bound(sorted, stretch.first);
    return first != sorted.end() && *first < stretch.last;
  }

  bool IsNear(StatementId earlier) const {
    return earlier.valid() && stretches_.BlockOf(earlier) == stretches_.BlockOf(at_) &&
           at_.index() - earlier.index() <= kNear;
  }

  const Statement& DefinitionOf(VariableId id) const { return program_.statements[facts_[id].definition]; }
  std::span<const Reference> SourcesOf(VariableId id) const {
    return std::span(DefinitionOf(id).references).first(DefinitionOf(id).references.size() - 1);
  }

  bool MayReadRepeat(const Reference& read) const {
    return facts_[read.variable].definition.valid() &&
           StaysInChannels(DefinitionOf(read.variable).references.back().operand, read.operand);
  }
  bool HasRepeat(const Reference& read) const {
    return MayReadRepeat(read) && IsNear(facts_[read.variable].repeat_named_at);
  }

  // Whether the definition, run here, gives each active channel the value that it has.
  bool MayRepeat(const Reference& read) const {
    if (!MayReadRepeat(read)) return false;
    const std::optional<Stretch> between = stretches_.Between(facts_[read.variable].definition, at_);
    return between && std::ranges::none_of(SourcesOf(read.variable), [&](const Reference& source) {
             return HasAny(facts_[source.variable].changes, *between);
           });
  }

  std::optional<Chain> Repeating(const Reference& read, int longest) const {
    if (longest <= 0 || !MayRepeat(read)) return std::nullopt;
    Chain chain;
    for (const Reference& source : SourcesOf(read.variable)) {
      const Chain part = BestFor(source, longest - 1 - Count(chain.links));
      chain.links.insert(chain.links.end(), part.links.begin(), part.links.end());
      chain.kept_bytes += part.kept_bytes;
    }
    chain.links.push_back(read.variable);
    return chain;
  }

  // The readers of a source share what it costs to keep.
  Chain BestFor(const Reference& source, int longest) const {
    const Facts& facts = facts_[source.variable];
    if (HasRepeat(source) || IsNear(facts.named_at)) return {};
    const int bytes = program_.variables[source.variable].size_bytes;
    const bool is_kept_anyway = facts.life.contains(at_) && !facts.definition.valid();
    if (is_kept_anyway || bytes < program_.grf_bytes()) return {};
    const Chain keeping{.kept_bytes = static_cast<double>(bytes) / lives_[source.variable].reads};
    const std::optional<Chain> repeating = Repeating(source, longest);
    return repeating && repeating->kept_bytes < keeping.kept_bytes ? *repeating : keeping;
  }

  void RepeatIfWorthIt(const Reference& read) {
    const Facts& facts = facts_[read.variable];
    const int bytes = program_.variables[read.variable].size_bytes;
    if (!facts.definition.valid() || bytes < program_.grf_bytes() || HasRepeat(read) || IsNear(facts.named_at)) return;
    if (!facts.named_at.valid() || !HasAny(crowded_, stretches_.Widened({facts.named_at, at_.next()}))) return;
    const std::optional<Chain> chain =
        Repeating(read, stretches_.EntersLoop(facts.definition, at_) ? kLongestInLoop : kLongest);
    if (!chain || chain->kept_bytes > kMostKept * bytes) return;
    for (const VariableId link : chain->links) AddRepeat(link);
  }

  void AddRepeat(VariableId id) {
    const Variable variable{.size_bytes = program_.variables[id].size_bytes,
                            .alignment_bytes = program_.variables[id].alignment_bytes,
                            .is_repeat = true};
    Statement repeat = DefinitionOf(id);
    ReadRepeats(repeat);
    repeat.references.back().variable = facts_[id].repeat = out_.variables.Add(variable);
    facts_[id].repeat_named_at = at_;
    out_.statements.Add(std::move(repeat));
  }

  void ReadRepeats(Statement& statement) {
    for (Reference& reference : statement.references) {
      Facts& facts = facts_[reference.variable];
      if (reference.reads() && HasRepeat(reference)) {
        reference.variable = facts.repeat;
        facts.repeat_named_at = at_;
      } else if (reference.reads() || !facts.named_at.valid()) {
        facts.named_at = at_;
      }
    }
  }

  void AddStatement(StatementId id) {
    at_ = id;
    Statement statement = program_.statements[id];
    if (!statement.marks_life) {
      for (const Reference& reference : statement.references) {
        if (reference.reads()) RepeatIfWorthIt(reference);
      }
      ReadRepeats(statement);
    }
    out_.statements.Add(std::move(statement));
  }

  void DropUnread() {
    IdVector<VariableId, Life> lives = FindLives(out_);
    for (StatementId id = out_.statements.next_id().previous(); id.valid(); id = id.previous()) {
      Statement& statement = out_.statements[id];
      if (!IsRepeatable(statement) || lives[statement.references.back().variable].reads != 0) continue;
      for (const Reference& reference : statement.references) lives[reference.variable].reads -= reference.reads();
      statement = {};
    }
  }

  const Program& program_;
  IdVector<VariableId, Life> lives_;
  Stretches stretches_;
  IdVector<VariableId, Facts> facts_;
  std::vector<StatementId> crowded_;
  Program out_;
  StatementId at_;
};

}  // namespace

std::optional<Program> WithRepeatedChains(const Program& program, int grf_count) {
  return Repeater(program, grf_count).Run();
}

}  // namespace spillway::rewrite
