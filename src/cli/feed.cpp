#include "feed.hpp"

#include <facet/core/message.hpp>
#include <facet/device.hpp>
#include <facet/ops/context.hpp>

#include <algorithm>
#include <utility>

#include "../histogram/summary.hpp"
#include "progress.hpp"

// Chooses the device, and takes the files through it in pieces.

namespace facet::cli {
namespace {

using HostColumn = Column<Kokkos::HostSpace>;

/// The elements of a piece, so that those of all files together take 64 MiB.
std::int64_t piece_of(std::span<const io::NpyFile> files) {
  std::size_t bytes = 0;
  for (const io::NpyFile& file : files) bytes += size_of(file.type());
  return static_cast<std::int64_t>((std::size_t{64} << 20U) / bytes);
}

/// Calls `body(first, count)` for each piece of the files.
template <class Body>
void in_pieces(std::span<io::NpyFile> files, const char* task, const Body& body) {
  const std::int64_t size = files[0].size();
  const std::int64_t piece = piece_of(files);
  Progress progress(task);
  std::int64_t first = 0;
  do {  // Even an empty file has its type checked.
    if (size > piece) progress.show(first, size);
    body(first, std::min(piece, size - first));
    first += piece;
  } while (first < size);
  for (io::NpyFile& file : files) file.read(0, 0, file.order());  // Lets go of the last piece.
}

/// This runs on the host, which has the data, and would spend longer on sending it to a GPU.
Axis axis_for(io::NpyFile& file, const Bins& bins) {
  const Kokkos::DefaultHostExecutionSpace host;
  const auto column = [&](std::int64_t first, std::int64_t count) {
    return HostColumn(file.read(first, count, file.order()), file.type(), count);
  };
  if (std::holds_alternative<Axis>(bins.choice()) || kind_of(file.type()) == ElementKind::complex) {
    return choose_axis(host, column(0, 0), bins);
  }
  if (std::holds_alternative<BinRule>(bins.choice())) {
    Axis axis = choose_axis(host, column(0, file.size()), bins);
    column(0, 0);
    return axis;
  }
  // The extremes of the pieces have the range of the whole, and a long double holds any of them.
  std::vector<long double> extremes;
  const auto add_extremes = [&](std::int64_t first, std::int64_t count) {
    const auto found = detail::find_extremes(host, column(first, count).impl_raw());
    if (found.empty()) return;
    for (const detail::Exact end : {found.least, found.greatest}) {
      extremes.push_back(static_cast<long double>(end.major) + end.minor);
    }
  };
  if (!bins.options().range) in_pieces({&file, 1}, "finding the range", add_extremes);
  return detail::choose_axis(
      host, {extremes.data(), std::ssize(extremes), 1, detail::SampleType::long_double}, bins);
}

/// Placed before Kokkos starts, since that must start on the chosen GPU.
Device place_fill(const DeviceChoice& choice, std::span<const io::NpyFile> files,
                  const Table& table) {
  PlacementQuery query{.operation = "fill", .request = choice.request, .soft = choice.soft};
  for (const io::NpyFile& file : files) query.types.push_back(file.type());
  const std::vector<Device> machine = devices();
  return machine[place(machine, table.kernels("fill"), query).device];
}

AnyHistogram fill(Context& context, const Device& device, std::span<io::NpyFile> files,
                  const std::vector<Axis>& axes) {
  const ElementType sum =
      sum_type_for(files.size() > axes.size() ? files.back().type() : ElementType::i64);
  // Squares give readers the right errors for real weights. Integer weights count repeats.
  const AnyHistogram histogram(context.instance(device.name), "histogram", axes, sum,
                               {.squares = !types::integers.has(sum)});
  const auto is_fortran = [](const io::NpyFile& file) { return file.order() != io::Order::c; };
  const auto order =
      std::all_of(files.begin(), files.end(), is_fortran) ? io::Order::fortran : io::Order::c;

  in_pieces(files, "filling", [&](std::int64_t first, std::int64_t count) {
    std::vector<Value> pieces;
    for (io::NpyFile& file : files) {
      pieces.emplace_back(Array::wrap(Kokkos::DefaultHostExecutionSpace(),
                                      file.read(first, count, order), file.type(), {count}, {1}));
    }
    // The next read reuses the pieces' memory.
    context.call("fill", pieces, {.device = device.name, .outputs = {histogram}}).event.wait();
  });
  return histogram.impl_on_host();
}

}  // namespace

void with_histogram(const DeviceChoice& choice, std::span<io::NpyFile> files,
                    const std::vector<Bins>& bins,
                    const std::function<void(const AnyHistogram&)>& use) {
  Table table = Table::builtin();
  const Device device = place_fill(choice, files, table);
  const Kokkos::ScopeGuard kokkos(initialization_settings(device).set_disable_warnings(true));
  std::vector<Axis> axes;
  for (std::size_t i = 0; i < bins.size(); ++i) {
    try {
      axes.push_back(axis_for(files[i], bins[i]));
    } catch (const Error& error) {
      throw Error(detail::message(files[i].path().string(), ": ", error.what()));
    }
  }
  Context context({}, std::move(table));
  use(fill(context, device, files, axes));
}

}  // namespace facet::cli
