#include "tests/host/random_problem.h"

#include <algorithm>
#include <array>
#include <vector>

#include "visa/support/id.h"
#include "visa/support/random.h"
#include "visa/support/units.h"

namespace spillway::testing {
namespace {

using host::Channels;
using host::EdgeKind;
using host::Effect;
using host::InstructionKind;
using host::kNone;
using host::Operand;
using host::RegisterMask;

struct Kind {
  const char* register_class;
  int size_bytes = 0;
};

std::vector<Kind> KindsOf(MachineKind machine) {
  if (machine == MachineKind::kScalar)
    return {{"Word"},     {"Word"}, {"Word"},   {"Word", 1},   {"Word", 2},
            {"Word", 12}, {"Pair"}, {"Double"}, {"Double", 4}, {"Cond"}};
  if (machine == MachineKind::kGfx10) {
    return {{"VReg_32"}, {"VReg_32"}, {"VReg_32"}, {"VReg_16"},  {"VReg_64"}, {"VReg_128"}, {"SReg_16"},
            {"SReg_32"}, {"SReg_32"}, {"SReg_64"}, {"SReg_128"}, {"SReg_1"},  {"AReg_32"},  {"AReg_64"}};
  }
  return {{"Row"},       {"Row"},         {"Row"},         {"Row"},        {"RowPair"},
          {"RowPair"},   {"General", 96}, {"General", 48}, {"General", 6}, {"Scalar"},
          {"Scalar", 4}, {"Flag"},        {"FlagHalf"},    {"Address", 4}, {"Descriptor"}};
}

// What only some problems have, so that each comes often where it comes at all.
enum Feature : uint8_t {
  kParts,
  kMasks,
  kFixed,
  kInputs,
  kPins,
  kForced,
  kHomes,
  kRanges,
  kOverlaps,
  kKills,
  kCalls,
  kSubroutines,
  kParallelCopies,
  kTies,
  kClobbers,
  kPreferences,
  kFeatures
};

class ProblemMaker {
 public:
  ProblemMaker(MachineKind kind, uint64_t seed)
      : machine_(MachineOf(kind)),
        random_(seed),
        kinds_(KindsOf(kind)),
        has_simd_(kind != MachineKind::kScalar),
        is_intel_(kind == MachineKind::kIntel) {
    for (bool& feature : has_) feature = random_.Percent(35);
    if (has_simd_ && random_.Percent(30)) problem_.mode = random_.Below(2);
    problem_.skips_empty_blocks = has_simd_ && random_.Percent(50);
    for (int drops = random_.Below(Count(kinds_)); drops > 0; --drops)
      kinds_.erase(kinds_.begin() + random_.Below(Count(kinds_)));
  }

  host::Problem Make() {
    AddSettings();
    for (int count = has_[kSubroutines] ? random_.Between(1, 3) : 0; count > 0; --count)
      subroutines_.push_back(NewLabel());
    for (int count = random_.Between(1, 5); count > 0; --count) NewVariable(/*may_arrive=*/true);
    Start(NewLabel());
    AddRegion({}, 0, random_.Between(2, 7));
    for (int count = random_.Below(12); count > 0; --count)
      problem_.AddInstruction(InstructionKind::kOrdinary, {Source(OldVariable())});
    MaybeBranch();
    while (!subroutines_.empty()) {
      Start(subroutines_.back());
      subroutines_.pop_back();
      problem_.blocks.back().starts_subroutine = true;
      Start(FallThrough());
      AddRegion({}, 1, 2);
      AddInstruction(InstructionKind::kSubroutineReturn, random_.Below(2), 0);
    }
    for (host::Edge& edge : problem_.edges) edge.to = block_of_[edge.to];
    for (host::Instruction& each : problem_.instructions)
      each.callee = each.callee == kNone ? kNone : block_of_[each.callee];
    return std::move(problem_);
  }

 private:
  // The registers of a file that are neither reserved nor avoided.
  struct Window {
    int first = 0;
    int count = 0;
  };
  // The labels of the nearest block at which channels may wait, and of the exit of the nearest divergent loop.
  struct Scope {
    int stop = kNone;
    int exit = kNone;
  };

  bool Sometimes(Feature feature, int chance) { return has_[feature] && random_.Percent(chance); }

  void AddSettings() {
    const std::vector<FileSizes> whole = SizesOfFiles(machine_, problem_);
    for (int file = 0; file < Count(whole); ++file) {
      host::FileSettings settings{.file = file, .register_name = random_.Percent(50) ? "boxes" : ""};
      settings.counts_bits = file == machine_.FindFile("flag") && random_.Percent(80);
      settings.register_bytes = settings.counts_bits ? 2 : 0;
      const int registers = whole[file].registers * (settings.counts_bits ? 2 : 1);
      Window window{0, registers};
      if (registers > 4 && random_.Percent(90)) {
        window.count = std::min(registers, random_.Between(6, 22));
        window.first = random_.Below(std::min(3, registers - window.count) + 1);
        const int avoided = random_.Below(3);
        settings.avoided = RegisterMask::Range(window.first + window.count, avoided);
        settings.reserved = RegisterMask::Range(window.first + window.count + avoided, registers);
        settings.reserved.words[0] |= LowBits(window.first);
      }
      AddSpillSettings(window, settings);
      windows_.push_back(window);
      problem_.files.push_back(settings);
    }
    files_ = SizesOfFiles(machine_, problem_);
  }

  void AddSpillSettings(const Window& window, host::FileSettings& settings) {
    if (random_.Percent(70))
      settings.kept_by_calls = RegisterMask::Range(window.first + window.count / 2, window.count);
    if (random_.Percent(20))
      settings.must_save = RegisterMask::Range(window.first + window.count - window.count / 3, window.count);
    if (random_.Percent(30)) settings.overwritten_by_subroutines = RegisterMask::Range(window.first + 1, 1);
    if (random_.Percent(60)) settings.spill_sizes = random_.OneOf<std::vector<int>>({{1}, {1, 2}, {1, 2, 4}, {3, 1}});
    settings.widest_spill = random_.OneOf({8, 1, 3, 64});
    if (random_.Percent(20)) settings.spare_register_above_bytes = random_.OneOf({0, 16, 128});
    if (has_simd_ && random_.Percent(60)) settings.masked_spill_bytes = random_.OneOf({128, 1 << 20});
    settings.masked_spills_need_addresses = random_.Percent(30);
  }

  int RegistersOf(const VariableSizes& sizes) const { return CeilDiv(sizes.bytes, files_[sizes.file].register_bytes); }

  int NewVariable(bool may_arrive = false, int like = kNone) {
    const Kind kind = kinds_[random_.Below(Count(kinds_))];
    host::Variable variable{machine_.FindClass(kind.register_class), kind.size_bytes};
    if (like != kNone) variable = {problem_.variables[like].register_class, problem_.variables[like].size_bytes};
    if (random_.Percent(8))
      variable.alignment_bytes =
          random_.OneOf({1, 2, 4}) * (is_intel_ && SizesOf(machine_, problem_, variable).file == 0 ? 16 : 2);
    if (Sometimes(kMasks, 15)) variable.channels = random_.OneOf({Channels::kActive, Channels::kAll});
    const VariableSizes sizes = SizesOf(machine_, problem_, variable);
    const Window window = windows_[sizes.file];
    const int last = window.first + window.count - RegistersOf(sizes);
    if (Sometimes(kFixed, may_arrive ? 50 : 10) && last >= 0) {
      const int step = std::max(sizes.alignment, files_[sizes.file].settings.counts_bits ? RegistersOf(sizes) : 1);
      variable.fixed_byte = random_.Below(last + 1) / step * step * files_[sizes.file].register_bytes;
    } else if (window.count > 4 && Sometimes(kPins, 8)) {
      variable.spilling = random_.OneOf({host::Spilling::kNever, host::Spilling::kOnlyAtCalls});
    } else if (Sometimes(kForced, 20)) {
      variable.spilling = host::Spilling::kAlways;
    }
    if (may_arrive && Sometimes(kInputs, 70))
      variable.input = random_.OneOf({host::Input::kForAll, host::Input::kForActive});
    sizes_.push_back(sizes);
    const bool has_lanes = is_intel_ && random_.Percent(85);
    if (variable.fixed_byte == kNone && Sometimes(kPreferences, 30))
      problem_.preferences.push_back({Count(problem_.variables), window.first + random_.Below(window.count)});
    pitches_.push_back(!has_lanes ? 0 : sizes.file == 0 ? random_.OneOf({4, 4, 4, 4, 2, 8}) : 1);
    return problem_.AddVariable(variable);
  }

  int OldVariable() {
    const int count = Count(problem_.variables);
    return count - 1 - random_.Below(random_.Percent(40) ? std::min(count, 3) : count);
  }

  // For an existing variable that is written again, half of them are left alone, so that they have one definition.
  int ResultVariable() {
    const int old = OldVariable();
    return old % 2 == 0 && random_.Percent(80) ? old : NewVariable();
  }

  int UnitsOf(int variable) const { return 8 * sizes_[variable].bytes / files_[sizes_[variable].file].unit_bits; }

  void CutPart(Operand& operand) {
    const int units = UnitsOf(operand.variable);
    const int row = files_[sizes_[operand.variable].file].register_units();
    const int grain = units % row == 0 && random_.Percent(60) ? row : 1;
    operand.offset = grain * random_.Below(units / grain);
    operand.size = grain * random_.Below((units - operand.offset) / grain + 1);
    if (random_.Percent(20))
      operand.pattern = random_.OneOf<uint64_t>({0x5555555555555555, 0x0f0f0f0f0f0f0f0f, random_.Next() | 1});
    if (operand.pitch == 0 || grain == 1) return;
    if (random_.Percent(25)) operand.period = static_cast<uint16_t>(row);
    if (random_.Percent(15)) operand.header = static_cast<uint16_t>(row);
    if (random_.Percent(25)) operand.first_channel = 4;
  }

  Operand Named(int variable, Effect effect) {
    Operand operand{.variable = variable, .effect = effect, .pitch = static_cast<uint8_t>(pitches_[variable])};
    if (Sometimes(kParts, 35)) CutPart(operand);
    if (Sometimes(kMasks, 20)) operand.channels = random_.OneOf({Channels::kActive, Channels::kAll});
    operand.stays = problem_.variables[variable].fixed_byte != kNone && random_.Percent(25);
    return operand;
  }

  Operand Source(int variable) {
    using enum host::Overlap;
    Operand operand = Named(variable, Effect::kRead);
    if (Sometimes(kOverlaps, 50)) operand.overlap = random_.OneOf({kApart, kExact, kInPlace, kHalves});
    if (random_.Percent(20)) operand.read_port = static_cast<int8_t>(random_.Below(3));
    operand.is_float = random_.Percent(30);
    return operand;
  }

  Operand Result(int variable) {
    Operand operand = Named(variable, Sometimes(kParts, 20) ? Effect::kMayWrite : Effect::kWrite);
    if (Sometimes(kOverlaps, 15)) operand.overlap = host::Overlap::kApart;
    operand.may_spill_masked = has_simd_ && random_.Percent(70);
    return operand;
  }

  // Gives one operand of the last instruction a range or a home. Odd variables get only the one, and even the other.
  void Constrain() {
    const int count = Count(problem_.operands) - problem_.instructions.back().first_operand;
    if (count == 0) return;
    Operand& operand = problem_.operands.end()[-1 - random_.Below(count)];
    const host::Variable& variable = problem_.variables[operand.variable];
    const VariableSizes& sizes = sizes_[operand.variable];
    const Window window = windows_[sizes.file];
    if (window.count <= 4) return;
    if (operand.variable % 2 == 0 && Sometimes(kHomes, 25))
      operand.reach = random_.OneOf({host::Reach::kIndirect, host::Reach::kImplied});
    const bool is_free = variable.fixed_byte == kNone && variable.input == host::Input::kNo &&
                         variable.spilling == host::Spilling::kAllowed;
    const bool calls = problem_.instructions.back().kind == InstructionKind::kSubroutineCall;
    const bool has_fixed =
        std::any_of(problem_.operands.end() - count, problem_.operands.end(),
                    [this](const Operand& each) { return problem_.variables[each.variable].fixed_byte != kNone; });
    if (operand.variable % 2 == 0 || !is_free || calls || has_fixed || !Sometimes(kRanges, 40)) return;
    const int first = RoundUp(window.first + random_.Below(window.count), std::max(2, sizes.alignment));
    const int registers = RegistersOf(sizes) + random_.Below(3);
    const int end = std::min(window.first + window.count + 2, files_[sizes.file].registers);
    if (first + registers <= end && !files_[sizes.file].settings.reserved.Has(first + registers - 1))
      operand = operand.In(first, registers);
  }

  // As a result: it is free to move, and its bank has moves.
  bool CanBePaired(int variable) const {
    const host::Variable& given = problem_.variables[variable];
    return given.fixed_byte == kNone && sizes_[variable].has_moves &&
           (given.spilling == host::Spilling::kAllowed || given.spilling == host::Spilling::kAlways);
  }
  // One to which `like` can be copied, or kNone.
  int PartnerOf(int like) {
    for (int tries = 0; tries < 8 && sizes_[like].has_moves; ++tries) {
      const int other = tries < 7 ? OldVariable() : NewVariable(false, like);
      if (CanBePaired(other) && sizes_[other].file == sizes_[like].file && sizes_[other].bytes == sizes_[like].bytes)
        return other;
    }
    return kNone;
  }
  Operand Whole(int variable, Effect effect) {
    Operand operand{.variable = variable, .effect = effect, .pitch = static_cast<uint8_t>(pitches_[variable])};
    if (Sometimes(kMasks, 20)) operand.channels = random_.OneOf({Channels::kActive, Channels::kAll});
    return operand;
  }

  bool AddTie() {
    const int source = OldVariable();
    const int result = PartnerOf(source);
    const auto writes_it = [&](const Operand& each) { return each.variable == result && each.effect != Effect::kRead; };
    if (result == kNone || std::any_of(problem_.operands.begin() + problem_.instructions.back().first_operand,
                                       problem_.operands.end(), writes_it))
      return false;
    const int first = problem_.AddOperand(Whole(source, Effect::kRead));
    problem_.ties.push_back(
        {first, problem_.AddOperand(Whole(result, random_.Percent(20) ? Effect::kMayWrite : Effect::kWrite))});
    return true;
  }

  void AddClobber() {
    const int file = sizes_[OldVariable()].file;
    const Window window = windows_[file];
    const int first = random_.Below(window.count);
    const int count = std::min(window.count - first, random_.Between(1, 4));
    problem_.clobbers.push_back(
        {Count(problem_.instructions) - 1, file, RegisterMask::Range(window.first + first, count)});
  }

  // Results are often the sources of other pairs, so that there are chains and cycles.
  void AddParallelCopy() {
    problem_.AddInstruction(InstructionKind::kParallelCopy);
    std::vector<int> results;
    const auto add = [&](int source, int result) {
      if (source == kNone || result == kNone || std::ranges::count(results, result) != 0) return;
      results.push_back(result);
      problem_.AddOperand(Whole(source, Effect::kRead));
      problem_.AddOperand(Whole(result, Effect::kWrite));
    };
    for (int count = random_.Below(5); count > 0; --count) {
      const int one = results.empty() || random_.Percent(50) ? OldVariable() : results.back();
      const int other = PartnerOf(one);
      add(one, other);
      if (CanBePaired(one) && random_.Percent(40)) add(other, one);
    }
  }

  void AddInstruction(InstructionKind kind, int sources, int results) {
    problem_.AddInstruction(kind);
    std::vector<int> taken(files_.size());
    const auto add = [&](Operand operand) {
      operand.stays |= kind == InstructionKind::kCall && problem_.variables[operand.variable].fixed_byte != kNone;
      const VariableSizes& sizes = sizes_[operand.variable];
      taken[sizes.file] += RegistersOf(sizes);
      if (taken[sizes.file] <= std::max(RegistersOf(sizes), 2 * windows_[sizes.file].count / 3))
        problem_.AddOperand(operand);
    };
    for (; sources > 0; --sources) add(Source(OldVariable()));
    for (; results > 0; --results) add(Result(ResultVariable()));
    if (Sometimes(kRanges, 10) && Count(problem_.operands) > problem_.instructions.back().first_operand)
      add(Source(problem_.operands.back().variable));
    const bool is_tied = results > 0 && Sometimes(kTies, 40) && AddTie();
    for (int count = is_tied ? 0 : random_.OneOf({1, 1, 1, 2, 3}); count > 0; --count) Constrain();
    const bool clobbers = kind != InstructionKind::kSubroutineCall && Sometimes(kClobbers, 15);
    if (clobbers) AddClobber();
    host::Instruction& added = problem_.instructions.back();
    added.latency = random_.OneOf({1, 1, 1, 0, 3, 40, 900});
    added.issue = random_.OneOf<uint8_t>({1, 1, 0, 4, 255});
    added.memory =
        random_.Percent(30)
            ? random_.OneOf({host::Memory::kLoad, host::Memory::kStore, host::Memory::kUpdate, host::Memory::kBarrier})
            : host::Memory::kUnused;
    added.address_space = random_.OneOf<uint8_t>({0, 1, 255});
    added.bypasses_read_ports = random_.Percent(10);
    const bool has_result =
        Count(problem_.operands) > added.first_operand && problem_.operands.back().effect == Effect::kWrite;
    const auto writes = std::count_if(problem_.operands.begin() + added.first_operand, problem_.operands.end(),
                                      [](const Operand& operand) { return operand.effect != Effect::kRead; });
    added.repeatable =
        kind == InstructionKind::kOrdinary && has_result && writes == 1 && !is_tied && !clobbers && random_.Percent(60);
  }

  void AddCopy() {
    const Operand source = Source(OldVariable());
    int variable = OldVariable();
    if (sizes_[variable].file != sizes_[source.variable].file || sizes_[variable].bytes < sizes_[source.variable].bytes)
      variable = NewVariable(false, source.variable);
    Operand result = Result(variable);
    result.size = source.size != 0 ? source.size : UnitsOf(source.variable) - source.offset;
    result.offset = random_.OneOf({0, source.offset, UnitsOf(variable) - result.size});
    result.pattern = source.pattern;
    result.period = result.header = 0;
    problem_.AddInstruction(InstructionKind::kCopy, {source, result});
    problem_.instructions.back().repeatable = result.effect == Effect::kWrite && random_.Percent(30);
  }

  void AddStraightCode() {
    for (int count = random_.Below(6); count > 0; --count) {
      if (const int old = OldVariable(); Sometimes(kKills, 10) && problem_.variables[old].fixed_byte == kNone) {
        problem_.AddInstruction(InstructionKind::kOrdinary, {{.variable = old, .effect = Effect::kKill}});
      } else if (Sometimes(kCalls, 10)) {
        AddInstruction(InstructionKind::kCall, random_.Below(3), random_.Below(2));
      } else if (!subroutines_.empty() && random_.Percent(12)) {
        AddInstruction(InstructionKind::kSubroutineCall, random_.Below(2), random_.Below(2));
        problem_.instructions.back().callee = subroutines_[random_.Below(Count(subroutines_))];
        problem_.instructions.back().conditional = random_.Percent(30);
      } else if (Sometimes(kParallelCopies, 20)) {
        AddParallelCopy();
      } else if (random_.Percent(15)) {
        AddCopy();
      } else {
        AddInstruction(InstructionKind::kOrdinary, random_.Below(4), random_.OneOf({0, 1, 1, 1, 1, 1, 1, 2}));
      }
    }
  }

  int NewLabel() {
    block_of_.push_back(kNone);
    return Count(block_of_) - 1;
  }
  void Start(int label) {
    block_of_[label] = problem_.AddBlock(random_.Percent(20) ? random_.OneOf({0.1F, 1.F, 50.F}) : 0);
  }
  void Link(int label, EdgeKind kind = EdgeKind::kBoth) {
    problem_.edges.push_back({Count(problem_.blocks) - 1, label, kind});
  }
  void MaybeBranch() {
    if (random_.Percent(75)) AddInstruction(InstructionKind::kBranch, random_.Below(2), 0);
  }
  int FallThrough() {
    const int next = NewLabel();
    Link(next);
    return next;
  }

  // `next_stop` is where the thread goes if no channel wakes.
  void StartJoin(int label, int next_stop) {
    Start(label);
    if (random_.Percent(85)) problem_.AddInstruction(InstructionKind::kJoin);
    if (next_stop != kNone && (problem_.skips_empty_blocks || random_.Percent(30))) Link(next_stop, EdgeKind::kSkip);
  }

  // Some channels go to wait at `label`, and the others go on.
  void Part(int label, int next_stop) {
    MaybeBranch();
    Link(label, EdgeKind::kChannels);
    if (problem_.skips_empty_blocks || random_.Percent(30)) Link(next_stop, EdgeKind::kThread);
    Start(FallThrough());
  }

  void AddDivergentIf(Scope scope, int depth) {
    const int other = NewLabel();
    const int join = random_.Percent(60) ? NewLabel() : other;
    Part(other, other);
    AddRegion({other, scope.exit}, depth, 1);
    if (join != other) {
      MaybeBranch();
      Link(join, EdgeKind::kChannels);
      Link(other, EdgeKind::kThread);
      StartJoin(other, join);
      AddRegion({join, scope.exit}, depth, 1);
    }
    Link(join);
    StartJoin(join, scope.stop);
  }

  void AddUniformIf(Scope scope, int depth) {
    const int other = NewLabel();
    const int join = random_.Percent(60) ? NewLabel() : other;
    MaybeBranch();
    Link(other);
    Start(FallThrough());
    AddRegion(scope, depth, 1);
    const bool ends = join != other && scope.stop == kNone &&
                      std::ranges::none_of(problem_.blocks, &host::Block::starts_subroutine) && random_.Percent(15);
    if (join != other) {
      MaybeBranch();
      if (!ends) Link(join);
      Start(other);
      AddRegion(scope, depth, 1);
    }
    Link(join);
    Start(join);
  }

  void AddLoop(Scope scope, int depth, bool divergent) {
    const int head = FallThrough();
    const int exit = NewLabel();
    Start(head);
    AddRegion(divergent ? Scope{exit, exit} : scope, depth, 2);
    MaybeBranch();
    Link(head);
    Link(exit, divergent ? EdgeKind::kChannels : EdgeKind::kBoth);
    if (!divergent) return Start(exit);
    Link(exit, EdgeKind::kThread);
    StartJoin(exit, scope.stop);
  }

  void AddRegion(Scope scope, int depth, int parts) {
    for (AddStraightCode(); parts > 0; --parts) {
      if (!random_.Percent(70 - 25 * depth)) continue;
      const bool divergent = has_simd_ && random_.Percent(70);
      if (scope.exit != kNone && random_.Percent(35)) {
        Part(scope.exit, scope.stop);
      } else if (random_.Percent(35)) {
        AddLoop(scope, depth + 1, divergent);
      } else if (divergent) {
        AddDivergentIf(scope, depth + 1);
      } else {
        AddUniformIf(scope, depth + 1);
      }
      AddStraightCode();
    }
  }

  const host::Machine& machine_;
  Random random_;
  std::vector<Kind> kinds_;
  bool has_simd_;
  bool is_intel_;
  std::array<bool, kFeatures> has_{};
  host::Problem problem_;
  std::vector<FileSizes> files_;
  std::vector<Window> windows_;
  std::vector<VariableSizes> sizes_;
  std::vector<int> pitches_;      // by variable
  std::vector<int> block_of_;     // by label. Edges and calls name labels until the end
  std::vector<int> subroutines_;  // the labels of those that are still to come, and so may be called
};

}  // namespace

host::Problem RandomProblem(MachineKind kind, uint64_t seed) { return ProblemMaker(kind, seed).Make(); }

}  // namespace spillway::testing
