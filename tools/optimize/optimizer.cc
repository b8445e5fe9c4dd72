#include "tools/optimize/optimizer.h"

#include <elf.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "absl/strings/str_join.h"
#include "tools/cli/parallel.h"
#include "tools/igc/archive.h"
#include "tools/igc/build.h"
#include "tools/optimize/rebuild.h"
#include "tools/optimize/splice.h"
#include "tools/optimize/ze_info.h"
#include "visa/support/id.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

constexpr int kMostCandidatesChecked = 3;

bool ClaimsToBeZebin(std::string_view bytes) {
  Elf32_Ehdr header = {};  // its start is the same for both classes
  std::memcpy(&header, bytes.data(), std::min(bytes.size(), sizeof(header)));
  return !bytes.empty() && LooksLikeElf(bytes) && header.e_machine == ElfHeader().machine;
}

bool EndsTheRun(const absl::Status& status) { return absl::IsUnavailable(status) || absl::IsCancelled(status); }

std::string ReasonFrom(const absl::Status& status) {
  return status.message().empty() ? status.ToString() : std::string(status.message());
}

// Kernels may have any name, of any length.
std::string KeptFileStem(const KernelOutcome& outcome, int index) {
  constexpr size_t kLongestName = 160;
  const auto plain = [](std::string text) {
    std::ranges::replace_if(
        text, [](char c) { return !absl::ascii_isalnum(c) && c != '-'; }, '_');
    return text;
  };
  std::string name = plain(outcome.name).substr(0, kLongestName);
  if (name != outcome.name) Append(name, "-", index);
  return outcome.binary.empty() ? name : Concat(plain(outcome.binary), "/", name);
}

// The work on one kernel.
struct KernelJob {
  KernelOutcome outcome;
  std::optional<ShippedKernel> shipped;
  std::vector<Candidate> candidates;  // those that were checked; the last is the replacement, if there is one
  absl::Status failure;
};

class ZebinOptimizer {
 public:
  ZebinOptimizer(std::string label, const OptimizeOptions& options)
      : label_(std::move(label)), options_(options), driver_(options.search.time_limit) {}

  absl::StatusOr<std::string> Run(const std::string& bytes, const std::string& path, OptimizeReport& report) {
    SPILLWAY_RETURN_IF_ERROR(Read(bytes, path));
    std::string result = bytes;
    absl::Status status = Rebuild(bytes);
    if (status.ok()) status = SearchAll();
    if (status.ok()) status = Assemble(result, report.notes);
    if (!status.ok()) return absl::Status(status.code(), Concat(path, ": ", status.message()));
    for (int index = 0; index < Count(jobs_); ++index) {
      if (options_.keep_files) Keep(index, report);
      report.kernels.push_back(std::move(jobs_[index].outcome));
    }
    return result;
  }

 private:
  absl::Status Read(const std::string& bytes, const std::string& path) {
    const absl::StatusOr<ElfFile> file = ReadElf(bytes);
    const absl::StatusOr<std::vector<ZeInfoKernel>> infos = ReadZeInfo(file.ok() ? SectionText(*file, ".ze_info") : "");
    // A program may have only data.
    if (infos.ok() && infos->empty()) return absl::OkStatus();
    SPILLWAY_ASSIGN_OR_RETURN(zebin_, ReadZebin(bytes, path));
    if (!infos.ok()) return BadInput(path, ": ", infos.status().message());
    for (int index = 0; index < Count(zebin_.kernels); ++index) {
      const KernelMetadata& metadata = zebin_.kernels[index].metadata;
      if (visa::IsSymbolTable(metadata.name)) continue;
      if (zebin_.kernels[index].code.empty() || FindKernelInfo(*infos, metadata.name) != &(*infos)[index])
        return BadInput(path, ": this zebin is damaged: the kernel ", metadata.name, " has no code of its own");
      jobs_.push_back({{.name = metadata.name,
                        .binary = label_,
                        .platform = zebin_.platform,
                        .simd_width = metadata.simd_width,
                        .grf_count = metadata.grf_count,
                        .reason = ReasonNotToTry(metadata, (*infos)[index]),
                        .spill_bytes_before = metadata.spill_bytes,
                        .spill_bytes_after = metadata.spill_bytes}});
    }
    return absl::OkStatus();
  }

  std::string ReasonNotToTry(const KernelMetadata& metadata, const ZeInfoKernel& info) const {
    if (!options_.kernels.empty() && std::ranges::count(options_.kernels, metadata.name) == 0)
      return "--kernel does not name it";
    if (info.Has("has_stack_calls")) return "it has stack calls";
    if (info.has_debug_environment) return "it is built for the debugger";
    if (metadata.rounded && (metadata.shared_scratch_bytes != 0 || metadata.spill_bytes != 0))
      return "its metadata does not give the size of its spills: it is ESIMD, or its driver is too old";
    return "";
  }

  void LeaveAll(const std::string& reason) {
    for (KernelJob& job : jobs_) {
      if (job.outcome.reason.empty()) job.outcome.reason = reason;
    }
  }

  absl::Status Rebuild(const std::string& bytes) {
    SPILLWAY_ASSIGN_OR_RETURN(const std::string objection, driver_.Objection(bytes));
    const auto is_wanted = [](const KernelJob& job) { return job.outcome.reason.empty(); };
    if (objection.empty() && std::ranges::none_of(jobs_, is_wanted)) return absl::OkStatus();
    Tell("building it again");
    absl::StatusOr<ShippedKernels> kernels = RebuildZebin(zebin_, driver_);
    // A driver that does not know the device cannot judge the binary either.
    if (!objection.empty() && !absl::IsUnimplemented(kernels.status()))
      return BadInput("this zebin is damaged, or newer than the ocloc on the PATH, which says: ", objection);
    if (EndsTheRun(kernels.status())) return kernels.status();
    if (!kernels.ok()) {
      LeaveAll(ReasonFrom(kernels.status()));
      return absl::OkStatus();
    }
    for (KernelJob& job : jobs_) {
      absl::StatusOr<ShippedKernel>& shipped = kernels->at(job.outcome.name);
      if (shipped.ok()) job.outcome.cycles_before = job.outcome.cycles_after = shipped->cycles;
      if (!is_wanted(job)) continue;
      if (shipped.ok()) {
        job.shipped = *std::move(shipped);
      } else {
        job.outcome.reason = ReasonFrom(shipped.status());
      }
    }
    return absl::OkStatus();
  }

  absl::Status SearchAll() {
    std::vector<std::pair<KernelJob*, const ShippedKernel*>> wanted;
    for (KernelJob& job : jobs_) {
      if (job.shipped) wanted.emplace_back(&job, &*job.shipped);
    }
    std::ranges::stable_sort(wanted, std::greater(), [](const auto& each) { return each.second->visa.size(); });
    const int threads = ThreadsFor(options_.search.threads, Count(wanted));
    SearchOptions search = options_.search;
    search.threads = (search.threads + threads - 1) / threads;
    std::atomic<bool> has_failed = false;
    RunInParallel(Count(wanted), threads, "kernels", [&](int index, int) {
      if (has_failed) return;
      auto [job, shipped] = wanted[index];
      job->failure = Search(*shipped, search, *job);
      if (!job->failure.ok()) has_failed = true;
    });
    for (const KernelJob& job : jobs_) SPILLWAY_RETURN_IF_ERROR(job.failure);
    return absl::OkStatus();
  }

  absl::Status Search(const ShippedKernel& shipped, const SearchOptions& search, KernelJob& job) const {
    KernelOutcome& outcome = job.outcome;
    Tell(Concat("allocating ", outcome.name));
    absl::StatusOr<std::vector<Candidate>> candidates = options_.find_candidates(shipped, search);
    if (EndsTheRun(candidates.status())) return candidates.status();
    outcome.reason = candidates.ok() ? "no allocation gains" : ReasonFrom(candidates.status());
    if (candidates.ok()) return CheckInTurn(shipped, *std::move(candidates), job);
    if (shipped.metadata.spill_bytes == 0) outcome.reason = Concat("it does not spill, and ", outcome.reason);
    return absl::OkStatus();
  }

  absl::Status CheckInTurn(const ShippedKernel& shipped, std::vector<Candidate> candidates, KernelJob& job) const {
    KernelOutcome& outcome = job.outcome;
    bool other_attempt_failed = false;
    for (Candidate& next : candidates) {
      if (next.origin.other_attempt && other_attempt_failed) continue;
      const Candidate& candidate = job.candidates.emplace_back(std::move(next));
      Tell(Concat("checking ", outcome.name));
      const absl::StatusOr<Comparison> comparison = Check(shipped, candidate);
      if (EndsTheRun(comparison.status())) return comparison.status();
      if (comparison.ok()) {
        outcome.reason.clear();
        outcome.comparison = *comparison;
        outcome.origin = candidate.origin;
        break;
      }
      outcome.rejected.push_back(ReasonFrom(comparison.status()));
      outcome.reason = outcome.rejected.back();
      // The other attempt may round otherwise. In the one that shipped, a difference is a fault, which the next
      // candidate may have too, and hide better.
      other_attempt_failed |= candidate.origin.other_attempt;
      const bool is_fault = absl::IsDataLoss(comparison.status()) && !candidate.origin.other_attempt;
      if (is_fault || Count(job.candidates) == kMostCandidatesChecked) break;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Comparison> Check(const ShippedKernel& shipped, const Candidate& candidate) const {
    ElfFile after = zebin_.file;
    SPILLWAY_RETURN_IF_ERROR(SpliceKernel(shipped, candidate, after));
    return options_.compare_kernels(zebin_.file, after, shipped.metadata.name, shipped.target, {});
  }

  // The bytes are read back, so that what leaves is what was checked.
  absl::StatusOr<std::string> Write(std::vector<std::string>& dropped) const {
    ElfFile file = zebin_.file;
    std::vector<std::string> replaced;
    for (const KernelJob& job : jobs_) {
      if (!job.shipped || !job.outcome.replaced()) continue;
      SPILLWAY_RETURN_IF_ERROR(SpliceKernel(*job.shipped, job.candidates.back(), file));
      replaced.push_back(job.outcome.name);
    }
    dropped = DropStaleSections(replaced, file);
    SPILLWAY_ASSIGN_OR_RETURN(std::string bytes, WriteElf(file));
    SPILLWAY_ASSIGN_OR_RETURN(const ElfFile again, ReadElf(bytes));
    if (again.sections != file.sections || !std::ranges::is_permutation(again.symbols, file.symbols))
      return WrongResult("it does not read back as it was written");
    SPILLWAY_ASSIGN_OR_RETURN(const std::string objection, driver_.Objection(bytes));
    if (!objection.empty()) return WrongResult("`ocloc validate` says: ", objection);
    return bytes;
  }

  absl::Status Assemble(std::string& result, std::vector<std::string>& notes) {
    if (std::ranges::none_of(jobs_, [](const KernelJob& job) { return job.outcome.replaced(); }))
      return absl::OkStatus();
    std::vector<std::string> dropped;
    absl::StatusOr<std::string> bytes = Write(dropped);
    if (EndsTheRun(bytes.status())) return bytes.status();
    if (!bytes.ok()) {
      LeaveAll(Concat("the new binary is not sound: ", bytes.status().message()));
      return absl::OkStatus();
    }
    result = *std::move(bytes);
    for (KernelJob& job : jobs_) {
      if (!job.outcome.replaced()) continue;
      job.outcome.cycles_after = job.candidates.back().cycles;
      job.outcome.spill_bytes_after = job.candidates.back().spill_bytes;
    }
    if (!dropped.empty()) {
      notes.push_back(Concat(label_, label_.empty() ? "" : ": ", "The debug information is about the old code, so ",
                             "these sections are dropped: ", absl::StrJoin(dropped, ", "), "."));
    }
    return absl::OkStatus();
  }

  void Keep(int index, OptimizeReport& report) {
    KernelJob& job = jobs_[index];
    if (!job.shipped) return;
    const auto keep = [&](std::string_view stage, std::string& visa, std::string& listing) {
      const std::string stem = Concat(KeptFileStem(job.outcome, index), ".", stage);
      report.kept_files.emplace_back(stem + ".visaasm", std::move(visa));
      report.kept_files.emplace_back(stem + ".asm", std::move(listing));
    };
    keep("before", job.shipped->visa, job.shipped->listing);
    for (int i = 0; i < Count(job.candidates); ++i) {
      const bool is_chosen = job.outcome.replaced() && i + 1 == Count(job.candidates);
      keep(is_chosen ? "after" : Concat("rejected", i + 1), job.candidates[i].visa, job.candidates[i].listing);
    }
  }

  void Tell(std::string_view doing) const { options_.progress(Concat(label_, label_.empty() ? "" : ": ", doing)); }

  std::string label_;
  const OptimizeOptions& options_;
  StockDriver driver_;
  Zebin zebin_;
  std::vector<KernelJob> jobs_;
};

absl::StatusOr<std::string> OptimizeArchive(const std::string& bytes, const std::string& path, const std::string& label,
                                            const OptimizeOptions& options, OptimizeReport& report) {
  SPILLWAY_ASSIGN_OR_RETURN(std::vector<ArchiveMember> members, ReadArchive(bytes, path));
  if (std::ranges::none_of(members, ClaimsToBeZebin, &ArchiveMember::bytes))
    return BadInput(path, ": this archive holds no zebin");
  // Its offsets would be wrong afterwards.
  if (members.front().name == "/") return BadInput(path, ": this archive has an index of symbols, unlike ocloc's");
  bool has_changed = false;
  for (ArchiveMember& member : members) {
    if (!ClaimsToBeZebin(member.bytes)) continue;
    ZebinOptimizer optimizer(label.empty() ? member.name : Concat(label, "(", member.name, ")"), options);
    SPILLWAY_ASSIGN_OR_RETURN(std::string result,
                              optimizer.Run(member.bytes, Concat(path, "(", member.name, ")"), report));
    has_changed = has_changed || result != member.bytes;
    member.bytes = std::move(result);
  }
  return has_changed ? WriteArchive(members) : bytes;
}

}  // namespace

bool IsGpuBinary(std::string_view bytes) {
  if (!LooksLikeArchive(bytes)) return ClaimsToBeZebin(bytes);
  const absl::StatusOr<std::vector<ArchiveMember>> members = ReadArchive(bytes, "");
  return members.ok() ? std::ranges::any_of(*members, ClaimsToBeZebin, &ArchiveMember::bytes)
                      : Contains(bytes, ".ze_info");
}

absl::StatusOr<std::string> OptimizeBinary(const std::string& bytes, const std::string& path, const std::string& label,
                                           const OptimizeOptions& options, OptimizeReport& report) {
  if (LooksLikeArchive(bytes)) return OptimizeArchive(bytes, path, label, options, report);
  if (!LooksLikeElf(bytes)) return BadInput(path, ": this is not a zebin, an archive of them, SPIR-V or a .cl file");
  return ZebinOptimizer(label, options).Run(bytes, path, report);
}

}  // namespace spillway::tools
