// libFuzzer's target for the parser that FACET_FUZZ names. Any input gives a result or a
// `facet::Error`, and what was read must survive being written and read again.

#include <facet/device.hpp>
#include <facet/graph.hpp>
#include <facet/io.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>

bool facet_fuzz_was_taken = false;

namespace {

using namespace facet;
using Host = Kokkos::DefaultHostExecutionSpace;

/// Larger results are as valid, but would spend the time and memory that the search needs.
constexpr std::int64_t most_elements = 1 << 14;

void require(bool holds) {
  if (!holds) throw std::logic_error("the parser's result is wrong");
}

/// A file in memory with these contents, until the next call.
std::string file_with(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  require(ftruncate(file, 0) == 0 &&
          pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return "/proc/self/fd/" + std::to_string(file);
}

void npy(std::string_view bytes) {
  io::NpyFile file(file_with(bytes));
  const std::size_t size = static_cast<std::size_t>(file.size()) * size_of(file.type());
  require(size <= bytes.size());
  for (const io::Order order : {io::Order::c, io::Order::fortran}) {
    const auto* data = static_cast<const char*>(file.read(0, file.size(), order));
    require(std::string(data, data + size).size() == size);
  }
}

void matrix_market([[maybe_unused]] std::string_view bytes) {
#ifdef FACET_HAS_SPARSE
  const sparse::Format coo{.encoding = sparse::Encoding::coo};  // CSR takes memory for each row.
  const sparse::Matrix matrix = io::read_matrix_market(Host(), file_with(bytes), coo);
  try {
    sparse::validate(Host(), matrix);
  } catch (const Error&) {
    require(false);
  }
#endif
}

template <class Sum>
void rewrite(const io::UhiFile& file, const std::string& name) {
  using Kept = Histogram<Sum, dynamic_rank, Kokkos::HostSpace>;
  const auto text_of = [](const Kept& histogram) {
    std::ostringstream text;
    io::write_uhi(Host(), text, histogram);
    return text.str();
  };
  const std::string first = text_of(file.read<Kept>(Host(), name));
  try {
    require(text_of(io::read_uhi<Kept>(Host(), file_with(first))) == first);
  } catch (const Error& error) {
    throw std::logic_error(error.what());
  }
}

void uhi(std::string_view bytes) {
  const io::UhiFile file(file_with(bytes));
  for (const std::string& name : file.names()) {
    const io::UhiInfo info = file.info(name);
    std::int64_t cells = 1;
    for (const Axis& axis : info.axes) cells = std::min(cells * axis.extent(), most_elements);
    if (cells == most_elements) continue;
    using enum ElementType;
    (info.reproducible ? rewrite<Reproducible>
     : info.sum == i64 ? rewrite<std::int64_t>
     : info.sum == u64 ? rewrite<std::uint64_t>
     : info.sum == f64 ? rewrite<double>
                       : rewrite<Kokkos::complex<double>>)(file, name);
  }
}

void device(std::string_view text) {
  static const std::vector<Device> machine = devices();
  require(!parse_device_request(text).empty());
  const Device found = select_device({}, {}, {.request = std::string(text), .among = machine});
  require(find_device(found.name) == found);
}

void expression(std::string_view text) {
  Graph graph;
  for (const char* name : {"x", "y", "k"}) graph.input(name);
  graph.output("out", graph.parse(text));
  if (text.find("histogram") != std::string::npos || text.find("bincount") != std::string::npos) {
    return;  // Their results may be of any size.
  }
  static Context context;
  static const std::vector<Value> inputs{
      Array::from_values(Host(), std::vector{1.5F, -0.0F, 3e38F}),
      Array::from_values(Host(), std::vector{0.0, 2.0, -1e300, 1.0, 7.0, 9.0}).reshaped({2, 3}),
      Array::from_values(Host(), std::vector<std::int8_t>{-128, 0, 5})};
  Executor(context, graph, {.instance = Host()}).run(inputs);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Kokkos::ScopeGuard kokkos(
      Kokkos::InitializationSettings().set_num_threads(1).set_disable_warnings(true));
  static const char* const name = std::getenv("FACET_FUZZ");
  static const auto parse = std::map<std::string, void (*)(std::string_view)>{
      {"npy", npy},
      {"matrix_market", matrix_market},
      {"uhi", uhi},
      {"device", device},
      {"expression",
       expression}}.at(name != nullptr ? name : "");
  try {
    parse({reinterpret_cast<const char*>(data), size});
    facet_fuzz_was_taken = true;
  } catch (const Error&) {
    facet_fuzz_was_taken = false;
  }
  return 0;
}
