// Collects an Insight from the passes, and translates it into the terms of the input kernel.
#pragma once

#include <span>
#include <vector>

#include "regalloc/driver/insight.h"
#include "spill/code/rewriter.h"
#include "spill/ranges/pressure.h"

namespace spillway::regalloc {

class Recorder {
 public:
  explicit Recorder(const visa::Kernel& input) : input_(input) {}

  // These two are for the GRF file.
  void NotePressure(const spill::Program& program, const spill::Values& values, const spill::Pressure& pressure);
  void NoteEvents(const spill::Program& program, const spill::Values& values, const spill::Pieces& pieces,
                  const spill::Transfers& transfers);
  void NoteLocations(const spill::RewriteInput& plan, std::span<const spill::SpillVariable> spill_variables);

  // `allocated` gives the places of the variables that were never allocated, such as the copy of r0.
  Insight Finish(const visa::Kernel& allocated, const RegisterSet& tracked);

 private:
  // Bytes of a variable, and where they are in a cell.
  struct Part {
    visa::VarId variable;
    int byte_offset = 0;
    int size_bytes = 0;
    int offset_in_cell = 0;
  };
  // A spilled flag or address, whose place is that of the variable that holds it.
  struct Indirection {
    Span span;
    visa::VarId holder;
    int offset_in_holder = 0;
  };

  void Index(const spill::Program& program);
  IdRange<visa::InstId> InstructionsIn(spill::Segment slots) const;
  std::vector<Part> PartsOf(const spill::Program& program, const spill::Values& values, spill::CellId cell) const;
  void NoteLocation(const spill::RewriteInput& plan, std::span<const spill::SpillVariable> spill_variables,
                    spill::PieceId piece, const Span& span, int offset);
  void ResolveIndirections();

  const visa::Kernel& input_;
  Insight insight_;
  std::vector<visa::InstId> next_input_;  // for each step, the first instruction of the input from there on
  std::vector<Indirection> indirections_;
};

}  // namespace spillway::regalloc
