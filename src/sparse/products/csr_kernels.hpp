#pragma once

#include <facet/exec/backend/intrinsics.hpp>

#include <cstdint>

#include "exec/lanes.hpp"
#include "product.hpp"
#include "sparse/formats/elements.hpp"

/// Products on the buffers of a CSR matrix, with a GPU's vector lanes sharing each row. This is the
/// "CSR vector" kernel of Bell and Garland.
namespace facet::sparse::detail {

inline constexpr const char* csr_label = "facet::sparse::multiply_csr";

/// A kernel's view of a CSR matrix and its product.
template <class Value>
struct Csr {
  using Scalar = ScalarOf<Value>;

  int64_t rows;
  int64_t entries;
  const Value* values;
  Elements columns;
  Elements pointers;
  Operands<Scalar> operands;

  Csr(const Matrix& matrix, const Product& product)
      : rows(matrix.rows()),
        entries(matrix.entries()),
        values(static_cast<const Value*>(matrix.handle(0))),
        columns(elements_of(matrix, 1)),
        pointers(elements_of(matrix, 2)),
        operands(product) {}

  [[nodiscard]] int64_t mean_row() const { return divide_up(entries, rows); }

  /// Whether the indices are i32, and x is one contiguous vector or has its vectors side by side.
  /// The kernels have a fast path for this case, in which those facts are constants.
  [[nodiscard]] bool has_fast_path() const {
    return columns.type == ElementType::i32 &&
           (operands.vectors == 1 ? operands.x.step : operands.x.vector_step) == 1;
  }

  /// The entries of a row, for a vector loop.
  template <class Team>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto entries_of(const Team& team, int64_t row) const {
    return Kokkos::ThreadVectorRange(team, pointers.index(row), pointers.index(row + 1));
  }
};

/// The plain product with one vector. A lane takes `Ways` entries at a time, one from each of so
/// many sections of the row, so that their loads overlap.
template <class Value, bool FastPath, int Ways = 1>
struct RowTimesVector : Csr<Value> {
  using Scalar = ScalarOf<Value>;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, int64_t row) const {
    const int64_t first = this->pointers.index(row);
    const int64_t last = this->pointers.index(row + 1);
    const int64_t section = (last - first + Ways - 1) / Ways;
    Scalar total{};
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, first, first + section),
        [&](int64_t start, Scalar& sum) {
          FACET_UNROLL
          for (int way = 0; way < Ways; ++way) {
            // Past the end it reads the last entry again, since a branch would delay the loads.
            const int64_t k = start + way * section;
            const Scalar product = term(way == 0 ? k : Kokkos::min(k, last - 1));
            sum += way == 0 || k < last ? product : Scalar{};
          }
        },
        total);
    Kokkos::single(Kokkos::PerThread(team), [&] { this->operands.store(row, 0, total); });
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Scalar term(int64_t k) const {
    const auto* const indices = reinterpret_cast<const std::int32_t*>(this->columns.data);
    const auto& x = this->operands.x;
    return widen(this->values[k]) * (FastPath ? x.data[indices[k]] : x(this->columns.index(k), 0));
  }
};

/// The sums of one row for several vectors, which the lanes add up together.
template <class Scalar, int Width>
struct RowSums {
  Scalar of[Width] = {};

  KOKKOS_FORCEINLINE_FUNCTION RowSums& operator+=(const RowSums& other) {
    FACET_UNROLL
    for (int v = 0; v < Width; ++v) of[v] += other.of[v];
    return *this;
  }
};

/// The plain product with several vectors. It reads a row once for every `Width` of them.
template <class Value, int Width>
struct RowTimesVectors : Csr<Value> {
  using Scalar = ScalarOf<Value>;
  using Sums = RowSums<Scalar, Width>;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, int64_t row) const {
    const Operands<Scalar>& given = this->operands;
    for (int64_t vector = 0; vector < given.vectors; vector += Width) {
      const auto width = static_cast<int>(Kokkos::min<int64_t>(Width, given.vectors - vector));
      Sums totals;
      Kokkos::parallel_reduce(
          this->entries_of(team, row),
          [&](int64_t k, Sums& sums) {
            const Scalar value = widen(this->values[k]);
            const Scalar* const x = &given.x(this->columns.index(k), vector);
            FACET_UNROLL
            for (int v = 0; v < Width; ++v) {
              if (v < width) sums.of[v] += value * x[v * given.x.vector_step];
            }
          },
          totals);
      Kokkos::single(Kokkos::PerThread(team), [&] {
        FACET_UNROLL
        for (int v = 0; v < Width; ++v) {
          if (v < width) given.store(row, vector + v, totals.of[v]);
        }
      });
    }
  }
};

/// The transposed product adds atomically to y, which `scale` has multiplied by beta.
template <class Value>
struct ScatterRow : Csr<Value> {
  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, int64_t row) const {
    Kokkos::parallel_for(this->entries_of(team, row), [&](int64_t k) {
      const auto value = widen(this->values[k]);
      const int64_t column = this->columns.index(k);
      for (int64_t vector = 0; vector < this->operands.vectors; ++vector) {
        this->operands.add(column, vector, value * this->operands.x(row, vector));
      }
    });
  }
};

/// Queues the product on a device with `device_lanes` lanes. Call `scale` before a transposed one.
template <class Exec, class Value>
void multiply_in_lanes(const Exec& exec, int device_lanes, const Csr<Value>& csr, bool transposed) {
  const int64_t vectors = csr.operands.vectors;
  // With several vectors, fewer lanes keep enough loads in flight, and each lane adds more sums to
  // the reduction.
  const int lanes =
      lanes_for(csr.mean_row(), vectors == 1 ? device_lanes : std::max(device_lanes / 4, 1));
  const auto launch = [&](const auto& kernel) {
    for_each_in_lanes<Kokkos::LaunchBounds<256>>(exec, csr_label, csr.rows, lanes, kernel);
  };
  if (transposed) return launch(ScatterRow<Value>{csr});
  if (vectors > 4) return launch(RowTimesVectors<Value, 8>{csr});
  if (vectors > 1) return launch(RowTimesVectors<Value, 4>{csr});
  if (!csr.has_fast_path()) return launch(RowTimesVector<Value, false>{csr});
  if (csr.mean_row() < 16 * int64_t{lanes}) return launch(RowTimesVector<Value, true>{csr});
  launch(RowTimesVector<Value, true, 4>{csr});
}

}  // namespace facet::sparse::detail
