#pragma once

#include <facet/array/buffer.hpp>
#include <facet/array/location.hpp>

#include <Kokkos_Core.hpp>
#include <limits>
#include <optional>

#include "loops.hpp"

/// Memory in which the kernels of conversions and plans leave their results.
namespace facet::sparse::detail {

/// Uninitialised room for `count` objects, which kernels reach through `data`.
template <class T>
struct Storage {
  Buffer buffer;
  T* data = nullptr;
  int64_t count = 0;

  Storage() = default;
  Storage(const Location& location, const char* label, int64_t objects)
      : buffer(Buffer::allocate(location, label, static_cast<std::size_t>(objects) * sizeof(T))),
        data(static_cast<T*>(buffer.data())),
        count(objects) {}
};

/// Sets every byte to zero.
void clear(const Instance& instance, const Buffer& buffer);

/// Replaces each of `count` numbers by the sum of those before it. Waits, and returns the total.
int64_t exclusive_scan(const Instance& instance, int64_t* numbers, int64_t count);

/// The minimum of the numbers that kernels report, such as the position of the first fault.
class AtomicMinimum {
 public:
  struct Report {
    int64_t* minimum;

    KOKKOS_FUNCTION void operator()(int64_t number) const {
      if (number < Kokkos::atomic_load(minimum)) Kokkos::atomic_min(minimum, number);
    }
  };

  explicit AtomicMinimum(const Instance& instance);

  [[nodiscard]] Report reporter() const { return {minimum_.data}; }

  /// Waits for the instance. The result is empty if no number was reported.
  [[nodiscard]] std::optional<int64_t> result() const;

 private:
  static constexpr int64_t none = std::numeric_limits<int64_t>::max();
  Storage<int64_t> minimum_;
};

/// Stream compaction in two passes, which keeps the items' order. `count(i)` returns the number of
/// item i's outputs. `emit(i, place)` writes them from `place` on, and returns that number again.
class Compaction {
 public:
  template <class Count>
  Compaction(const Instance& instance, const char* label, int64_t items, const Count& count)
      : instance_(instance),
        label_(label),
        chunks_(instance, items),
        places_(instance, "sparse::places", chunks_.count) {
    for_each_chunk(instance, label, chunks_, Pass<Count, false>{chunks_, places_.data, count});
    total_ = exclusive_scan(instance, places_.data, chunks_.count);
  }

  [[nodiscard]] int64_t total() const { return total_; }

  template <class Emit>
  void emit(const Emit& emit) const {
    for_each_chunk(instance_, label_, chunks_, Pass<Emit, true>{chunks_, places_.data, emit});
  }

  template <class Body, bool Emits>
  struct Pass {
    Chunks chunks;
    int64_t* places;
    Body body;

    KOKKOS_FUNCTION void operator()(int64_t chunk) const {
      int64_t place = Emits ? places[chunk] : 0;
      for (int64_t i = chunks.first(chunk); i < chunks.last(chunk); ++i) {
        if constexpr (Emits) {
          place += body(i, place);
        } else {
          place += body(i);
        }
      }
      if (!Emits) places[chunk] = place;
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
