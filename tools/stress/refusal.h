// Decides whether the allocator was right to refuse a valid kernel, from the kernel and the options alone.
//
// It counts what each instruction needs in registers at once, beside what cannot be spilled, and never reads the
// allocator's message. docs/testing.md lists the causes.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "regalloc/driver/options.h"

namespace spillway::stress {

enum class Refusal : uint8_t {
  kInvalid,
  kUnsupported,
  kGrfs,
  kFragmented,
  kFlags,
  kAddresses,
  kEot,
  kAbi,
  kScratch,
  kTraffic,
  kInstruction
};
inline constexpr int kRefusalCount = static_cast<int>(Refusal::kInstruction) + 1;

// Nothing if a kernel like this has to be allocated.
std::optional<Refusal> JustifyRefusal(const visa::Kernel& kernel, const regalloc::AllocOptions& options,
                                      absl::StatusCode code);

std::string_view NameOf(Refusal refusal);

}  // namespace spillway::stress
