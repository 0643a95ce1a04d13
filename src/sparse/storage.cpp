#include "storage.hpp"

#include <limits>

#include "exec/scan.hpp"

namespace facet::sparse::detail {
namespace {

constexpr int64_t nothing_offered = std::numeric_limits<int64_t>::max();

struct Scan {
  int64_t* numbers;

  KOKKOS_FUNCTION void operator()(int64_t i, int64_t& sum, bool final) const {
    const int64_t number = numbers[i];
    if (final) numbers[i] = sum;
    sum += number;
  }
};

}  // namespace

int64_t exclusive_scan(const Instance& instance, int64_t* numbers, int64_t count) {
  return facet::detail::scan(instance, "facet::sparse::scan", count, Scan{numbers});
}

Least::Least(const Instance& instance) : least_(instance, "sparse::least", 1) {
  copy_bytes(least_.buffer,
             Buffer(Kokkos::DefaultHostExecutionSpace(), &nothing_offered, sizeof(int64_t)));
}

std::optional<int64_t> Least::result() const {
  const int64_t least = least_.on_host(0);
  return least == nothing_offered ? std::nullopt : std::optional(least);
}

void clear(const Instance& instance, const Buffer& buffer) {
  auto* const bytes = static_cast<char*>(buffer.data());
  const auto size = static_cast<int64_t>(buffer.size());
  for_each(
      instance, "facet::sparse::clear", size, KOKKOS_LAMBDA(int64_t i) { bytes[i] = 0; }, grain);
}

}  // namespace facet::sparse::detail
