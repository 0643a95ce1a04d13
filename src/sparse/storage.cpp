#include "storage.hpp"

#include "exec/scan.hpp"

namespace facet::sparse::detail {

int64_t exclusive_scan(const Instance& instance, int64_t* numbers, int64_t count) {
  const auto add = KOKKOS_LAMBDA(int64_t i, int64_t& sum, bool final) {
    const int64_t number = numbers[i];
    if (final) numbers[i] = sum;
    sum += number;
  };
  return facet::detail::scan(instance, "facet::sparse::scan", count, add);
}

AtomicMinimum::AtomicMinimum(const Instance& instance) : minimum_(instance, "sparse::minimum", 1) {
  copy_bytes(minimum_.buffer, Buffer(Kokkos::DefaultHostExecutionSpace(), &none, sizeof(none)));
}

std::optional<int64_t> AtomicMinimum::result() const {
  int64_t minimum = 0;
  copy_bytes(Buffer(Kokkos::DefaultHostExecutionSpace(), &minimum, sizeof(minimum)),
             minimum_.buffer);
  return minimum == none ? std::nullopt : std::optional(minimum);
}

void clear(const Instance& instance, const Buffer& buffer) {
  auto* const bytes = static_cast<char*>(buffer.data());
  const auto size = static_cast<int64_t>(buffer.size());
  for_each(
      instance, "facet::sparse::clear", size, KOKKOS_LAMBDA(int64_t i) { bytes[i] = 0; }, grain);
}

}  // namespace facet::sparse::detail
