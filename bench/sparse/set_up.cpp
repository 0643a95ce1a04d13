#include <facet/core/message.hpp>

#include "sparse/problem.hpp"

#include <unistd.h>

#include <filesystem>
#include <memory>

#ifdef FACET_BENCH_IO
#include <facet/io/file.hpp>
#include <facet/io/matrix_market.hpp>
#endif

// peers.py reads the names of these cases.

namespace facet::bench {
namespace {

using detail::message;
using sparse::Encoding;
using sparse::Matrix;
using std::int64_t;

constexpr int64_t side_length = 1'000'000;

/// COO, whose `order` is "by rows", "by columns" or "shuffled".
Matrix ordered(const Instance& exec, int64_t entries, const std::string& order) {
  Matrix coo = scattered(exec, side_length, entries);
  if (order != "shuffled") coo = convert(exec, coo, Encoding::coo);
  if (order == "by columns") {
    const Buffer rows = coo.buffer(1);
    coo.set_buffer(coo.buffer(2), 1);
    coo.set_buffer(rows, 2);
  }
  return coo;
}

#ifdef FACET_BENCH_IO
/// Facet's own writer would sort the entries.
Job read_file(const Instance& exec, const Matrix& coo) {
  using std::filesystem::path;
  const std::shared_ptr<path> file(
      new path(std::filesystem::temp_directory_path() / message("facet-bench-", getpid(), ".mtx")),
      [](const path* name) {
        std::filesystem::remove(*name);
        delete name;
      });
  const auto values = coo.map<const double>();
  const auto rows = coo.map<const int>(1);
  const auto columns = coo.map<const int>(2);
  io::OutputFile out(*file);
  out.write(message("%%MatrixMarket matrix coordinate real general\n", side_length, " ",
                    side_length, " ", coo.entries(), "\n"));
  for (std::size_t i = 0; i < values.size(); ++i) {
    out.write(message(rows[i] + 1, " ", columns[i] + 1, " ", values[i], "\n"));
  }
  out.commit();
  return [=] { io::read_matrix_market(exec, *file); };
}
#endif

}  // namespace

void add_set_up(const Setting& setting, std::vector<Case>& cases) {
  const Instance exec = setting.exec;
  const int64_t entries = 10'000'000 >> setting.shrink;
  const auto add = [&](const char* table, const std::string& name, Target target,
                       const std::function<Job()>& prepare) {
    cases.push_back({table, name, target, {{"Facet", Role::facet, prepare}}});
  };
  for (const std::string order : {"by rows", "by columns", "shuffled"}) {
    add("COO to CSR", message(entries, " ", order), {2}, [=]() -> Job {
      return [exec, coo = ordered(exec, entries, order)] { convert(exec, coo, Encoding::csr); };
    });
#ifdef FACET_BENCH_IO
    add("reading", message(entries * 2 / 5, " ", order), {1},
        [=] { return read_file(exec, ordered(exec, entries * 2 / 5, order)); });
#endif
  }
  const auto add_plan = [&](const char* name, const std::function<Matrix()>& make) {
    add("planning", name, {}, [=]() -> Job {
      return [exec, csr = convert(exec, make(), Encoding::csr)] { sparse::Plan(exec, csr); };
    });
  };
  if (setting.shrink > 3) return;
  add_plan("f64 27-point 90^3", [=] { return stencil(exec, 90, 27); });
  add_plan("f64 R-MAT 2^20", [=] { return power_law_graph(exec, 20); });
  add_plan("f32 4096 x 11008 at 0.3", [=] { return pruned(exec, 4096, 11'008, 0.3); });
}

}  // namespace facet::bench
