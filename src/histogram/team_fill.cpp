#include <facet/histogram/detail/team_fill.hpp>

#include "column_source.hpp"
#include "fill.hpp"

#include <variant>

namespace facet::detail {
namespace {

template <Arithmetic A, class Exec>
void launch(const Exec& exec, const State& state, const FillJob& job) {
  with_source<A, Exec>(state, job.columns, [&]<class Source>(const Source& source) {
    TeamFill<A, Exec, Source>::launch(exec, state, job.policy, job.problem.items, source);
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
