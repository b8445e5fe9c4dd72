#include "spill/order/answer_cycles.h"

#include <algorithm>

#include "spill/problem/files.h"
#include "spill/problem/kinds.h"
#include "spill/problem/shorthands.h"
#include "spill/problem/timetable.h"
#include "spill/problem/tuning.h"
#include "visa/support/units.h"

namespace spillway::spill {
namespace {

class AnswerTimer {
 public:
  AnswerTimer(const Program& program, const host::Problem& problem, const host::Answer& answer)
      : program_(program),
        code_(program.code),
        problem_(problem),
        answer_(answer),
        edit_(answer.edits.begin()),
        first_slot_(Count(answer.files) * kRowsOfFile),
        scheduler_(first_slot_ + answer.spill_bytes / kSlotBytes + 1, ThreadsOf(code_)) {
    for (int file = 0; file < Count(answer.files); ++file)
      row_bytes_.push_back(RowBytesOf(code_.target(), problem, file));
  }

  double Run() {
    double cycles = 0;
    for (const BlockId block : program_.graph.ids()) {
      for (const InstId id : program_.steps.HostInstructionsOf(block)) {
        if (AddEditsBefore(id.index(), id.index()))
          AddInstruction(id.index(), answer_.places.data() + problem_.instructions[id.index()].first_operand);
      }
      const int end = program_.steps.HostInstructionsOf(block).last.index();
      AddEditsBefore(end, end - 1);
      cycles += program_.loops.WeightOf(block) * (scheduler_.EndBlock() + kTuning.cycles_of_row * moved_rows_);
      moved_rows_ = 0;
    }
    return cycles;
  }

 private:
  static constexpr int kRowsOfFile = host::RegisterMask::kSize;
  static constexpr int kSlotBytes = 4;

  // Those of the blocks that start by `started`. False if they drop the instruction.
  bool AddEditsBefore(int instruction, int started) {
    bool stays = true;
    for (; edit_ != answer_.edits.end() && edit_->before <= instruction &&
           problem_.blocks[edit_->block].first_instruction <= started;
         ++edit_) {
      if (edit_->kind == host::EditKind::kDropCopy || edit_->kind == host::EditKind::kDropDefinition) {
        stays = false;
      } else if (edit_->kind == host::EditKind::kRepeat) {
        AddInstruction(edit_->instruction, &answer_.repeat_places[edit_->first_place]);
      } else {
        AddTransfer(*edit_);
      }
    }
    return stays;
  }

  void AddInstruction(int instruction, const host::Place* places) {
    scheduler_.Add(TimingOf(problem_.instructions[instruction]));
    for (const host::Operand& operand : OperandsOf(problem_, instruction)) {
      const VariableRows& rows = code_.RowsOf(VarId(operand.variable));
      const int units_per_byte = rows.units / code_.FactsOf(VarId(operand.variable)).size_bytes;
      const int units = operand.size != 0 ? operand.size : rows.units - operand.offset;
      Touch(*places++, CeilDiv(units, units_per_byte), operand.effect != Effect::kRead);
    }
  }

  void AddTransfer(const host::Edit& edit) {
    const bool fills = edit.from.kind == host::PlaceKind::kMemory;
    if (fills || edit.to.kind == host::PlaceKind::kMemory) {
      const VarId variable(answer_.parts[edit.first_part].variable);
      const visa::BankFacts* bank = &code_.target().FactsOf(code_.FactsOf(variable).bank);
      while (bank->spills_to.valid()) bank = &code_.target().FactsOf(bank->spills_to);
      scheduler_.Add(visa::TimingOfSpill(bank->load_latency, kTransferIssue, fills));
      moved_rows_ += edit.size_bytes / std::max(1, row_bytes_[bank->file]);
    } else {
      scheduler_.Add({kTransferIssue, kTransferIssue});
    }
    Touch(edit.from, edit.size_bytes, false);
    Touch(edit.to, edit.size_bytes, true);
  }

  // A row stands for all that is in it, and the start of a slot for the slot.
  void Touch(const host::Place& place, int bytes, bool writes) {
    if (place.kind == host::PlaceKind::kMemory)
      return scheduler_.Touch(first_slot_ + place.byte / kSlotBytes, 1, writes);
    if (place.kind != host::PlaceKind::kRegister) return;
    const int rows = CeilDiv(place.byte + bytes, std::max(1, row_bytes_[place.file]));
    scheduler_.Touch(place.file * kRowsOfFile + place.number, std::min(rows, kRowsOfFile - place.number), writes);
  }

  const Program& program_;
  const Code& code_;
  const host::Problem& problem_;
  const host::Answer& answer_;
  std::vector<host::Edit>::const_iterator edit_;
  int first_slot_;
  visa::Scheduler scheduler_;
  std::vector<int> row_bytes_;  // by file
  int moved_rows_ = 0;
};

}  // namespace

double CyclesOfAnswer(const Program& program, const host::Problem& problem, const host::Answer& answer) {
  return AnswerTimer(program, problem, answer).Run();
}

}  // namespace spillway::spill
