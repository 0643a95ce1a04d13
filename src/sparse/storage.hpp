#pragma once

#include <facet/array/buffer.hpp>
#include <facet/array/location.hpp>

#include <Kokkos_Core.hpp>
#include <optional>

#include "loops.hpp"

/// Memory in which the kernels of conversions and plans leave their results.
namespace facet::sparse::detail {

/// Uninitialised room for `count` objects, which kernels reach through `data`.
template <class T>
struct Storage {
  Buffer buffer;
  T* data = nullptr;

  Storage() = default;
  Storage(const Location& location, const char* label, int64_t count)
      : buffer(Buffer::allocate(location, label, static_cast<std::size_t>(count) * sizeof(T))),
        data(static_cast<T*>(buffer.data())) {}

  /// Waits for the instance.
  [[nodiscard]] T on_host(int64_t i) const {
    T value{};
    copy_bytes(Buffer(Kokkos::DefaultHostExecutionSpace(), &value, sizeof(T)),
               buffer.part(i * sizeof(T), sizeof(T)));
    return value;
  }
};

/// Sets every byte to zero.
void clear(const Instance& instance, const Buffer& buffer);

/// Replaces each of `count` numbers by the sum of those before it. Waits, and returns the total.
int64_t exclusive_scan(const Instance& instance, int64_t* numbers, int64_t count);

/// The least of the numbers that kernels offer, such as the position of the first fault.
class Least {
 public:
  struct Offer {
    int64_t* least;

    KOKKOS_FUNCTION void operator()(int64_t number) const {
      if (number < Kokkos::atomic_load(least)) Kokkos::atomic_min(least, number);
    }
  };

  explicit Least(const Instance& instance);

  [[nodiscard]] Offer offer() const { return {least_.data}; }

  /// Waits for the instance.
  [[nodiscard]] std::optional<int64_t> result() const;

 private:
  Storage<int64_t> least_;
};

/// Gives each item's outputs their place, in the items' order: `count(i)` says how many item i has,
/// and `emit(i, place)` writes them and returns that number again.
class Compaction {
 public:
  template <class Count>
  Compaction(const Instance& instance, const char* label, int64_t items, const Count& count)
      : instance_(instance),
        label_(label),
        chunks_(instance, items),
        places_(instance, "sparse::places", chunks_.count) {
    for_each(instance, label, chunks_.count, Counting<Count>{chunks_, places_.data, count},
             grain_for(chunks_.length));
    total_ = exclusive_scan(instance, places_.data, chunks_.count);
  }

  [[nodiscard]] int64_t total() const { return total_; }

  template <class Emit>
  void emit(const Emit& emit) const {
    for_each(instance_, label_, chunks_.count, Emitting<Emit>{chunks_, places_.data, emit},
             grain_for(chunks_.length));
  }

  template <class Count>
  struct Counting {
    Chunks chunks;
    int64_t* places;
    Count count;

    KOKKOS_FUNCTION void operator()(int64_t chunk) const {
      int64_t sum = 0;
      for (int64_t i = chunks.first(chunk); i < chunks.last(chunk); ++i) sum += count(i);
      places[chunk] = sum;
    }
  };

  template <class Emit>
  struct Emitting {
    Chunks chunks;
    const int64_t* places;
    Emit emit;

    KOKKOS_FUNCTION void operator()(int64_t chunk) const {
      int64_t place = places[chunk];
      for (int64_t i = chunks.first(chunk); i < chunks.last(chunk); ++i) place += emit(i, place);
    }
  };

 private:
  Instance instance_;
  const char* label_;
  Chunks chunks_;
  Storage<int64_t> places_;
  int64_t total_ = 0;
};

}  // namespace facet::sparse::detail
