#include "tools/report/igc_facts.h"

#include <algorithm>

#include "tools/report/loop_charges.h"
#include "tools/report/origins.h"
#include "tools/report/slot_owners.h"
#include "tools/report/source_lines.h"
#include "visa/support/status.h"
#include "visa/support/units.h"

namespace spillway::tools {
namespace {

class IgcExplainer {
 public:
  IgcExplainer(const Subject& subject, const Explained* ours, IgcFacts& facts)
      : subject_(subject), ours_(ours), listing_(facts.build->listing), kernel_(listing_.kernel), facts_(facts) {}

  void Run() {
    for (const visa::SpilledDeclare& declare : listing_.spilled) {
      const visa::Variable& variable = kernel_.variables[declare.variable];
      const std::string name(kernel_.NameOf(declare.variable));
      if (variable.file != visa::File::kGrf) {
        facts_.spilled_flags.push_back(name);
      } else {
        facts_.spilled.push_back(
            {.name = name, .bytes = variable.size_bytes, .scratch_offset = declare.scratch_offset});
      }
    }
    if (facts_.flow) FindMessages(*facts_.flow);
    FindSlotOwners(subject_, listing_, facts_.spilled, facts_.messages);
    std::vector<SpilledValue> charged = ChargeValues();
    SortValues();
    charged.insert(charged.end(), facts_.spilled.begin(), facts_.spilled.end());
    facts_.lines = SpilledLines(charged, subject_);
    Judge();
  }

 private:
  void FindMessages(const visa::ListingFlow& flow) {
    for (const visa::Loop& loop : flow.loops.loops()) {
      facts_.loops.push_back({PlaceInListing(listing_, kernel_.blocks[loop.header].instructions.first),
                              PlaceInListing(listing_, kernel_.blocks[loop.last].instructions.last.previous()),
                              loop.depth, flow.loops.WeightOf(loop.header)});
    }
    const LoopCharges charges(flow.graph, flow.loops, flow.recursive_calls);
    for (const visa::BlockId block : kernel_.blocks.ids()) {
      for (const visa::InstId id : kernel_.blocks[block].instructions) {
        const visa::Instruction& inst = kernel_.instructions[id];
        facts_.has_stack |= ShowsStack(id);
        if (SpillRowsOf(inst) == 0) continue;
        const visa::LoopId loop = charges.LoopOf(block);
        facts_.messages.push_back({PlaceInListing(listing_, id), inst.dst_rows != 0, inst.frame_relative,
                                   inst.scratch_offset, SpillRowsOf(inst), flow.loops.WeightOf(block),
                                   loop.valid() ? std::optional(loop.index()) : std::nullopt});
        charges.Charge(block, inst, facts_.loops, facts_.outside_loops);
        ++(inst.dst_rows != 0 ? facts_.code.fills : facts_.code.spills);
        facts_.code.traffic_rows += SpillRowsOf(inst) * flow.loops.WeightOf(block);
      }
    }
    facts_.hottest_loop = HottestLoop(facts_.loops);
  }

  // Machine code has no mark of a frame, but compilers of 2022 give any kernel with a stack the same spill size.
  bool ShowsStack(visa::InstId id) const {
    constexpr int kFixedStackBytes = 128 * 1024;
    const visa::Instruction& inst = kernel_.instructions[id];
    if (inst.frame_relative || listing_.lines[id].function != visa::ListedLine::kKernel) return true;
    return inst.opcode == visa::Opcode::kCall &&
           (inst.src(0).kind != visa::OperandKind::kLabel || listing_.header.spill_bytes == kFixedStackBytes);
  }

  // Gives the traffic that is no value's. A value that the vISA does not have is computed where it is stored most.
  std::vector<SpilledValue> ChargeValues() {
    std::vector<SpilledValue> unowned;
    std::vector<double> heaviest_store(facts_.spilled.size(), -1);
    for (const IgcMessage& message : facts_.messages) {
      for (const int owner : message.owners) {
        SpilledValue& value =
            owner < 0 ? unowned.emplace_back(SpilledValue{.computed = message.place}) : facts_.spilled[owner];
        value.traffic_rows += message.weight;
        const double weight = message.fills ? 0 : message.weight;
        if (owner < 0 || weight <= heaviest_store[owner]) continue;
        heaviest_store[owner] = weight;
        value.computed = message.place;
      }
    }
    if (ours_ != nullptr && !facts_.spilled.empty()) AskInput();
    return unowned;
  }

  void AskInput() {
    const Origins origins(subject_, ours_->loops);
    absl::flat_hash_map<std::string_view, visa::VarId> by_name;
    for (const visa::VarId id : subject_.kernel.variables.ids()) by_name.emplace(subject_.kernel.NameOf(id), id);
    for (SpilledValue& value : facts_.spilled) {
      const auto found = by_name.find(value.name);
      if (found == by_name.end()) continue;
      value.source_name = origins.SourceNameOf(found->second);
      const CodePoint place = origins.ComputationOf(found->second);
      if (place.source_file.empty()) continue;
      value.computed.source_file = place.source_file;
      value.computed.source_line = place.source_line;
    }
  }

  void SortValues() {
    for (int i = 0; i < Count(facts_.spilled); ++i) facts_.spilled[i].id = visa::VarId(i);
    std::ranges::stable_sort(facts_.spilled, std::greater(), &SpilledValue::traffic_rows);
    std::vector<int> rank(facts_.spilled.size());
    for (int i = 0; i < Count(rank); ++i) rank[facts_.spilled[i].id.index()] = i;
    for (IgcMessage& message : facts_.messages) {
      for (int& owner : message.owners) owner = owner < 0 ? owner : rank[owner];
    }
  }

  void Judge() {
    const bool spills = listing_.header.spill_bytes != 0 || !facts_.messages.empty();
    facts_.verdict = facts_.hottest_loop                  ? IgcVerdict::kSpillsInLoops
                     : spills                             ? IgcVerdict::kSpills
                     : listing_.header.private_bytes != 0 ? IgcVerdict::kPrivateMemory
                                                          : IgcVerdict::kFits;
    if (ours_ == nullptr || facts_.spilled.empty()) return;
    // IGC's own lowering may need fewer GRFs than ours, and what it spills is enough for certain.
    const int spilled_grfs = CeilDiv(listing_.header.spill_bytes, kernel_.grf_bytes());
    facts_.shed_grfs = std::max(0, std::min(ours_->facts.peak_grfs - AvailableToIgc(), spilled_grfs));
  }

  // Our own count may be for another mode or budget.
  int AvailableToIgc() const {
    const int reserved = std::min(ours_->facts.grf_count, ours_->budget) - ours_->facts.available_grfs;
    return kernel_.grf_count - reserved;
  }

  const Subject& subject_;
  const Explained* ours_;
  const visa::Listing& listing_;
  const visa::Kernel& kernel_;
  IgcFacts& facts_;
};

}  // namespace

std::vector<std::string> OwnerNames(const IgcFacts& facts, const IgcMessage& message) {
  std::vector<std::string> names;
  for (const int owner : message.owners) {
    if (owner >= 0 && std::ranges::count(names, facts.spilled[owner].name) == 0)
      names.push_back(facts.spilled[owner].name);
  }
  return names;
}

CodePoint PlaceInListing(const visa::Listing& listing, visa::InstId id) {
  const visa::SourceLine source = listing.lines[id].source;
  return {id.index(), listing.kernel.instructions[id].line,
          std::string(source.line == 0 ? "" : listing.kernel.text[source.file]), source.line};
}

absl::StatusOr<IgcFacts> FindIgcFacts(const Subject& subject, const IgcBuild& build, const Explained* ours) {
  IgcFacts facts{.build = &build};
  if (!build.listing.kernel.instructions.empty()) {
    SPILLWAY_ASSIGN_OR_RETURN(facts.flow, visa::FindListingFlow(build.listing));
  }
  IgcExplainer(subject, ours, facts).Run();
  return facts;
}

}  // namespace spillway::tools
