#pragma once

#include <facet/array/buffer.hpp>
#include <facet/array/location.hpp>
#include <facet/exec/dispatch.hpp>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <functional>
#include <optional>
#include <ranges>
#include <variant>

#include "../exec/loops.hpp"
#include "types.hpp"

/// Parallel loops on an instance whose space is known at run time.
namespace facet::sparse::detail {

using facet::detail::by_kind;
using facet::detail::concurrency;
using facet::detail::fence;
using facet::detail::for_each_part;
using facet::detail::is_host;

using facet::detail::for_each_on_gpu;
using facet::detail::Gpu;
using facet::detail::has_gpu;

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

/// Into how many parts the host splits so many simple steps.
int64_t parts_for(const Instance& host, int64_t steps);

/// Where a part begins when `count` items are split evenly.
KOKKOS_INLINE_FUNCTION int64_t share(int64_t count, int64_t part, int64_t parts) {
  return count / parts * part + Kokkos::min(part, count % parts);
}

/// The first of [first, last) for which `is_before` fails, or `last`.
template <class Predicate>
KOKKOS_FUNCTION int64_t bisect(int64_t first, int64_t last, const Predicate& is_before) {
  while (first < last) {
    const int64_t middle = first + (last - first) / 2;
    if (is_before(middle)) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  return first;
}

/// As `bisect`, but fastest when the answer is near `first`.
template <class Predicate>
KOKKOS_FUNCTION int64_t gallop(int64_t first, int64_t last, const Predicate& is_before) {
  for (const int64_t near = Kokkos::min(first + 32, last); first < near; ++first) {
    if (!is_before(first)) return first;
  }
  int64_t step = 32;
  for (; step < last - first && is_before(first + step); step *= 2) first += step;
  return bisect(first, Kokkos::min(first + step, last), is_before);
}

/// Runs `body(first, last)` on the host, on stretches of [0, count) that take equally long.
/// `work_before(i)` rises with i, up to `work_before(count)`.
template <class Work, class Body>
void for_each_stretch(const Instance& host, const char* label, int64_t count,
                      const Work& work_before, const Body& body, int parts_per_thread = 1) {
  const int64_t work = work_before(count);
  const int64_t threads = parts_for(host, work);
  const int64_t parts = threads > 1 ? threads * parts_per_thread : 1;
  const auto start = [&](int64_t part) -> int64_t {
    if (part == parts) return count;
    const int64_t done = share(work, part, parts);
    const auto items = std::views::iota(int64_t{0}, count);
    return std::ranges::lower_bound(items, done, {}, work_before) - items.begin();
  };
  const auto run = [&](int64_t part) { body(start(part), start(part + 1)); };
  for_each_part(host, label, parts, std::cref(run));
}

/// Runs `body(i)` for each i in [0, count), where one call takes about so many `steps`.
template <class Body>
void for_each(const Instance& instance, const char* label, int64_t count, const Body& body,
              int64_t steps = 1) {
  facet::detail::for_each(instance, label, count, body,
                          std::max<int64_t>(1024 / std::max<int64_t>(steps, 1), 1));
}

/// Splits [0, items) into chunks that one thread walks through in order.
struct Chunks {
  int64_t items;
  int64_t length;
  int64_t count;

  Chunks(const Instance& instance, int64_t all)
      : items(all), length(is_host(instance) ? 512 : 16), count(divide_up(all, length)) {}

  [[nodiscard]] KOKKOS_FUNCTION int64_t first(int64_t chunk) const { return chunk * length; }
  [[nodiscard]] KOKKOS_FUNCTION int64_t last(int64_t chunk) const {
    return Kokkos::min(first(chunk) + length, items);
  }
};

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
             chunks_.length);
    total_ = exclusive_scan(instance, places_.data, chunks_.count);
  }

  [[nodiscard]] int64_t total() const { return total_; }

  template <class Emit>
  void emit(const Emit& emit) const {
    for_each(instance_, label_, chunks_.count, Emitting<Emit>{chunks_, places_.data, emit},
             chunks_.length);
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

/// Sets every byte to zero.
void clear(const Instance& instance, const Buffer& buffer);

}  // namespace facet::sparse::detail
