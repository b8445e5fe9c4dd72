// What the runtime has to know to launch a kernel, from a zebin's `.ze_info`.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "visa/support/units.h"

namespace spillway::tools::emulate {

// A part of the data that all threads get.
struct PayloadField {
  std::string type;  // such as `arg_bypointer` or `local_size`
  std::string mode;  // such as `stateless`
  int offset = 0;
  int size = 0;
  int argument = -1;
  int binding = -1;       // its index in the binding table, if it is no argument
  int source_offset = 0;  // within an argument that is a structure

  bool operator==(const PayloadField&) const = default;
};

// An argument as the source declares it.
struct Argument {
  std::string type_name;  // may be empty
  bool by_value = false;
  int binding = -1;  // its index in the binding table

  bool operator==(const Argument&) const = default;
};

// One of a thread's two surfaces of scratch.
struct ScratchSlot {
  Bytes size;
  Bytes private_bytes;  // at its start. Spills follow
};

struct Interface {
  // What the caller of a kernel depends on, whatever its allocation.
  struct Contract {
    int simd = 0;
    Bytes local_memory;
    int barriers = 0;
    std::array<int, 3> group_size = {};  // zeros if any will do
    Bytes inline_data;
    Bytes local_ids;
    std::vector<PayloadField> fields;
    std::vector<Argument> arguments;

    bool operator==(const Contract&) const = default;
  };

  Contract contract;
  int grf_count = 0;
  // Where a thread starts if the hardware has made its local ids. 0 if the code loads none.
  int second_entry = 0;
  std::array<ScratchSlot, 2> scratch;

  // The part of the common data that a thread finds in memory, before the local ids.
  Bytes IndirectBytes() const;
};

inline constexpr int kMostArguments = 240;

absl::StatusOr<Interface> ReadInterface(const std::string& ze_info, std::string_view kernel);

}  // namespace spillway::tools::emulate
