#include "tools/report/igc_facts.h"

#include <algorithm>

#include "tools/report/loop_charges.h"
#include "tools/report/origins.h"
#include "tools/report/row_lives.h"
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
    if (facts_.flow) FindPeak();
    FindWhatToShed();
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

  // One of IGC's own temporaries stands for what the vISA computes where it is stored.
  void AskInput() {
    const visa::Kernel& input = subject_.kernel;
    const Origins origins(subject_, ours_->loops);
    absl::flat_hash_map<std::string_view, visa::VarId> by_name;
    absl::flat_hash_map<int, visa::VarId> by_source_id;
    for (const visa::VarId id : input.variables.ids()) by_name.emplace(input.NameOf(id), id);
    for (const visa::Instruction& inst : input.instructions) {
      if (inst.dst().is_variable()) by_source_id[inst.source_id] = inst.dst().variable();
    }
    for (SpilledValue& value : facts_.spilled) {
      const int source_id =
          value.traffic_rows == 0 ? -1 : kernel_.instructions[visa::InstId(value.computed.instruction)].source_id;
      if (const auto named = by_name.find(value.name); named != by_name.end()) {
        origins.Describe(named->second, value);
      } else if (const auto written = by_source_id.find(source_id); source_id >= 0 && written != by_source_id.end()) {
        origins.Describe(written->second, value);
      }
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
    const bool spills = facts_.hides_messages() || !facts_.messages.empty();
    facts_.verdict = facts_.hottest_loop                  ? IgcVerdict::kSpillsInLoops
                     : spills                             ? IgcVerdict::kSpills
                     : listing_.header.private_bytes != 0 ? IgcVerdict::kPrivateMemory
                                                          : IgcVerdict::kFits;
  }

  void FindPeak() {
    const bool has_slots = !facts_.build->is_binary || std::ranges::any_of(facts_.messages, &IgcMessage::offset);
    if (facts_.messages.empty() || !has_slots) return;
    const absl::StatusOr<RowLives> lives = FindRowLives(listing_, *facts_.flow);
    if (!lives.ok()) return;
    const RowPressure pressure = PressureOf(*lives, kernel_);
    const auto peak = std::ranges::max_element(pressure.all);
    facts_.peak_grfs = *peak;
    facts_.peak = PlaceInListing(listing_, visa::InstId(static_cast<int>(peak - pressure.all.begin())));
    most_in_scratch_ = std::ranges::max(pressure.in_scratch);
  }

  void FindWhatToShed() {
    if (facts_.has_stack || listing_.header.spill_bytes == 0) return;
    const int spilled = CeilDiv(listing_.header.spill_bytes, kernel_.grf_bytes());
    Shedding& shed = facts_.shed;
    shed.most = facts_.peak_grfs == 0 ? spilled : std::min(spilled, most_in_scratch_);
    int least = facts_.peak_grfs == 0 ? spilled / 3 : facts_.peak_grfs - kernel_.grf_count;
    // IGC's scheduler and its spill code add to the listing's peak, and would add less to a smaller kernel.
    if (ours_ != nullptr) least = std::min(least, ours_->facts.shed_to_fit);
    shed.least = std::clamp(least, 1, std::max(1, shed.most * 3 / 4));
    shed.likely = CeilDiv(shed.least + shed.most, 2);
  }

  const Subject& subject_;
  const Explained* ours_;
  const visa::Listing& listing_;
  const visa::Kernel& kernel_;
  IgcFacts& facts_;
  int most_in_scratch_ = 0;
};

}  // namespace

int SpillBytesInUse(const IgcFacts& igc) {
  if (!igc.has_stack || igc.build->is_binary) return igc.header().spill_bytes;
  int end = 0;
  for (const IgcMessage& message : igc.messages)
    end = std::max(end, message.offset + message.rows * igc.kernel().grf_bytes());
  return end;
}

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
  IgcFacts facts{.build = &build, .has_stack = build.metadata && build.metadata->has_stack_calls};
  if (!build.listing.kernel.instructions.empty()) {
    SPILLWAY_ASSIGN_OR_RETURN(facts.flow, visa::FindListingFlow(build.listing));
  }
  IgcExplainer(subject, ours, facts).Run();
  return facts;
}

}  // namespace spillway::tools
