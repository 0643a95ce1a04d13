#include <facet/histogram/detail/team_fill.hpp>

#include "column_source.hpp"
#include "histogram/fill/fill.hpp"

#include <variant>

namespace facet::detail {
namespace {

template <Arithmetic A, class Exec>
void launch(const Exec& exec, const State& state, const FillJob& job) {
  with_source<A, Exec>(state, job.columns, [&]<class Source>(Source source) {
    const std::int64_t numbers = std::int64_t{state.sums.cells} + nan_tally + 1;
    const int passes = job.policy.passes;
    for (int pass = 0; pass < passes; ++pass) {
      if (passes > 1) source.confine(share_of(numbers, 1, pass, passes));
      TeamFill<A, Exec, Source>::launch(exec, state, job.policy, job.problem.items, source);
    }
  });
}

}  // namespace

void fill_in_teams(const Instance& exec, const State& state, const FillJob& job) {
  visit_arithmetic(job.problem.arithmetic,
                   [&]<Arithmetic A>(std::integral_constant<Arithmetic, A>) {
                     std::visit([&](const auto& space) { launch<A>(space, state, job); }, exec);
                   });
}

}  // namespace facet::detail
