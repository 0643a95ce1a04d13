// mpiexec -n RANKS facet-bench-mpi [DEVICE]: reductions beside a bare MPI_Allreduce of their bytes.

#include <facet/device.hpp>
#include <facet/histogram.hpp>
#include <facet/mpi.hpp>

#include "support/table.hpp"

#include <mpi.h>

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

namespace facet::bench {
namespace {

/// The median over rounds of the slowest rank's time. The jobs take turns, so that they meet the
/// same noise.
void time_case(const Case& job, int calls, Times& times) {
  constexpr int rounds = 21;
  std::vector<Job> jobs;
  jobs.reserve(job.contenders.size());
  for (const Contender& contender : job.contenders) jobs.push_back(contender.prepare());
  std::vector<std::vector<double>> seconds(jobs.size());
  for (std::size_t turn = 0; turn < rounds * jobs.size(); ++turn) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int i = 0; i < calls; ++i) jobs[turn % jobs.size()]();
    double& taken = seconds[turn % jobs.size()].emplace_back((MPI_Wtime() - start) / calls);
    MPI_Allreduce(MPI_IN_PLACE, &taken, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }
  for (std::size_t k = 0; k < jobs.size(); ++k) {
    std::ranges::sort(seconds[k]);
    times[job.table + "/" + job.name][job.contenders[k].name] = seconds[k][rounds / 2];
  }
}

Job bare(int words) {
  return [from = std::vector<double>(words, 1), to = std::vector<double>(words), words]() mutable {
    MPI_Allreduce(from.data(), to.data(), words, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  };
}

template <class Sum, class Exec>
Job reduction(const Exec& exec, int bins, bool blocks) {
  const Histogram<Sum, 1, typename Exec::memory_space> local(exec, "local",
                                                             {Axis::uniform(bins, 0, 1)});
  const Kokkos::View<double*, Exec> samples("samples", 1);
  local.fill(exec, samples);
  exec.fence();
  return [=, total = local.empty_like(exec)] {
    if (blocks) return mpi::allreduce(exec, MPI_COMM_WORLD, local, total);
    mpi::iallreduce(exec, MPI_COMM_WORLD, local, total).wait();
  };
}

template <class Exec>
void run(const Exec& exec) {
  std::vector<Case> cases;
  Times times;
  for (const int bins : {100, 1000, 10'000, 100'000, 1'000'000}) {
    cases.push_back(
        {bins < 100'000 ? "small reductions" : "large reductions",
         std::to_string(bins) + " bins",
         bins < 10'000 ? Target{} : Target{.floor = 1.2},
         {{"Facet", Role::facet, [=] { return reduction<double>(exec, bins, true); }},
          {"bare", Role::floor, [=] { return bare(bins); }},
          {"bare, 5 words", Role::shown, [] { return bare(5); }},
          {"iallreduce", Role::shown, [=] { return reduction<double>(exec, bins, false); }},
          {"reproducible", Role::shown,
           [=] { return reduction<Reproducible>(exec, bins, true); }}}});
    time_case(cases.back(), std::max(200'000 / (bins + 1000), 1), times);
  }
  if (mpi::process_of(MPI_COMM_WORLD).task == 0) print_tables(std::cout, results_of(cases, times));
}

}  // namespace
}  // namespace facet::bench

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int status = 0;
  try {
    const facet::Device device =
        facet::mpi::select_device(MPI_COMM_WORLD, {}, {}, {.request = argc > 1 ? argv[1] : ""});
    const Kokkos::ScopeGuard kokkos(
        facet::initialization_settings(device).set_disable_warnings(true));
    facet::visit(device, [](const auto& exec) { facet::bench::run(exec); });
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    status = 1;
  }
  MPI_Finalize();
  return status;
}
