// The way between the structs of spillway_c.h and those of the C++ interface.
#pragma once

#include <algorithm>
#include <cstring>

#include "spillway/host.h"
#include "spillway/spillway_c.h"
#include "visa/support/status.h"

namespace spillway::capi {

// The size of a struct in the release that introduced it. A struct that grows needs a specialisation.
template <typename T>
inline constexpr size_t kFirstSize = sizeof(T);
template <>
inline constexpr size_t kFirstSize<spillway_options> = offsetof(spillway_options, reorder);
template <>
inline constexpr size_t kFirstSize<spillway_answer> = offsetof(spillway_answer, order_count);

template <typename T>
absl::Status CheckStruct(const T* given, size_t size) {
  if (given == nullptr) return BadInput("a struct is null");
  if (size < kFirstSize<T>) return BadInput("a struct of ", size, " bytes is too small; pass its sizeof");
  return absl::OkStatus();
}

// A copy of the caller's struct, which may be of an earlier or a later release.
template <typename T>
absl::StatusOr<T> CopyIn(const T* given, size_t size) {
  SPILLWAY_RETURN_IF_ERROR(CheckStruct(given, size));
  const auto* const bytes = reinterpret_cast<const unsigned char*>(given);
  const size_t known = std::min(size, sizeof(T));
  if (std::any_of(bytes + known, bytes + size, [](unsigned char byte) { return byte != 0; }))
    return BadInput("a struct sets a field that this Spillway does not know");
  T copy = {};
  std::memcpy(&copy, given, known);
  return copy;
}

template <typename T>
absl::Status CopyOut(const T& value, T* wanted, size_t size) {
  SPILLWAY_RETURN_IF_ERROR(CheckStruct(wanted, size));
  std::memset(wanted, 0, size);
  std::memcpy(wanted, &value, std::min(size, sizeof(T)));
  return absl::OkStatus();
}

// Each fails for a value that the C++ member cannot hold, and leaves the sense of it to Allocate.
absl::StatusOr<host::Problem> FromC(const spillway_problem& given);
absl::StatusOr<host::FileSettings> FromC(const spillway_file_settings& given);
absl::StatusOr<host::Block> FromC(const spillway_block& given);
absl::StatusOr<host::Edge> FromC(const spillway_edge& given);
absl::StatusOr<host::Variable> FromC(const spillway_variable& given);
absl::StatusOr<host::Instruction> FromC(const spillway_instruction& given);
absl::StatusOr<host::Operand> FromC(const spillway_operand& given);
absl::StatusOr<host::Tie> FromC(const spillway_tie& given);
absl::StatusOr<host::Clobber> FromC(const spillway_clobber& given);
absl::StatusOr<host::Preference> FromC(const spillway_preference& given);
absl::StatusOr<host::Ordering> FromC(const spillway_ordering& given);
absl::StatusOr<host::Options> FromC(const spillway_options& given);

spillway_answer ToC(const host::Answer& answer);
inline int32_t ToC(int instruction) { return instruction; }
spillway_place ToC(const host::Place& place);
spillway_edit ToC(const host::Edit& edit);
spillway_part ToC(const host::Part& part);
spillway_home ToC(const host::Home& home);
spillway_file_answer ToC(const host::FileAnswer& file);

}  // namespace spillway::capi
