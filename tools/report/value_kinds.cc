#include "tools/report/value_kinds.h"

#include <algorithm>
#include <array>

#include "visa/ir/footprint.h"

namespace spillway::tools {
namespace {

using visa::InstId;
using visa::LoopId;
using visa::VarId;

class KindFinder {
 public:
  KindFinder(const visa::Kernel& kernel, const visa::LoopForest& loops, const IdVector<VarId, InstId>& computations)
      : kernel_(kernel), loops_(loops), computations_(computations), uses_(kernel.variables.size()) {}

  IdVector<VarId, ValueKind> Run() {
    for (const visa::BlockId block : kernel_.blocks.ids()) {
      for (const InstId id : kernel_.blocks[block].instructions) {
        loop_of_.Add(loops_.LoopOf(block));
        NoteUses(id, loop_of_[id]);
      }
    }
    for (InstId id = kernel_.instructions.next_id().previous(); id.valid(); id = id.previous()) FollowBack(id);
    for (const InstId id : kernel_.instructions.ids()) FollowUpdate(id);
    IdVector<VarId, ValueKind> kinds;
    for (const VarId id : kernel_.variables.ids()) kinds.Add(KindOf(id));
    return kinds;
  }

 private:
  struct Uses {
    InstId first_write;
    InstId last_write;
    InstId last_read;
    int reads = 0;
    int reads_for_addresses = 0;
    bool is_carried = false;       // a loop changes it
    bool is_read_in_loop = false;  // one that starts after its last write

    bool addresses_in_loop = false;

    // A sum may become an index once its loop has ended.
    bool is_address() const { return 2 * reads_for_addresses > reads && (!is_carried || addresses_in_loop); }
  };

  InstId StartOf(LoopId loop) const { return kernel_.blocks[loops_.loops()[loop].header].instructions.first; }

  void NoteUses(InstId id, LoopId loop) {
    const visa::Instruction& inst = kernel_.instructions[id];
    for (const visa::Operand& source : inst.sources()) {
      if (!source.is_variable() || OnlyNames(inst.opcode)) continue;
      Uses& uses = uses_[source.variable()];
      ++uses.reads;
      uses.last_read = id;
      uses.is_read_in_loop |= loop.valid() && uses.last_write < StartOf(loop);
    }
    if (!ResultOf(inst).valid()) return;
    Uses& uses = uses_[ResultOf(inst)];
    if (!uses.first_write.valid()) uses.first_write = id;
    uses.last_write = id;
    uses.is_carried |= loop.valid() && uses.first_write < StartOf(loop) && uses.last_read >= StartOf(loop);
  }

  // What becomes an address is one, and what is copied or summed into a value that a loop carries is that value.
  void FollowBack(InstId id) {
    const visa::Instruction& inst = kernel_.instructions[id];
    if (IsSend(inst.opcode)) {
      if (!inst.src(0).is_variable()) return;
      ++uses_[inst.src(0).variable()].reads_for_addresses;
      uses_[inst.src(0).variable()].addresses_in_loop |= loop_of_[id].valid();
      return;
    }
    if (!ResultOf(inst).valid()) return;
    const Uses result = uses_[ResultOf(inst)];
    for (const visa::Operand& source : inst.sources()) {
      if (!source.is_variable()) continue;
      Uses& uses = uses_[source.variable()];
      uses.reads_for_addresses += result.reads_for_addresses > 0 && IsInteger(source.type) ? 1 : 0;
      uses.addresses_in_loop |= result.addresses_in_loop;
      uses.is_carried |= result.is_carried && (inst.is_copy() || (IsDpas(inst.opcode) && &source == &inst.src(0)));
    }
  }

  // In an unrolled loop, each update of such a value is a variable of its own.
  void FollowUpdate(InstId id) {
    const visa::Instruction& inst = kernel_.instructions[id];
    if (!ResultOf(inst).valid() || IsSend(inst.opcode) || (!loop_of_[id].valid() && !inst.is_copy())) return;
    for (const visa::Operand& source : inst.sources()) {
      if (!source.is_variable()) continue;
      const Uses& uses = uses_[source.variable()];
      const bool is_as_large =
          kernel_.variables[source.variable()].size_bytes >= kernel_.variables[ResultOf(inst)].size_bytes;
      uses_[ResultOf(inst)].is_carried |= uses.is_carried && !uses.is_address() && is_as_large;
    }
  }

  ValueKind KindOf(VarId id) const {
    const Uses& uses = uses_[id];
    const bool is_loaded = computations_[id].valid() && IsSend(kernel_.instructions[computations_[id]].opcode);
    if (uses.is_address() && !is_loaded) return ValueKind::kAddress;
    if (uses.is_carried && !(uses.is_read_in_loop && uses.first_write == uses.last_write))
      return ValueKind::kAccumulator;
    if (is_loaded) return ValueKind::kEarlyLoad;
    return uses.is_read_in_loop ? ValueKind::kInvariant : ValueKind::kIntermediate;
  }

  const visa::Kernel& kernel_;
  const visa::LoopForest& loops_;
  const IdVector<VarId, InstId>& computations_;
  IdVector<VarId, Uses> uses_;
  IdVector<InstId, LoopId> loop_of_;
};

}  // namespace

VarId ResultOf(const visa::Instruction& inst) {
  const bool writes = inst.dst().is_variable() && Writes(inst, visa::Port::kDst) && !OnlyNames(inst.opcode);
  return writes ? inst.dst().variable() : VarId();
}

IdVector<VarId, ValueKind> FindValueKinds(const visa::Kernel& kernel, const visa::LoopForest& loops,
                                          const IdVector<VarId, InstId>& computations) {
  return KindFinder(kernel, loops, computations).Run();
}

const KindWords& WordsFor(ValueKind kind) {
  static constexpr auto kWords = std::to_array<KindWords>({
      {"", "", ""},
      {"accumulator", "accumulators, which a loop carries from trip to trip",
       "Give each work-item a smaller tile, or compute the tile in several passes."},
      {"address", "addresses or their indices, not data",
       "Compute them again where they are used, in a way that the compiler cannot tell to be the same, as from another "
       "argument. Or unroll less, so that one pointer steps through them."},
      {"invariant", "invariants, which are computed before a loop or hoisted out of it",
       "Unroll that code less, so that fewer of them can be hoisted, or read them from a table in the loop."},
      {"early_load", "early loads, which wait long for their last use",
       "Load fewer at a time and nearer to their use, or keep them in local memory."},
      {"intermediate", "intermediate results", "Unroll less, or finish each result before the next is started."},
  });
  return kWords[static_cast<size_t>(kind)];
}

}  // namespace spillway::tools
