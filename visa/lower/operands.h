// The spellings of vISA operands. A word that does not parse fails the lowering and reads as null.
#pragma once

#include <string_view>

#include "visa/lower/lowering.h"

namespace spillway::visa {

// Up to three numbers between brackets, such as `(0,2)` or `<8;8,1>`. None if the text does not start with `open`.
std::vector<int> TakeNumbers(Cursor& text, char open, char close, int most);

// `V1(0,2)<1>`, `r[A0(1),8]<1>:f`, `A0(0)<1>` or `P1`.
Operand ReadDst(std::string_view word, Lowering& in);

// `(-)V1(0,2)<1;1,0>`, `r[A0(1),8]<1,0>:f`, `0x10:ud`, `&V1[64]` or `P1`.
Operand ReadSource(std::string_view word, Lowering& in);

// `V1.64`, `V1(2,0)` or `V1`: a run of GRFs. Also a number, as some messages take.
Operand ReadRaw(std::string_view word, Lowering& in);

}  // namespace spillway::visa
