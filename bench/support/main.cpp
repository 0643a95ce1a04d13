#include <facet/device.hpp>

#include "support/bench.hpp"
#include "support/table.hpp"

#include <benchmark/benchmark.h>

#include <CLI/CLI.hpp>
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <regex>

namespace facet::bench {
namespace {

struct Options {
  std::string device;
  std::string cases;
  std::string peers;
  double seconds = 0.1;
  bool list = false;
};

/// The median time of a job. The first run warms up, unless it is so slow that it need not.
double median_seconds(const Job& job, const Job& settle, double budget) {
  std::vector<double> times;
  const auto run = [&] {
    const auto start = std::chrono::steady_clock::now();
    job();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (settle) settle();
    return taken.count();
  };
  if (const double first = run(); first > 3 * budget) return first;
  for (double spent = 0; times.size() < 3 || spent < budget; spent += times.back()) {
    times.push_back(run());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void register_case(const Case& job, double budget, Times& times) {
  const std::string row = job.table + "/" + job.name;
  for (const Contender& contender : job.contenders) {
    const auto measure = [&, row, budget](benchmark::State& state) {
      const Job prepared = contender.prepare();
      for ([[maybe_unused]] auto iteration : state) {
        const double seconds = median_seconds(prepared, job.settle, budget) / job.calls;
        state.SetIterationTime(seconds);
        double& best = times[row].try_emplace(contender.name, seconds).first->second;
        best = std::min(best, seconds);
      }
    };
    benchmark::RegisterBenchmark((row + "/" + contender.name).c_str(), measure)
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }
}

void run(const Options& options, const Device& device, const Instance& exec) {
  std::vector<Case> cases;
  add_cases(exec, cases);
  const std::regex wanted(options.cases);
  std::erase_if(cases, [&](const Case& job) {
    return !std::regex_search(job.table + "/" + job.name, wanted);
  });
  if (options.list) {
    nlohmann::json names = nlohmann::json::array();
    for (const Case& job : cases) names.push_back(job.table + "/" + job.name);
    std::cout << nlohmann::json{{"gpu", device.kind == DeviceKind::gpu}, {"cases", names}} << '\n';
    return;
  }
  if (cases.empty()) return;
  Times times;
  if (!options.peers.empty()) times = nlohmann::json::parse(std::ifstream(options.peers));
  for (const Case& job : cases) register_case(job, options.seconds, times);
  benchmark::ConsoleReporter progress(benchmark::ConsoleReporter::OO_None);
  progress.SetOutputStream(&std::cerr);
  benchmark::RunSpecifiedBenchmarks(&progress);
  std::cout << '\n'
            << device.model << ", " << device.backend << ", " << device.concurrency << " threads\n";
  print_tables(std::cout, cases, times);
}

}  // namespace
}  // namespace facet::bench

int main(int argc, char** argv) {
  facet::bench::Options options;
  CLI::App app("Times Facet beside its peers. It also takes Google Benchmark's options.");
  app.add_option("--device", options.device, "A device's name or a filter; by default the best");
  app.add_option("--cases", options.cases, "Only those whose table/case matches this expression");
  app.add_option("--seconds", options.seconds, "How long to repeat each job");
  app.add_option("--peers", options.peers, "A JSON file with the times of more peers");
  app.add_flag("--list", options.list, "Print the cases as JSON, and time nothing");
  app.allow_extras();
  CLI11_PARSE(app, argc, argv);
  std::vector<std::string> rest = app.remaining();
  std::vector<char*> arguments{argv[0]};
  for (std::string& argument : rest) arguments.push_back(argument.data());
  argc = static_cast<int>(arguments.size());
  benchmark::Initialize(&argc, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(argc, arguments.data())) return 2;

  try {
    const facet::Device device = facet::find_device(options.device);
    const Kokkos::ScopeGuard kokkos(facet::initialization_settings(device));
    facet::visit(device, [&](const auto& exec) { facet::bench::run(options, device, exec); });
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
