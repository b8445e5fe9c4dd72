#include "tests/fuzz/targets.h"

#include <cstdlib>
#include <iostream>

#include "spillway/host.h"
#include "tools/graphs/dimacs.h"
#include "tools/igc/line_table.h"
#include "tools/igc/source_names.h"
#include "tools/igc/zebin.h"
#include "tools/report/bank_conflicts.h"
#include "tools/report/bank_report.h"
#include "tools/report/explanation_page.h"
#include "tools/stress/stress.h"
#include "visa/analysis/cycles.h"
#include "visa/lower/visa_reader.h"
#include "visa/support/random.h"
#include "visa/target/target_json.h"
#include "visa/text/printer.h"
#include "visa/text/reader.h"

namespace spillway::fuzz {
namespace {

void Require(const absl::Status& status) {
  if (status.ok()) return;
  std::cerr << status << "\n";
  std::abort();
}

void AllocateAndPrint(const absl::StatusOr<visa::Kernel>& kernel) {
  if (!kernel.ok()) return;
  for (const int budget : {0, 12}) {
    const absl::StatusOr<regalloc::Allocation> result =
        regalloc::Allocator().Allocate(*kernel, {.budget = budget, .record_locations = true});
    if (result.ok() && PrintKernel(result->kernel).empty()) std::abort();
  }
}

void G4(std::string_view bytes) { AllocateAndPrint(visa::ReadKernel(bytes, {})); }

void Visa(std::string_view bytes) { AllocateAndPrint(visa::ReadVisa(bytes, {})); }

void Target(std::string_view bytes) {
  const absl::StatusOr<visa::TargetDescription> description = visa::ReadTarget(bytes, "fuzz");
  if (!description.ok()) return;
  Require(visa::ReadTarget(PrintTarget(*description), "printed").status());
  const auto target = visa::Target::Create(*description);
  Require(target.status());
  tools::ReportBanks(**target);
}

void Dimacs(std::string_view bytes) { tools::ReadDimacs(bytes, "fuzz").status().IgnoreError(); }

void Problem(std::string_view bytes) {
  const auto read = host::FromText(bytes);
  if (!read.ok()) return;
  const auto& [machine, problem] = *read;
  const std::string text = ToText(machine, problem);
  const auto again = host::FromText(text);
  Require(again.status());
  if (ToText(again->first, again->second) != text) std::abort();
  for (const bool linear : {false, true}) {
    const absl::StatusOr<host::Answer> answer = host::Allocate(machine, problem, {.linear = linear});
    if (answer.ok()) Require(Check(machine, problem, *answer));
    if (absl::IsInternal(answer.status())) Require(answer.status());
  }
}

void Listing(std::string_view bytes) {
  absl::StatusOr<visa::Listing> listing = visa::ReadListing(bytes, "fuzz");
  if (!listing.ok()) return;
  const tools::Subject subject{.igc = tools::IgcBuild{*std::move(listing)}};
  const absl::StatusOr<tools::KernelReport> report = tools::MakeReport(subject, 0);
  if (!report.ok() || !report->igc || !report->igc->flow) return;
  tools::ExplanationPage({&*report, 1}).status().IgnoreError();
  if (!report->igc->build->listing.described) return;
  const visa::Kernel& kernel = report->igc->kernel();
  if (EstimateCycles(kernel, report->igc->flow->loops) < 0 || BankConflicts(kernel) < 0) std::abort();
}

// As an ELF file, and as its metadata.
void Zebin(std::string_view bytes) {
  if (const auto zebin = tools::ReadZebin(std::string(bytes), "fuzz"); zebin.ok()) {
    for (const tools::ZebinKernel& kernel : zebin->kernels) tools::ReadLineTable(zebin->file, kernel.metadata.name);
  }
  tools::ReadMetadata(std::string(bytes), "fuzz").status().IgnoreError();
}

// LLVM text.
void Names(std::string_view bytes) {
  const tools::LlvmModule module{std::string(bytes)};
  tools::ReadStatementSources(bytes, module, 64);
  tools::ReadPrivateArrays(module, "k");
}

// The bytes are a seed for generate, allocate and check.
void Generated(std::string_view bytes) {
  uint64_t seed = 0;
  for (const char byte : bytes) seed = Mix(seed, static_cast<uint8_t>(byte));
  // Small enough for `spillsim gen --seed N --check 1` to repeat it.
  seed >>= 35;
  regalloc::Allocator allocator;
  const absl::Status status = stress::StressOnce({.seed = seed, .forms = gen::GenOptions::kAny}, allocator).status;
  if (!status.ok()) std::cerr << "seed " << seed << ": ";
  Require(status);
}

}  // namespace

std::map<std::string, void (*)(std::string_view)> Targets() {
  return {{"g4", G4},           {"visa", Visa},   {"target", Target}, {"dimacs", Dimacs},      {"problem", Problem},
          {"listing", Listing}, {"zebin", Zebin}, {"names", Names},   {"generated", Generated}};
}

}  // namespace spillway::fuzz
