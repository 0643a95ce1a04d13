#include <facet/device.hpp>

#include "support/bench.hpp"
#include "support/table.hpp"

#include <benchmark/benchmark.h>

#include <CLI/CLI.hpp>
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <regex>

namespace facet::bench {
namespace {

struct Options {
  std::string device;
  std::vector<std::string> suites;
  std::string cases;
  std::string peers;
  std::string json;
  double gibibytes = 0;
  double seconds = 0.1;
  bool list = false;
};

using AddCases = void (*)(const Setting&, std::vector<Case>&);

const std::vector<std::pair<std::string, AddCases>> all_suites{
    {"histogram", add_histogram_cases},
#ifdef FACET_BENCH_HAS_SPARSE
    {"sparse", add_sparse_cases},
#endif
#ifdef FACET_BENCH_HAS_RUNTIME
    {"runtime", add_runtime_cases},     {"graph", add_graph_cases}, {"survey", add_survey_cases},
#endif
};

/// At full size, the inputs and the peers' workspace take up to 16 GiB, and 48 on a GPU.
int shrink_for(const Device& device, double gibibytes) {
  const double bytes =
      gibibytes > 0 ? gibibytes * 0x1p30 : static_cast<double>(free_memory(device));
  const double needed = (device.kind == DeviceKind::cpu ? 16 : 48) * 0x1p30;
  return bytes > 0 ? static_cast<int>(std::clamp(std::ceil(std::log2(needed / bytes)), 0.0, 10.0))
                   : 0;
}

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

void register_case(std::vector<Case>& cases, std::size_t index, double budget, Times& times) {
  const Case& job = cases[index];
  const std::string row = job.table + "/" + job.name;
  for (const Contender& contender : job.contenders) {
    const auto measure = [&, index, row, budget](benchmark::State& state) {
      // A suite's inputs go with the last case that holds them.
      for (Case& earlier : std::span(cases).first(index)) {
        for (Contender& done : earlier.contenders) done.prepare = nullptr;
      }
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

void write_json(const std::string& path, const Device& device, const std::vector<Result>& results) {
  const auto or_null = [](const auto& value) { return value ? nlohmann::json(*value) : nullptr; };
  nlohmann::json rows = nlohmann::json::array();
  for (const Result& result : results) {
    rows.push_back({{"table", result.job->table},
                    {"name", result.job->name},
                    {"seconds", result.times},
                    {"speedup", or_null(result.speedup)},
                    {"over_floor", or_null(result.over_floor)},
                    {"met", or_null(result.met())}});
  }
  const nlohmann::json all{
      {"model", device.model}, {"threads", device.concurrency}, {"rows", rows}};
  if (!(std::ofstream(path) << all.dump(1) << '\n' << std::flush))
    throw Error("cannot write " + path);
}

void run(const Options& options, const Device& device, const Instance& exec) {
  const Setting setting{exec, shrink_for(device, options.gibibytes)};
  const std::regex wanted(options.cases);
  nlohmann::json listing = nlohmann::json::array();
  Times times;
  if (!options.peers.empty()) times = nlohmann::json::parse(std::ifstream(options.peers));
  if (!options.list) {
    std::cout << device.model << ", " << device.backend << ", " << device.concurrency << " threads";
    if (setting.shrink > 0) std::cout << ", inputs cut to 1/" << (1 << setting.shrink);
    std::cout << '\n';
  }
  benchmark::ConsoleReporter progress(benchmark::ConsoleReporter::OO_None);
  progress.SetOutputStream(&std::cerr);

  std::vector<Case> cases;
  for (const auto& [suite, add_cases] : all_suites) {
    if (!options.suites.empty() && std::ranges::count(options.suites, suite) == 0) continue;
    std::vector<Case> own;
    add_cases(setting, own);
    for (Case& job : own) {
      const std::string row = job.table + "/" + job.name;
      if (!std::regex_search(row, wanted)) continue;
      listing.push_back({{"suite", suite},
                         {"name", row},
                         {"detail", job.detail},
                         {"gpu", device.kind == DeviceKind::gpu},
                         {"threads", device.concurrency},
                         {"shrink", setting.shrink}});
      cases.push_back(std::move(job));
    }
  }
  if (options.list) {
    std::cout << listing << '\n';
    return;
  }
  if (cases.empty()) throw ValueError("no case matches '" + options.cases + "'; see --list");
  for (std::size_t i = 0; i < cases.size(); ++i) register_case(cases, i, options.seconds, times);
  benchmark::RunSpecifiedBenchmarks(&progress);
  const std::vector<Result> results = results_of(cases, times);
  print_tables(std::cout, results);
  if (!options.json.empty()) write_json(options.json, device, results);
}

}  // namespace
}  // namespace facet::bench

int main(int argc, char** argv) {
  facet::bench::Options options;
  CLI::App app("Times Facet beside its peers. It also takes Google Benchmark's options.");
  app.add_option("--device", options.device, "A device's name or a filter; by default the best");
  app.add_option("--suite", options.suites, "Only these suites")
      ->check(CLI::IsMember(facet::bench::all_suites));
  app.add_option("--memory", options.gibibytes,
                 "The GiB to size the inputs for; by default all that is free")
      ->check(CLI::PositiveNumber);
  app.add_option("--cases", options.cases, "Only those whose table/case matches this expression");
  app.add_option("--seconds", options.seconds, "How long to repeat each job");
  app.add_option("--peers", options.peers, "A JSON file with the times of more peers");
  app.add_option("--json", options.json, "Also write the results to this file");
  app.add_flag("--list", options.list, "Print the cases as JSON, and time nothing");
  app.allow_extras();
  CLI11_PARSE(app, argc, argv);
  std::vector<std::string> rest = app.remaining();
  std::vector<char*> arguments{argv[0]};
  for (std::string& argument : rest) arguments.push_back(argument.data());
  argc = static_cast<int>(arguments.size());
  benchmark::Initialize(&argc, arguments.data());
  // Cases are timed in order, and each lets go of the inputs before it.
  if (std::ranges::any_of(rest, [](const std::string& one) {
        return one.find("random_interleaving") != std::string::npos;
      })) {
    std::cerr << "The cases cannot be interleaved.\n";
    return 2;
  }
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
