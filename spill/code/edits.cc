#include "spill/code/edits.h"

#include <array>
#include <span>

#include "spill/code/places.h"

namespace spillway::spill {
namespace {

// By TransferKind.
constexpr std::array kEditKinds = {host::EditKind::kSpill, host::EditKind::kMove, host::EditKind::kFill,
                                   host::EditKind::kRepeat};

class EditWriter {
 public:
  EditWriter(const Plan& plan, PartFinder& parts, host::Answer& answer)
      : plan_(plan), pieces_(plan.pieces), finder_(parts), answer_(answer), row_bytes_(plan.values.space().row_bytes) {}

  std::vector<int> Run() {
    const std::span<const Transfer> list = plan_.transfers.list;
    answer_.edits.reserve(answer_.edits.size() + list.size());
    for (size_t first = 0, end = 0; first < list.size(); first = end) {
      for (end = first + 1; end < list.size() && list[end].continues;) ++end;
      Write(list.subspan(first, end - first));
    }
    return std::move(steps_);
  }

 private:
  // Transfers of neighbouring registers and slots.
  void Write(std::span<const Transfer> run) {
    const Transfer& transfer = run.front();
    const PieceId piece = PieceOf(pieces_, transfer);
    host::Edit edit = EditOf(plan_, transfer, answer_);
    int rows = 0;
    parts_.clear();
    for (const Transfer& each : run) {
      const Link& link = pieces_.links[each.link];
      finder_.Add(pieces_[link.to].cell, each.step, std::exchange(rows, rows + each.rows) * row_bytes_, parts_);
    }
    edit.to = plan_.PlaceOf(piece);
    if (transfer.kind == TransferKind::kMove) edit.from = plan_.PlaceOf(pieces_.links[transfer.link].from);
    if (transfer.parks_in >= 0) edit.to = PlaceOfRow(plan_.values.space(), transfer.parks_in);
    if (transfer.parked_in >= 0) edit.from = PlaceOfRow(plan_.values.space(), transfer.parked_in);
    if (transfer.kind == TransferKind::kRemat) AddRepeatPlaces(transfer, piece, edit);
    if (!transfer.uses_stay()) return Add(edit, transfer.step, 0, rows);
    edit.from = plan_.PlaceOfStay(pieces_[piece].cell);
    if (transfer.kind == TransferKind::kStore) std::swap(edit.from, edit.to);
    for (int done = 0; done < rows;) {
      int count = rows - done;
      while (!plan_.values.space().AllowsSpillOf(count)) --count;
      Add(edit, transfer.step, std::exchange(done, done + count), count);
    }
  }

  void Add(host::Edit edit, int step, int first_row, int rows) {
    const int skipped = first_row * row_bytes_;
    edit.from = Advance(edit.from, skipped, row_bytes_);
    edit.to = Advance(edit.to, skipped, row_bytes_);
    edit.size_bytes = rows * row_bytes_;
    edit.first_part = Count(answer_.parts);
    AddClipped(parts_, skipped, skipped + edit.size_bytes, -skipped, answer_.parts);
    edit.part_count = Count(answer_.parts) - edit.first_part;
    answer_.edits.push_back(edit);
    steps_.push_back(step);
  }

  void AddRepeatPlaces(const Transfer& transfer, PieceId piece, host::Edit& edit) {
    const CellId cell = pieces_[piece].cell;
    const IdRange<OperandId> operands = plan_.program.code.OperandsOf(InstId(edit.instruction));
    edit.first_place = Count(answer_.repeat_places);
    answer_.repeat_places.resize(edit.first_place + operands.size());
    const auto place = [&](AccessId id, PieceId holding) {
      const Access& access = plan_.values.access(id);
      answer_.repeat_places[edit.first_place + access.operand.index() - operands.first.index()] =
          PlaceOfOperand(plan_, access, holding);
    };
    place(plan_.remat->DefinitionOf(cell), piece);
    for (const AccessId id : plan_.remat->SourcesOf(cell))
      place(id, plan_.remat->ResidentSource(pieces_, id, transfer.step));
  }

  const Plan& plan_;
  const Pieces& pieces_;
  PartFinder& finder_;
  host::Answer& answer_;
  int row_bytes_;
  std::vector<host::Part> parts_;
  std::vector<int> steps_;
};

// A store serves the instruction before it, and everything else the one after it.
int ServedBy(const Plan& plan, const Transfer& transfer, const host::Answer& answer) {
  const Link& link = plan.pieces.links[transfer.link];
  const Program& program = plan.program;
  if (transfer.kind == TransferKind::kRemat)
    return program.steps.InstAt(plan.values.access(plan.remat->DefinitionOf(plan.pieces[link.to].cell)).step).index();
  const int step = link.step - (transfer.kind == TransferKind::kStore ? 1 : 0);
  const InstId inst = program.steps.InstAt(step);
  if (!inst.valid() || !program.code.IsAdded(inst)) return program.HostInstructionNear(step);
  return answer.edits[inst.index() - Count(program.code.problem().instructions)].instruction;
}

}  // namespace

host::Edit EditOf(const Plan& plan, const Transfer& transfer, const host::Answer& answer) {
  return {.kind = kEditKinds[static_cast<int>(transfer.kind)],
          .masked = transfer.masked,
          .block = plan.program.steps.BlockAt(transfer.step).index(),
          .before = plan.program.steps.NextHostInstruction(transfer.step),
          .instruction = ServedBy(plan, transfer, answer),
          .size_bytes = transfer.rows * plan.values.space().row_bytes,
          .address_register = transfer.address_reg};
}

std::vector<int> WriteEdits(const Plan& plan, PartFinder& parts, host::Answer& answer) {
  return EditWriter(plan, parts, answer).Run();
}

}  // namespace spillway::spill
