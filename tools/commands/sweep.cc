// sweep. docs/explain.md describes it.
#include <algorithm>
#include <map>

#include "tools/cli/parallel.h"
#include "tools/commands/commands.h"
#include "tools/commands/report_command.h"
#include "tools/report/macro_sweep.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

// A source, as the driver built it in one mode: at the width that it chooses, and then at others.
struct ModeBuilds {
  int tile = 0;
  int grf_count = 0;
  std::vector<Subject> subjects;
  absl::Status failure;
};

class SweepCommand : public ReportCommand {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("FILE", file_, "A dump folder, a listing with its vISA, vISA, a G4 dump, SPIR-V or OpenCL C");
    DeclareCommon(arguments);
    arguments.Number("-j,--jobs", "N", threads_, 1, kMostJobs, "Builds at a time. The default is one for each core");
  }

  Exit Run() override {
    Note(SweepAll());
    return Finish();
  }

 private:
  static constexpr int kMostJobs = 1024;

  absl::Status SweepAll() {
    SPILLWAY_RETURN_IF_ERROR(CheckPaths({file_}));
    SPILLWAY_ASSIGN_OR_RETURN(
        tiles_, file_.ends_with(".cl") ? TilesOf(subjects_.defines()) : std::vector<Tile>{{subjects_.defines()}});
    SPILLWAY_RETURN_IF_ERROR(LoadTiles());
    if (IsSource(file_)) BuildModes();
    std::vector<std::vector<SweptTile>> kernels;
    std::map<std::string, size_t> index_of;
    for (int tile = 0; tile < Count(tiles_); ++tile) {
      for (const Subject& subject : firsts_[tile].all) {
        absl::StatusOr<Sweep> sweep = SweepOf(tile, subject);
        Note(sweep.status());
        if (!sweep.ok()) continue;
        const size_t index = index_of.try_emplace(subject.name, kernels.size()).first->second;
        if (index == kernels.size()) kernels.emplace_back();
        kernels[index].push_back({&tiles_[tile], &subject, *std::move(sweep)});
      }
    }
    for (std::vector<SweptTile>& swept : kernels) Add(swept);
    return absl::OkStatus();
  }

  absl::StatusOr<Subjects> Build(int tile, int grf_count, int simd_width) const {
    return subjects_.Load({file_}, {.defines = tiles_[tile].defines,
                                    .grf_count = grf_count,
                                    .simd_width = simd_width,
                                    .want_lines = false,
                                    .want_estimates = true});
  }

  // A source may refuse some combinations of its macros, but not all.
  absl::Status LoadTiles() {
    std::vector<absl::StatusOr<Subjects>> loaded(tiles_.size());
    RunInParallel(Count(tiles_), ThreadsFor(threads_, Count(tiles_)), "tiles",
                  [&](int tile, int) { loaded[tile] = Build(tile, 0, 0); });
    if (std::ranges::none_of(loaded, [](const auto& each) { return each.ok(); })) return loaded[0].status();
    for (int tile = 0; tile < Count(tiles_); ++tile) {
      if (absl::IsCancelled(loaded[tile].status())) return loaded[tile].status();
      if (!loaded[tile].ok())
        PrintError(Concat("note: ", tiles_[tile].swept, " is not built: ", CauseOf(loaded[tile].status()), "\n"));
      firsts_.push_back(Usable(std::move(loaded[tile]).value_or(Subjects())));
    }
    return absl::OkStatus();
  }

  void BuildModes() {
    for (int tile = 0; tile < Count(tiles_); ++tile) {
      if (firsts_[tile].all.empty() || !firsts_[tile].all[0].has_input()) continue;
      for (const int grfs : firsts_[tile].all[0].kernel.target->FileOf(visa::File::kGrf).registers)
        builds_.push_back({tile, grfs});
    }
    RunInParallel(Count(builds_), ThreadsFor(threads_, Count(builds_)), "modes",
                  [&](int index, int) { BuildMode(builds_[index]); });
  }

  // A width that fails leaves no row: the compiler refuses some widths for some kernels.
  void BuildMode(ModeBuilds& mode) const {
    constexpr int kWidest = 32;
    const std::vector<Subject>& first = firsts_[mode.tile].all;
    const auto build = [&](int width) {
      absl::StatusOr<Subjects> built = Build(mode.tile, mode.grf_count, width);
      if (built.ok()) std::ranges::move(built->all, std::back_inserter(mode.subjects));
      return built.status();
    };
    const auto has_mode = [&](const Subject& each) { return each.kernel.grf_count == mode.grf_count; };
    const bool is_built = std::ranges::all_of(first, has_mode);
    if (!is_built) mode.failure = build(0);
    for (int width = first[0].kernel.target->intel().native_simd; width <= kWidest && !subjects_.fixes_width();
         width *= 2) {
      const auto is_settled = [&](const Subject& each) {
        return each.function || RequiresWidth(each) || each.kernel.simd_size == width;
      };
      if (!std::ranges::all_of(is_built ? first : mode.subjects, is_settled)) build(width).IgnoreError();
    }
  }

  absl::StatusOr<Sweep> SweepOf(int tile, const Subject& subject) const {
    if (!subject.has_input())
      return BadInput(subject.name, ": a sweep needs the source or the vISA, and there is only IGC's result");
    SPILLWAY_ASSIGN_OR_RETURN(Sweep sweep, SweepModes(subject.kernel));
    if (subject.igc || IsSource(file_)) SPILLWAY_RETURN_IF_ERROR(AddBuild(subject, sweep));
    for (const ModeBuilds& mode : builds_) {
      if (mode.tile != tile) continue;
      NoteNotBuilt(mode.grf_count, mode.failure, sweep);
      for (const Subject& build : mode.subjects) {
        if (build.name != subject.name) continue;
        NoteNotBuilt(mode.grf_count, build.refusal, sweep);
        if (build.refusal.ok()) SPILLWAY_RETURN_IF_ERROR(AddBuild(build, sweep));
      }
    }
    return sweep;
  }

  void Add(std::vector<SweptTile>& swept) {
    const bool has_tiles = tiles_.size() > 1;
    if (has_tiles) MarkLargest(swept);
    if (has_tiles && !swept[0].subject->function) AddText(TilesText(swept));
    for (const SweptTile& each : swept) {
      if (!has_tiles) AddText(SweepText(*each.subject, each.sweep));
      json_ += SweepJson(*each.subject, each.sweep, each.tile->defines, each.largest_in);
    }
  }

  std::string file_;
  int threads_ = 0;
  std::vector<Tile> tiles_;
  std::vector<Subjects> firsts_;  // by tile: with no mode or width but those of the flags
  std::vector<ModeBuilds> builds_;
};

}  // namespace

std::unique_ptr<Command> MakeSweep() { return std::make_unique<SweepCommand>(); }

}  // namespace spillway::tools
