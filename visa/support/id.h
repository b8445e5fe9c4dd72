// Typed indices, and the flat arrays that they index.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "visa/support/check.h"

namespace spillway {

// An index into one kind of array. A default-constructed id names nothing.
template <typename Tag>
class Id {
 public:
  constexpr Id() = default;
  constexpr explicit Id(int index) : index_(index) {}

  constexpr int index() const { return index_; }
  constexpr bool valid() const { return index_ >= 0; }
  constexpr Id next() const { return Id(index_ + 1); }
  constexpr Id previous() const { return Id(index_ - 1); }

  friend constexpr auto operator<=>(Id, Id) = default;
  // GCC makes slow code of these if it has to derive them.
  friend constexpr bool operator<(Id a, Id b) { return a.index_ < b.index_; }
  friend constexpr bool operator>(Id a, Id b) { return a.index_ > b.index_; }
  friend constexpr bool operator<=(Id a, Id b) { return a.index_ <= b.index_; }
  friend constexpr bool operator>=(Id a, Id b) { return a.index_ >= b.index_; }

  template <typename H>
  friend H AbslHashValue(H state, Id id) {
    return H::combine(std::move(state), id.index_);
  }

 private:
  int32_t index_ = -1;
};

// The ids from `first` up to, but without, `last`.
template <typename IdType>
struct IdRange {
  struct Iterator {
    IdType id;
    IdType operator*() const { return id; }
    void operator++() { id = id.next(); }
    bool operator==(const Iterator&) const = default;
  };

  IdType first{0};
  IdType last{0};

  Iterator begin() const { return {first}; }
  Iterator end() const { return {last}; }
  int size() const { return last.index() - first.index(); }
  bool empty() const { return first == last; }
  bool contains(IdType id) const { return first <= id && id < last; }
};

template <typename IdType, typename T>
class IdVector {
 public:
  IdVector() = default;
  explicit IdVector(int count, const T& value = T()) : items_(count, value) {}

  T& operator[](IdType id) { return items_[Checked(id)]; }
  const T& operator[](IdType id) const { return items_[Checked(id)]; }

  IdType Add(T item) {
    items_.push_back(std::move(item));
    return IdType(size() - 1);
  }
  // For hot loops. An item that is filled in place is not read back before its narrow fields have been stored.
  T& AddDefault() { return items_.emplace_back(); }
  void Assign(int count, const T& value = T()) { items_.assign(count, value); }
  void Resize(int count, const T& value = T()) { items_.resize(count, value); }
  void Reserve(int count) { items_.reserve(count); }
  void Clear() { items_.clear(); }

  int size() const { return static_cast<int>(items_.size()); }
  bool empty() const { return items_.empty(); }
  IdType next_id() const { return IdType(size()); }
  IdRange<IdType> ids() const { return {IdType(0), next_id()}; }
  T& back() { return items_.back(); }
  const T& back() const { return items_.back(); }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  int Checked(IdType id) const {
    SPILLWAY_DCHECK(id.valid() && id.index() < size());
    return id.index();
  }

  std::vector<T> items_;
};

// The size of a container as the signed type that indices have.
template <typename Container>
constexpr int Count(const Container& items) {
  return static_cast<int>(std::size(items));
}

}  // namespace spillway
