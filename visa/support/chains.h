// Lists of ids that are threaded through one array. Each id is in at most one list.
#pragma once

#include "visa/support/id.h"

namespace spillway {

// Unlike Lists, it is filled in a single pass.
template <typename Key, typename Item>
class Chains {
 public:
  class Iterator {
   public:
    Iterator(const Chains& chains, Item item) : chains_(&chains), item_(item) {}

    Item operator*() const { return item_; }
    void operator++() { item_ = chains_->next_[item_]; }
    bool operator==(const Iterator& other) const { return item_ == other.item_; }

   private:
    const Chains* chains_;
    Item item_;
  };

  struct Chain {
    Iterator first;
    Iterator last;

    Iterator begin() const { return first; }
    Iterator end() const { return last; }
  };

  void Reset(int key_count, int item_count) {
    first_.Assign(key_count);
    next_.Resize(item_count);
  }
  void Prepend(Key key, Item item) { next_[item] = std::exchange(first_[key], item); }

  Chain operator[](Key key) const { return {{*this, first_[key]}, {*this, Item()}}; }

  template <typename Predicate>
  bool AnyOf(Key key, Predicate accept) const {
    Item item = first_[key];
    while (item.valid() && !accept(item)) item = next_[item];
    return item.valid();
  }

 private:
  IdVector<Key, Item> first_;
  IdVector<Item, Item> next_;
};

}  // namespace spillway
