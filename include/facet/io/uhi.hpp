#pragma once

#include <facet/histogram/histogram.hpp>
#include <facet/io/detail/readable.hpp>
#include <facet/io/file.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <filesystem>
#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// Histograms as UHI JSON, which boost-histogram and hist load. docs/files.md defines the format.

namespace facet::io {

namespace detail {

/// Passes the text for a histogram in host memory to `write`, piece by piece.
void write_uhi(const facet::detail::State& host,
               const std::function<void(std::string_view)>& write);

struct UhiDocument;

template <class T>
struct HistogramTraits;

template <class S, int R, class M>
struct HistogramTraits<Histogram<S, R, M>> {
  using Sum = S;
  using Memory = M;
  using OnHost = Histogram<S, R, Kokkos::HostSpace>;
  static constexpr int rank = R;
};

}  // namespace detail

/// A `Histogram` in memory that `Exec` reaches.
template <class T, class Exec>
concept HistogramOn = Reaches<Exec, typename detail::HistogramTraits<T>::Memory>;

/// Writes all that `histogram` holds after the work queued on `exec`, through an `OutputFile`. It
/// blocks. Throws `FileError`, and as `Histogram::tallies` does.
template <ExecutionSpace Exec, HistogramOn<Exec> HistogramType>
void write_uhi(const Exec& exec, const std::filesystem::path& path,
               const HistogramType& histogram) {
  const auto host = detail::readable(exec, histogram);
  OutputFile file(path);
  detail::write_uhi(host.impl_state(), [&](std::string_view text) { file.write(text); });
  file.commit();
}

/// The same text, to a stream whose state the caller checks.
template <ExecutionSpace Exec, HistogramOn<Exec> HistogramType>
void write_uhi(const Exec& exec, std::ostream& stream, const HistogramType& histogram) {
  detail::write_uhi(detail::readable(exec, histogram).impl_state(),
                    [&](std::string_view text) { stream << text; });
}

/// All that a stored histogram holds but its sums.
struct UhiInfo {
  std::string label;
  std::vector<Axis> axes;
  ElementType sum = ElementType::f64;  ///< `i64`, `u64`, `f64` or `c128`
  bool reproducible = false;           ///< Its `Sum` is `Reproducible`.
  HistogramOptions options;            ///< Only `weights` and `squares` come from the file.
  Tallies tallies;
};

/// A file of UHI histograms, written by Facet or by another library. Where a member takes the name
/// of a histogram, a file that holds just one needs none; `ValueError` lists those there are.
class UhiFile {
 public:
  /// Parses the file, and needs no running Kokkos. Throws `FileError` and `FormatError`.
  explicit UhiFile(const std::filesystem::path& path);

  /// The names of its histograms, sorted.
  [[nodiscard]] std::vector<std::string> names() const;

  /// Throws `FormatError`, also for axes or storage that Facet has no match for, and `LimitError`.
  [[nodiscard]] UhiInfo info(std::string_view name = {}) const;

  /// A new histogram with the stored contents. It blocks. Throws as `info` and the
  /// histogram's constructor do, `TypeError` for another `Sum`, and `ShapeError` for another rank.
  template <class HistogramType, ExecutionSpace Exec>
    requires HistogramOn<HistogramType, Exec>
  [[nodiscard]] HistogramType read(const Exec& exec, std::string_view name = {}) const {
    using Traits = detail::HistogramTraits<HistogramType>;
    const UhiInfo stored = info(name);
    require(stored, facet::detail::sum_type<typename Traits::Sum>(), Traits::rank);
    const auto on_host = [&](const auto& space) {
      typename Traits::OnHost host(space, stored.label, stored.axes, stored.options);
      space.fence("facet::io::read_uhi");
      load(name, host.impl_state(), stored.tallies);
      return host;
    };
    if constexpr (std::same_as<HistogramType, typename Traits::OnHost>) {
      return on_host(exec);
    } else {
      const auto host = on_host(Kokkos::DefaultHostExecutionSpace{});
      HistogramType copy = host.template copy_to<typename Traits::Memory>(exec);
      exec.fence("facet::io::read_uhi");
      return copy;
    }
  }

 private:
  void require(const UhiInfo& stored, facet::detail::SumType sum, int rank) const;
  void load(std::string_view name, const facet::detail::State& host, Tallies tallies) const;

  std::shared_ptr<const detail::UhiDocument> document_;
};

/// `UhiFile(path).read<HistogramType>(exec, name)`.
template <class HistogramType, ExecutionSpace Exec>
  requires HistogramOn<HistogramType, Exec>
[[nodiscard]] HistogramType read_uhi(const Exec& exec, const std::filesystem::path& path,
                                     std::string_view name = {}) {
  return UhiFile(path).read<HistogramType>(exec, name);
}

}  // namespace facet::io
