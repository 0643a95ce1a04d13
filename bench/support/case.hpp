#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace facet::bench {

enum class Role : std::uint8_t {
  facet,   ///< The time that the ratios are about; one in each case.
  peer,    ///< Another library on the same job.
  lambda,  ///< The same job, written by hand and compiled.
  floor,   ///< What no implementation can beat, such as the time to read the input.
  shown    ///< In the table, and in no ratio.
};

/// Does the job once, and waits for it.
using Job = std::function<void()>;

struct Contender {
  std::string name;
  Role role;
  std::function<Job()> prepare;  ///< Untimed. What the job holds is freed when it has been timed.
};

/// A case meets its target if it meets any part.
struct Target {
  std::optional<double> speedup{};  ///< the fastest peer's time over Facet's is at least this
  std::optional<double> floor{};    ///< Facet's time over the floor's is at most this
  std::optional<double> added{};    ///< Facet's time less the floor's is at most so many seconds
  std::optional<double>
      lambda{};  ///< For `speedup` to count, Facet's time over the lambda's is at most this
};

/// One row of a table. Its benchmarks are named `table/name/contender`.
struct Case {
  std::string table;
  std::string name;
  Target target;
  std::vector<Contender> contenders;
  int calls = 1;         ///< A job makes this many calls, and the table shows the time of one.
  Job settle{};          ///< Untimed, after each job: for jobs that only queue their work.
  std::string detail{};  ///< What the peers in Python need besides its name.
};

}  // namespace facet::bench
