// Spills, fills and moves as vISA statements.
//
// The messages are those of IGC's own spills, with the same caching, so that its estimate compares like with like.
#pragma once

#include <string>
#include <vector>

#include "spillway/answer.h"
#include "tools/rewrite/register_file.h"
#include "visa/target/message_sizes.h"
#include "visa/target/target.h"

namespace spillway::rewrite {

// The bytes of scratch that the messages reach.
int SpillReach(const visa::Target& target);

class SpillCode {
 public:
  // The spills lie from byte `base` of scratch on.
  SpillCode(const visa::Target& target, int base, RegisterFile& registers)
      : target_(target), base_(base), registers_(registers) {}

  // The declarations and statements that must come before any spill.
  std::string Setup() const;
  void Write(const host::Edit& edit, std::string& out);

 private:
  // Bytes of scratch.
  struct Access {
    int begin;
    int end;
    bool stores;
  };

  void KeepOrder(const Access& access, std::string& out);
  void WriteMove(const host::Edit& edit, std::string& out);
  std::string HwordMessage(bool stores, const std::string& data, int bytes, int offset) const;
  std::string LscMessage(bool stores, const std::string& data, int bytes, int offset) const;

  const visa::Target& target_;
  int base_;
  RegisterFile& registers_;
  std::vector<Access> unordered_;  // since the header was last written
};

}  // namespace spillway::rewrite
