#include <algorithm>
#include <bit>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "entries.hpp"
#include "sparse/storage.hpp"

namespace facet::sparse::detail {
namespace {

constexpr const char* sorting = "facet::sparse::sort";

/// An entry as one struct, so that moving it touches one cache line.
template <class Index, class Value>
struct Record {
  Index row;
  Index column;
  Value value;

  KOKKOS_FORCEINLINE_FUNCTION static Record of(const EntryView& list, int64_t i) {
    Record record{static_cast<Index>(list.row.index(i)), static_cast<Index>(list.column.index(i)),
                  Value()};
    if (list.value.data == nullptr) return record;
    if constexpr (std::same_as<Value, Wide>) {
      record.value = list.value.number(i);
    } else {
      record.value = list.value.number(i).real();
    }
    return record;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool operator<(const Record& other) const {
    if constexpr (sizeof(Index) == 4) {
      return (int64_t{row} << 32 | column) < (int64_t{other.row} << 32 | other.column);
    } else {
      return row < other.row || (row == other.row && column < other.column);
    }
  }
};

int bits_for(int64_t count) {
  return count > 1 ? static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count - 1))) : 0;
}

/// A radix digit: `width` bits from bit `low` of the key. The key is the row followed by the
/// column.
struct Digit {
  int column_bits;
  int low;
  int width = 0;

  [[nodiscard]] std::size_t values() const { return std::size_t{1} << width; }

  /// The next less significant digit, of at most `most` bits.
  [[nodiscard]] Digit next(int most) const {
    const int taken = std::min(most, low);
    return {column_bits, low - taken, taken};
  }

  std::size_t operator()(std::uint64_t row, std::uint64_t column) const {
    const std::uint64_t bits = low >= column_bits ? row >> (low - column_bits)
                                                  : row << (column_bits - low) | column >> low;
    return bits & (values() - 1);
  }
};

/// Sorts records whose keys are equal down to the digit `done`. A counting sort on the next digit,
/// which has about as many values as there are records, leaves little for an insertion sort to do.
template <class R>
void sort_bucket(std::span<R> records, R* spare, const Digit& done) {
  constexpr std::size_t few = 32;
  if (done.low == 0) return;
  if (records.size() > few) {
    const Digit digit = done.next(std::min(bits_for(std::ssize(records)) + 1, 15));
    std::vector<std::size_t> places(digit.values() + 1);
    for (const R& record : records) ++places[digit(record.row, record.column) + 1];
    std::partial_sum(places.begin(), places.end(), places.begin());
    for (const R& record : records) spare[places[digit(record.row, record.column)]++] = record;
    std::copy_n(spare, records.size(), records.begin());
    std::size_t first = 0;
    for (const std::size_t last : places) {
      if (last - first > few) sort_bucket(records.subspan(first, last - first), spare, digit);
      first = last;
    }
  }
  for (std::size_t i = 1; i < records.size(); ++i) {
    const R record = records[i];
    std::size_t place = i;
    for (; place > 0 && record < records[place - 1]; --place) records[place] = records[place - 1];
    records[place] = record;
  }
}

/// A most-significant-digit radix sort. One pass through memory distributes the entries into
/// buckets that fit in a core's cache, and then each bucket is sorted there.
template <class R>
Storage<R> sort_on_host(const Instance& host, const Entries& entries) {
  const int64_t count = entries.count;
  const int column_bits = bits_for(entries.columns);
  const int workers = facet::detail::workers_for(host, count, grain);
  const int bucket_bits = std::max(bits_for(count / 8192), bits_for(int64_t{4} * workers));
  const Digit digit =
      Digit{column_bits, bits_for(entries.rows) + column_bits}.next(std::min(bucket_bits, 11));
  std::vector<std::vector<int64_t>> places(workers);
  const auto for_each_entry = [&](const auto& body) {
    facet::detail::for_each_worker(host, sorting, workers, [&](int worker) {
      const EntryView list = entries.view();
      const Digit own = digit;
      places[worker].resize(own.values());
      int64_t* const place = places[worker].data();
      const Share share = share_of(count, 1, worker, workers);
      for (int64_t i = share.begin; i < share.end; ++i) {
        body(list, i, place[own(list.row.index(i), list.column.index(i))]);
      }
    });
  };

  for_each_entry([](const EntryView&, int64_t, int64_t& place) { ++place; });
  int64_t total = 0;
  for (std::size_t bucket = 0; bucket < digit.values(); ++bucket) {
    for (auto& own : places) own[bucket] = std::exchange(total, total + own[bucket]);
  }
  const Storage<R> records(host, "sparse::sorted", count);
  for_each_entry([to = records.data](const EntryView& list, int64_t i, int64_t& place) {
    to[place++] = R::of(list, i);
  });

  const std::vector<int64_t>& ends = places.back();
  const auto start = [&](int64_t bucket) { return bucket == 0 ? 0 : ends[bucket - 1]; };
  const auto sort_buckets = [&](int64_t first, int64_t last) {
    std::vector<R> spare;
    for (int64_t bucket = first; bucket < last; ++bucket) {
      const std::span<R> span(records.data + start(bucket), records.data + ends[bucket]);
      if (spare.size() < span.size()) spare.resize(span.size());
      sort_bucket(span, spare.data(), digit);
    }
  };
  for_each_share(host, sorting, std::ssize(ends), start, sort_buckets, grain, 4);
  return records;
}

/// Merges pairs of sorted runs. Each record finds its own place, by its rank in the other run.
template <class R>
struct MergeRuns {
  const R* from;
  R* to;
  int64_t count;
  int64_t length;  ///< The length of a run, which is a power of two.

  KOKKOS_FUNCTION void operator()(int64_t i) const {
    const R record = from[i];
    const bool in_second = (i & length) != 0;
    const int64_t other = Kokkos::min((i & -length) ^ length, count);
    const int64_t rank = bisect(other, Kokkos::min(other + length, count), [&](int64_t k) {
      return in_second ? !(record < from[k]) : from[k] < record;
    });
    to[(i & ~length) + rank - other] = record;
  }
};

template <class R>
Storage<R> sort_on_gpu(const Instance& gpu, const Entries& entries) {
  const int64_t count = entries.count;
  Storage<R> records(gpu, "sparse::sorted", count);
  Storage<R> spare(gpu, "sparse::sorted", count);
  const EntryView list = entries.view();
  R* const to = records.data;
  for_each_on_gpu(gpu, sorting, count, KOKKOS_LAMBDA(int64_t i) { to[i] = R::of(list, i); });
  for (int64_t length = 1; length < count; length *= 2) {
    for_each_on_gpu(gpu, sorting, count, MergeRuns<R>{records.data, spare.data, count, length});
    std::swap(records, spare);
  }
  fence(gpu, sorting);
  return records;
}

template <class Index, class Value>
Entries sorted_as(const Instance& instance, const Entries& entries) {
  using R = Record<Index, Value>;
  const Storage<R> records =
      is_host(instance) ? sort_on_host<R>(instance, entries) : sort_on_gpu<R>(instance, entries);
  const auto member = [&](std::size_t offset, ElementType type) {
    return ElementBuffer{records.buffer,
                         {reinterpret_cast<std::byte*>(records.data) + offset, sizeof(R), type}};
  };
  return {entries.rows,
          entries.columns,
          entries.count,
          member(offsetof(R, row), element_type_of<Index>),
          member(offsetof(R, column), element_type_of<Index>),
          member(offsetof(R, value), element_type_of<Value>)};
}

}  // namespace

Entries sorted(const Instance& instance, const Entries& entries) {
  if (entries.count == 0) return entries;
  const bool small = holds(ElementType::i32, std::max(entries.rows, entries.columns) - 1) &&
                     !is_complex(entries.value_type());
  return small ? sorted_as<std::int32_t, double>(instance, entries)
               : sorted_as<int64_t, Wide>(instance, entries);
}

}  // namespace facet::sparse::detail
