#include "tools/rewrite/forward.h"

#include <algorithm>
#include <vector>

#include "tools/rewrite/lives.h"

namespace spillway::rewrite {
namespace {

class Forwarder {
 public:
  explicit Forwarder(Program& program) : program_(program), lives_(FindLives(program)) {}

  void Run() {
    for (const StatementId id : program_.statements.ids()) {
      Statement& copy = program_.statements[id];
      if (copy.instruction.kind != host::InstructionKind::kCopy || !IsCandidate(copy) || !FindReads(id)) continue;
      const Reference& source = copy.references[0];
      for (Reference* const read : reads_) {
        read->variable = source.variable;
        read->operand.offset += source.operand.offset - copy.references[1].operand.offset;
        read->forwarded = true;
      }
      copy = {};
    }
  }

 private:
  bool IsCandidate(const Statement& copy) const {
    const Reference& source = copy.references[0];
    const Reference& result = copy.references[1];
    const Life& life = lives_[result.variable];
    const bool is_scalar = result.operand.size == SizeOf(result.type);
    return life.local && life.writes == 1 && !life.in_message && result.operand.pattern == 0 &&
           !program_.variables[result.variable].opaque && !program_.variables[source.variable].opaque &&
           (is_scalar || (source.operand.offset - result.operand.offset) % program_.grf_bytes() == 0);
  }

  // False if one of them cannot read the source.
  bool FindReads(StatementId id) {
    const Reference& source = program_.statements[id].references[0];
    const Reference& result = program_.statements[id].references[1];
    reads_.clear();
    for (const StatementId later : IdRange<StatementId>{id.next(), lives_[result.variable].last.next()}) {
      Statement& statement = program_.statements[later];
      for (Reference& each : statement.references) {
        // The allocator keeps a result apart from the sources of other variables only.
        if (each.variable == source.variable && !each.reads() &&
            (statement.marks_life || (each.operand.offset < source.end() && source.operand.offset < each.end()) ||
             std::ranges::count(statement.references, result.variable, &Reference::variable) != 0))
          return false;
        if (each.variable != result.variable || statement.marks_life) continue;
        if (each.operand.offset < result.operand.offset || each.end() > result.end()) return false;
        reads_.push_back(&each);
      }
    }
    return true;
  }

  Program& program_;
  IdVector<VariableId, Life> lives_;
  std::vector<Reference*> reads_;
};

}  // namespace

void ForwardCopies(Program& program) { Forwarder(program).Run(); }

}  // namespace spillway::rewrite
