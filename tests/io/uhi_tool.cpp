// For the Python tests.
//   examples FOLDER       writes a file for each sort of axis and of sum
//   variances FOLDER      writes counts, sums of weights of 10, and both together, with no squares
//   copy IN OUT [NAME]    reads a histogram of any type, and writes it again

#include <facet/io/uhi.hpp>

#include <iostream>

#include "uhi_examples.hpp"

namespace {

using Exec = Kokkos::DefaultHostExecutionSpace;

template <class Sum>
using Any = facet::Histogram<Sum, facet::dynamic_rank, Kokkos::HostSpace>;

template <class Sum>
void write_examples(const std::filesystem::path& folder, const std::string& sum) {
  int number = 0;
  for (const facet::Axis& axis : facet::test::unusual_axes()) {
    const Any<Sum> histogram(Exec{}, "h", {axis, facet::Axis::uniform(2, 0, 1)},
                             {.weights = 1 + number % 3, .squares = number % 2 == 1});
    facet::test::fill_seeded(Exec{}, histogram, 1);
    facet::io::write_uhi(Exec{}, folder / (sum + std::to_string(number++) + ".json"), histogram);
  }
}

void write_variances(const std::filesystem::path& folder) {
  const Kokkos::View<int[2], Kokkos::HostSpace> samples("samples");
  const Kokkos::View<int[2], Kokkos::HostSpace> weights("weights");
  Kokkos::deep_copy(weights, 10);
  const Any<std::int64_t> counts(Exec{}, "h", {facet::Axis::uniform(2, 0, 2)});
  const Any<std::int64_t> weighted = counts.empty_like(Exec{});
  counts.reserve(Exec{}, 2);
  counts.fill(Exec{}, samples);
  weighted.fill(Exec{}, samples, weights);
  facet::io::write_uhi(Exec{}, folder / "counts.json", counts);
  facet::io::write_uhi(Exec{}, folder / "weighted.json", weighted);
  counts.merge(Exec{}, weighted);
  facet::io::write_uhi(Exec{}, folder / "both.json", counts.rebin(Exec{}, 0, 2));
}

void copy(const char* from, const std::filesystem::path& to, const char* name) {
  const facet::io::UhiFile file(from);
  const auto as = [&]<class Sum>(Sum) {
    facet::io::write_uhi(Exec{}, to, file.read<Any<Sum>>(Exec{}, name));
  };
  const facet::io::UhiInfo info = file.info(name);
  if (info.reproducible) return as(facet::Reproducible{});
  if (info.sum == facet::ElementType::i64) return as(std::int64_t{});
  if (info.sum == facet::ElementType::u64) return as(std::uint64_t{});
  if (info.sum == facet::ElementType::f64) return as(0.0);
  as(Kokkos::complex<double>{});
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));
  if (argc > 3) {
    copy(argv[2], argv[3], argc > 4 ? argv[4] : "");
    return 0;
  }
  if (std::string_view(argv[1]) == "variances") {
    write_variances(argv[2]);
    return 0;
  }
  write_examples<std::int64_t>(argv[2], "signed");
  write_examples<std::uint64_t>(argv[2], "unsigned");
  write_examples<double>(argv[2], "real");
  write_examples<Kokkos::complex<double>>(argv[2], "complex");
  write_examples<facet::Reproducible>(argv[2], "reproducible");
} catch (const facet::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
