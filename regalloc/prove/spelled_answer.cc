#include "regalloc/prove/spelled_answer.h"

#include <algorithm>

#include "spill/problem/culprit.h"
#include "visa/support/status.h"

namespace spillway::regalloc::prove {
namespace {

class AnswerSpeller {
 public:
  AnswerSpeller(const spill::Expansion& expansion, const Layout& layout, const host::Answer& answer)
      : expansion_(expansion), layout_(layout), problem_(expansion.problem()), given_(answer), out_(answer) {}

  absl::StatusOr<host::Answer> Run() && {
    out_.homes.resize(problem_.variables.size(), {.wanders = true});
    out_.places.assign(problem_.operands.size(), {});
    out_.edits.clear();
    edit_ = given_.edits.begin();
    const host::Problem& host = expansion_.host();
    for (int block = 0; block < Count(host.blocks); ++block) {
      const int end = expansion_.OriginOf(layout_.InstructionsOf(block).end);
      for (int index = host.blocks[block].first_instruction; index <= end; ++index) {
        const int copies = index == end ? 0 : expansion_.ItselfOf(index) - expansion_.FirstOf(index);
        if (const absl::Status status = AddEdits(block, index, copies); !status.ok())
          return spill::Blamed({.instruction = std::min(index, Count(host.instructions) - 1)}, status);
        if (index < end) AddPlaces(index);
      }
    }
    return std::move(out_);
  }

 private:
  void AddPlaces(int instruction) {
    const host::Problem& host = expansion_.host();
    const auto [first, end] = layout_.OperandsOf(expansion_.ItselfOf(instruction));
    const int own = Count(spill::OperandsOf(host, instruction));
    for (int index = first; index < end; ++index) {
      const host::Operand& operand = problem_.operands[index];
      const auto file = static_cast<int16_t>(layout_.variable(operand.variable).file);
      out_.places[index] = index - first < own
                               ? given_.places[host.instructions[instruction].first_operand + index - first]
                               : host::Place{host::PlaceKind::kRegister, file, operand.lowest_register};
    }
  }

  absl::Status AddEdits(int block, int instruction, int copies) {
    const int first = expansion_.FirstOf(instruction);
    int done = 0;
    const auto drop_until = [&](int count) {
      for (; done < count; ++done)
        out_.edits.push_back({host::EditKind::kDropCopy, false, block, first + done, first + done});
    };
    for (; edit_ != given_.edits.end() && edit_->block == block && edit_->before == instruction; ++edit_) {
      if (edit_->copies_before < done || edit_->copies_before > copies - (edit_->is_copy ? 1 : 0))
        return WrongResult("edit ", edit_ - given_.edits.begin(), " is out of order with the instruction's copies");
      drop_until(edit_->copies_before);
      if (edit_->is_copy) {
        SPILLWAY_RETURN_IF_ERROR(PlaceCopy(first + done++, *edit_));
        continue;
      }
      host::Edit& edit = out_.edits.emplace_back(*edit_);
      edit.before = first + done;
      if (edit.kind == host::EditKind::kRepeat || IsDrop(edit))
        edit.instruction = expansion_.ItselfOf(edit.instruction);
    }
    drop_until(copies);
    return absl::OkStatus();
  }

  absl::Status PlaceCopy(int copy, const host::Edit& move) {
    const int source = layout_.OperandsOf(copy).first;
    const host::Operand& result = problem_.operands[source + 1];
    if (move.kind != host::EditKind::kMove || move.masked == layout_.IgnoresMask(result) ||
        move.size_bytes != layout_.variable(result.variable).size_bytes)
      return WrongResult("edit ", edit_ - given_.edits.begin(), " is not the move that its copy needs");
    out_.places[source] = move.from;
    out_.places[source + 1] = move.to;
    return absl::OkStatus();
  }

  const spill::Expansion& expansion_;
  const Layout& layout_;
  const host::Problem& problem_;
  const host::Answer& given_;
  host::Answer out_;
  std::vector<host::Edit>::const_iterator edit_;
};

}  // namespace

absl::StatusOr<host::Answer> SpellOutAnswer(const spill::Expansion& expansion, const Layout& layout,
                                            const host::Answer& answer) {
  return AnswerSpeller(expansion, layout, answer).Run();
}

}  // namespace spillway::regalloc::prove
