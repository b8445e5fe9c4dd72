#include "spill/spill_manager.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "spill/code/edits.h"
#include "spill/code/places.h"
#include "spill/code/recorder.h"
#include "spill/code/slots.h"
#include "visa/support/status.h"

namespace spillway::spill {
namespace {

// The side of a spill or a fill that is not in the value's own file.
host::Place& FarSideOf(host::Edit& edit) { return edit.kind == host::EditKind::kSpill ? edit.to : edit.from; }

}  // namespace

absl::Status SpillManager::Start(const visa::Target& target, const host::Problem& problem, bool traces) {
  code_.Reset(target, problem);
  SPILLWAY_ASSIGN_OR_RETURN(flow_, BuildFlow(target, problem));
  SPILLWAY_ASSIGN_OR_RETURN(files_, FindRowSpaces(code_));
  steps_.Number(problem, flow_);
  traces_ = traces;
  holder_parts_.clear();
  drops_.clear();
  answer_ = {};
  answer_.files.resize(target.description().files.size());
  for (const host::FileSettings& settings : problem.files) answer_.files[settings.file].reserved = settings.reserved;
  if (traces) answer_.trace.pressure.resize(answer_.files.size());
  return absl::OkStatus();
}

Rows SpillManager::AssignSlots(const Values& values, Pieces& pieces, const Slack* slack, Transfers& transfers) const {
  if (!values.space().bank.spills_to_memory || transfers.stays.empty()) return {};
  const Program code = program();
  Rows unshared;
  for (const Stay& stay : transfers.stays) unshared.count += values.cell(stay.cell).rows;
  UseMaskedStores(code, values, pieces, EndWith(values.space(), unshared), slack, transfers);
  if (slack != nullptr && slack->moves_messages) {
    SinkStores(code, values, pieces, slack->occupancy, transfers);
    HoistFills(code, values, pieces, slack->occupancy, transfers);
  }
  const Rows slots = LayOutSlots(code, values, pieces, transfers);
  JoinNeighbours(pieces, transfers);
  return slots;
}

Bytes SpillManager::EndWith(const RowSpace& space, Rows slots) const {
  if (slots.count == 0) return {answer_.spill_bytes};
  return Bytes{RoundUp(answer_.spill_bytes, space.row_bytes)} + ToBytes(slots, space.row_bytes);
}

VarId SpillManager::AddTemporary(const host::Variable& variable) {
  holder_parts_.emplace_back();
  return code_.AddVariable(variable);
}

void SpillManager::NotePressure(const Values& values, const Pressure& pressure) {
  AnswerFor(values.space()).peak_pressure = pressure.peak();
  if (!traces_) return;
  answer_.trace.pressure[values.space().file] = PressureByInstruction(program(), pressure);
  AddLives(program(), values, answer_.trace.lives);
}

void SpillManager::AddHolders(const Values& values, PartFinder& parts, Transfers& transfers) {
  const visa::Target& target = code_.target();
  const visa::ClassBankId bank = values.space().bank.spills_to;
  const auto register_bytes = [&](int file) { return target.description().files[file].register_bits / 8; };
  const int widest = std::max(register_bytes(values.space().file), register_bytes(target.FactsOf(bank).file));
  for (Stay& stay : transfers.stays) {
    const int bytes = values.cell(stay.cell).rows * values.space().row_bytes;
    stay.holder = AddTemporary(
        {.register_class = ClassToHold(target, code_.mode(), bank, bytes).index(),
         .size_bytes = bytes,
         .alignment_bytes = std::min(widest, static_cast<int>(std::bit_ceil(static_cast<unsigned>(bytes)))),
         .channels = host::Channels::kAll});
    parts.Add(stay.cell, PartFinder::kAnyStep, 0, holder_parts_.back());
  }
}

std::span<const host::Edit> SpillManager::Commit(const Decisions& decisions) {
  const Program code = program();
  const Values& values = decisions.values;
  const RowSpace& space = values.space();
  Transfers& transfers = decisions.transfers;
  const Bytes end = EndWith(space, decisions.slots);
  const Plan plan{code,
                  values,
                  decisions.remat,
                  decisions.pieces,
                  transfers,
                  decisions.locate,
                  end - ToBytes(decisions.slots, space.row_bytes),
                  holder_parts_};
  answer_.spill_bytes = end.count;

  const int first_edit = Count(answer_.edits);
  std::vector<int> steps;
  if (!transfers.list.empty()) {
    PartFinder parts(code, values, holder_parts_);
    if (space.bank.spills_to.valid()) AddHolders(values, parts, transfers);
    if (traces_) AddDecisions(plan, parts, answer_);
    steps = WriteEdits(plan, parts, answer_);
  }
  answer_.places.resize(code_.operand_count());
  PlaceOperands(plan, answer_.places, drops_);
  if (decisions.has_registers) {
    answer_.homes.resize(code_.problem().variables.size());
    AnswerFor(space).used = host::ToMask(FindHomes(plan, answer_.homes));
  }
  if (traces_) AddLocations(plan, answer_.trace.locations);
  AddInstructions(space, first_edit, steps);
  return std::span(answer_.edits).subspan(first_edit);
}

void SpillManager::AddInstructions(const RowSpace& space, int first, std::span<const int> steps) {
  const auto far_file = std::ranges::find_if(files_, [&](const RowSpace& each) {
    return space.bank.spills_to.valid() && each.file == code_.target().FactsOf(space.bank.spills_to).file;
  });
  std::vector<Steps::Insertion> insertions;
  insertions.reserve(steps.size());
  for (const int step : steps) {
    host::Edit& edit = answer_.edits[first++];
    std::optional<host::Operand> operand;
    if (far_file != files_.end() && (edit.kind == host::EditKind::kSpill || edit.kind == host::EditKind::kFill)) {
      const int units = far_file->units_per_byte();
      operand = host::Operand::Read(FarSideOf(edit).number, units * FarSideOf(edit).byte, units * edit.size_bytes);
      if (edit.kind == host::EditKind::kSpill) operand->effect = Effect::kWrite;
    }
    insertions.push_back({step, code_.AddInstruction(operand)});
  }
  steps_.Insert(insertions);
}

void SpillManager::PutEditsInOrder() {
  std::ranges::stable_sort(drops_, {}, &host::Edit::instruction);
  const int first_added = Count(code_.problem().instructions);
  std::vector<host::Edit> ordered;
  ordered.reserve(answer_.edits.size() + drops_.size());
  auto drop = drops_.begin();
  for (int step = 0; step < steps_.count(); ++step) {
    const InstId inst = steps_.InstAt(step);
    if (inst.valid() && code_.IsAdded(inst)) {
      host::Edit& edit = ordered.emplace_back(answer_.edits[inst.index() - first_added]);
      if (const IdRange<OperandId> holder = code_.OperandsOf(inst); !holder.empty())
        FarSideOf(edit) = answer_.places[holder.first.index()];
    }
    if (drop == drops_.end() || drop->instruction != inst.index()) continue;
    ordered.push_back(*drop);
    // A copy may be a needless definition too.
    while (drop != drops_.end() && drop->instruction == inst.index()) ++drop;
  }
  answer_.edits = std::move(ordered);
}

host::Answer SpillManager::Finish(bool keeps_temporaries) {
  if (!answer_.edits.empty() || !drops_.empty()) PutEditsInOrder();
  for (host::Edit& edit : answer_.edits) edit.block = flow_.parts[BlockId(edit.block)].host_block;
  for (host::Decision& each : answer_.trace.decisions)
    each.edit.block = flow_.parts[BlockId(each.edit.block)].host_block;
  if (traces_) FinishLocations(code_, files_, answer_.trace.locations);
  answer_.places.resize(code_.problem().operands.size());
  answer_.homes.resize(code_.problem().variables.size());
  if (keeps_temporaries) answer_.temporaries = code_.added_variables();
  return std::move(answer_);
}

}  // namespace spillway::spill
