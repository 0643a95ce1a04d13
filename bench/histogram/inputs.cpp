#include "histogram/inputs.hpp"

#include <cmath>
#include <variant>

namespace facet::bench {
namespace {

template <class T>
struct Draw {
  T* values;
  std::int64_t size;
  Shape shape;
  std::uint64_t seed;
  double scale;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    double x = uniform(2 * seed, i);
    const double other = uniform(2 * seed + 1, i);
    if (shape == Shape::normal) {
      x = 0.5 + 0.01 * Kokkos::sqrt(-2 * Kokkos::log(1 - x)) *
                    Kokkos::cos(2 * Kokkos::numbers::pi * other);
    } else if (shape == Shape::sorted) {
      x = (static_cast<double>(i) + 0.5) / static_cast<double>(size);
    } else if (shape == Shape::spike && other < 0.9) {
      x = 0.3141592;
    }
    values[i] = static_cast<T>(x * scale);
  }
};

template <class T, class Exec>
std::shared_ptr<void> draw(const Exec& exec, Draw<T> kernel) {
  using View = Kokkos::View<T*, Exec>;
  const auto view = std::make_shared<View>(detail::allocate<View>(exec, "input", kernel.size));
  kernel.values = view->data();
  Kokkos::parallel_for("draw", Kokkos::RangePolicy<Exec>(exec, 0, kernel.size), kernel);
  exec.fence();
  return {view, view->data()};
}

}  // namespace

Input Inputs::get(ElementType type, std::int64_t size, Shape shape, int seed, double scale) {
  std::erase_if(arrays_, [&](const auto& entry) {
    return entry.second.type != type || entry.second.size != size ||
           std::get<2>(entry.first) != scale;
  });
  Input& array = arrays_[{shape, seed, scale}];
  if (array.data) return array;
  const auto make = [&]<class T>(T) {
    const Draw<T> kernel{nullptr, size, shape, static_cast<std::uint64_t>(seed), scale};
    return std::visit([&](const auto& exec) { return draw(exec, kernel); }, exec_);
  };
  array = {type == ElementType::f32   ? make(float{})
           : type == ElementType::f64 ? make(double{})
                                      : make(std::int32_t{}),
           type, size};
  return array;
}

std::vector<double> uneven_edges(std::int64_t bins) {
  std::vector<double> edges;
  for (std::int64_t i = 0; i < bins; ++i) {
    const auto place = static_cast<double>(i);
    edges.push_back((place + 0.4 * std::sin(place * place)) / static_cast<double>(bins));
  }
  edges.push_back(1);
  return edges;
}

}  // namespace facet::bench
