// A listing names registers, not values. So a row goes by the name of what the vISA computes at its write.
#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tools/report/origins.h"
#include "tools/report/row_lives.h"
#include "tools/report/timeline.h"
#include "tools/report/wording.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

class IgcTimelineBuilder {
 public:
  IgcTimelineBuilder(const Subject& subject, const IgcFacts& igc, const Explained* ours)
      : input_(subject.kernel), igc_(igc), listing_(igc.build->listing), kernel_(listing_.kernel) {
    if (ours != nullptr) origins_.emplace(subject, ours->loops);
    // Our lowering has temporaries that IGC does not.
    absl::flat_hash_set<std::string_view> declared;
    for (const visa::VarId id : kernel_.variables.ids()) declared.insert(kernel_.NameOf(id));
    for (const visa::Instruction& inst : input_.instructions) {
      if (inst.dst().is_variable() && inst.dst().is_direct(visa::File::kGrf) &&
          declared.contains(input_.NameOf(inst.dst().variable())))
        written_at_[inst.source_id] = inst.dst().variable();
    }
    for (const IgcMessage& message : igc.messages) message_at_[message.place.instruction] = &message;
  }

  Timeline Build(const RowLives& lives) {
    RowPressure pressure = PressureOf(lives, kernel_);
    timeline_.pressure = std::move(pressure.all);
    timeline_.excess = std::move(pressure.in_scratch);
    for (const SpilledValue& value : igc_.spilled) {
      by_name_[value.name] = Count(timeline_.variables);
      timeline_.variables.push_back({ValueText(value.name, value.source_name), value.bytes, value.computed,
                                     value.traffic_rows, "IGC keeps it in scratch memory"});
    }
    holders_.resize(lives.size());
    for (int row = 0; row < Count(lives); ++row) AddRow(row, lives[row]);
    for (const visa::InstId id : kernel_.instructions.ids()) AddLine(id);
    return std::move(timeline_);
  }

 private:
  struct Holder {
    int first = 0;
    int last = 0;
    int variable = 0;
  };

  int Named(const std::string& key, const VariableLife& life) {
    const auto [found, is_new] = by_name_.try_emplace(key, Count(timeline_.variables));
    if (is_new) timeline_.variables.push_back(life);
    return found->second;
  }

  int VariableWrittenBy(visa::InstId id, int row) {
    const visa::Instruction& inst = kernel_.instructions[id];
    const int bytes = kernel_.grf_bytes();
    if (const auto message = message_at_.find(id.index()); message != message_at_.end()) {
      const int first =
          row < kernel_.grf_count ? inst.dst().offset / bytes : kernel_.grf_count + inst.scratch_offset / bytes;
      const std::vector<int>& owners = message->second->owners;
      if (row >= first && row - first < Count(owners) && owners[row - first] >= 0) return owners[row - first];
    }
    const auto written = written_at_.find(inst.source_id);
    if (origins_ && written != written_at_.end() && !inst.inserted() &&
        listing_.lines[id].function == visa::ListedLine::kKernel) {
      const std::string name(input_.NameOf(written->second));
      CodePoint place = origins_->ComputationOf(written->second);
      if (place.source_file.empty()) place = PlaceInListing(listing_, id);
      return Named(name, {ValueText(name, origins_->SourceNameOf(written->second)),
                          input_.variables[written->second].size_bytes, place});
    }
    const std::string name = row < kernel_.grf_count ? Concat("r", inst.dst().offset / bytes) : "scratch";
    const int variable = Named(Concat(" ", id.index()), {name, 0, PlaceInListing(listing_, id)});
    if (unnamed_rows_.insert({variable, row}).second) timeline_.variables[variable].bytes += bytes;
    return variable;
  }

  void AddRow(int row, const std::vector<RowLife>& lives) {
    const bool in_scratch = row >= kernel_.grf_count;
    const int bytes = kernel_.grf_bytes();
    for (const RowLife& life : lives) {
      const int variable = life.writer.valid()
                               ? VariableWrittenBy(life.writer, row)
                               : Named(Concat(" r", row), {in_scratch ? "scratch" : Concat("r", row), bytes});
      if (life.first > life.last) continue;
      const Stay stay{life.first, life.last, in_scratch ? Stay::kInMemory : row, 1, life.is_copy ? 0 : bytes};
      std::vector<Stay>& stays = timeline_.variables[variable].stays;
      const bool goes_on = !holders_[row].empty() && holders_[row].back().variable == variable &&
                           stays.back().last + 1 == stay.first && stays.back().bytes == stay.bytes;
      if (goes_on) stays.back().last = stay.last;
      if (!goes_on) stays.push_back(stay);
      holders_[row].push_back({life.first, life.last, variable});
    }
  }

  void AddLine(visa::InstId id) {
    const visa::Instruction& inst = kernel_.instructions[id];
    ListingLine line{id.index(), inst.role, std::string(kernel_.text[listing_.lines[id].code])};
    const auto add = [&](int variable) {
      if (variable >= 0 && std::ranges::count(line.variables, variable) == 0) line.variables.push_back(variable);
    };
    const auto message = message_at_.find(id.index());
    if (message != message_at_.end()) std::ranges::for_each(message->second->owners, add);
    for (const visa::Port port : {visa::Port::kDst, visa::Port::kSrc0, visa::Port::kSrc1, visa::Port::kSrc2}) {
      if (inst.inserted() || !inst[port].is_direct(visa::File::kGrf)) continue;
      const std::vector<Holder>& holders = holders_[inst[port].offset / kernel_.grf_bytes()];
      const int at = id.index() + (port == visa::Port::kDst ? 1 : 0);
      const auto holder = std::ranges::lower_bound(holders, at, {}, &Holder::last);
      if (holder != holders.end() && holder->first <= at) add(holder->variable);
    }
    timeline_.places.push_back(PlaceInListing(listing_, id));
    timeline_.listing.push_back(std::move(line));
  }

  const visa::Kernel& input_;
  const IgcFacts& igc_;
  const visa::Listing& listing_;
  const visa::Kernel& kernel_;
  std::optional<Origins> origins_;
  absl::flat_hash_map<int, visa::VarId> written_at_;  // by source id
  absl::flat_hash_map<int, const IgcMessage*> message_at_;
  absl::flat_hash_map<std::string, int> by_name_;
  absl::flat_hash_set<std::pair<int, int>> unnamed_rows_;  // a variable, and a row that counts to its size
  std::vector<std::vector<Holder>> holders_;               // by row
  Timeline timeline_;
};

}  // namespace

absl::StatusOr<Timeline> MakeIgcTimeline(const Subject& subject, const IgcFacts& igc, const Explained* ours) {
  if (!igc.flow) return Timeline();
  SPILLWAY_ASSIGN_OR_RETURN(const auto lives, FindRowLives(igc.build->listing, *igc.flow));
  return IgcTimelineBuilder(subject, igc, ours).Build(lives);
}

}  // namespace spillway::tools
