// Many short lists in one flat array.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "visa/support/id.h"

namespace spillway {

// A list of T for each key from 0 to a count, filled by a counting sort.
template <typename Key, typename T>
class Lists {
 public:
  // Calls `produce(add)` twice. Both times it must make the same `add(key, item)` calls.
  template <typename Producer>
  void Build(int key_count, Producer produce) {
    starts_.assign(key_count + 2, 0);
    produce([this](Key key, const T&) { ++starts_[IndexOf(key) + 2]; });
    for (int k = 2; k < key_count + 2; ++k) starts_[k] += starts_[k - 1];
    items_.resize(starts_.back());
    produce([this](Key key, const T& item) { items_[starts_[IndexOf(key) + 1]++] = item; });
  }

  void Build(int key_count, const std::vector<std::pair<Key, T>>& pairs) {
    Build(key_count, [&pairs](auto add) {
      for (const auto& [key, item] : pairs) add(key, item);
    });
  }

  std::span<const T> operator[](Key key) const {
    SPILLWAY_DCHECK(IndexOf(key) >= 0 && IndexOf(key) + 2 < Count(starts_));
    return {items_.data() + starts_[IndexOf(key)], items_.data() + starts_[IndexOf(key) + 1]};
  }

  int total() const { return Count(items_); }

 private:
  static int IndexOf(int key) { return key; }
  template <typename Tag>
  static int IndexOf(Id<Tag> key) {
    return key.index();
  }

  std::vector<int> starts_;
  std::vector<T> items_;
};

}  // namespace spillway
