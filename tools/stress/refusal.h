// Decides whether the allocator was right to refuse a valid kernel.
//
// The error only says which cause is claimed, and in which file and instruction. The kernel and the options then have
// to show that very cause. docs/testing.md lists them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "spillway/allocator.h"

namespace spillway::stress {

enum class Refusal : uint8_t {
  kInvalid,
  kUnsupported,
  kGrfs,
  kFlags,
  kAddresses,
  kEot,
  kAbi,
  kScratch,
  kTraffic,
  kInstruction
};
inline constexpr int kRefusalCount = static_cast<int>(Refusal::kInstruction) + 1;

// Nothing if the error has no such cause, whatever others the kernel may have.
std::optional<Refusal> JustifyRefusal(const visa::Kernel& kernel, const Options& options, const absl::Status& error);

std::string_view NameOf(Refusal refusal);

}  // namespace spillway::stress
