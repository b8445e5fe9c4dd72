// Our share of a program, as a problem for the allocator.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "spillway/host.h"
#include "tools/rewrite/division.h"

namespace spillway::rewrite {

// Its variables have the numbers of the program's. The first operands of an instruction are the references of its
// statement to our variables, in their order.
struct Described {
  host::Machine machine;
  host::Problem problem;
  std::vector<StatementId> statements;  // of each instruction; invalid for a join or a kill
};

absl::StatusOr<Described> Describe(const Program& program, const IdVector<VariableId, Life>& lives,
                                   const Division& division, const Plan& plan);

// All the variables and the predicates, with what has to stay in order. A kill has its `lifetime` statement, if any.
absl::StatusOr<Described> DescribeWhole(const Program& program, const IdVector<VariableId, Life>& lives,
                                        const Plan& plan);

}  // namespace spillway::rewrite
