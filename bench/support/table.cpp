#include "support/table.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <ostream>
#include <sstream>

namespace facet::bench {
namespace {

using Row = std::vector<std::string>;

/// Three significant digits, with no exponent.
std::string rounded(std::optional<double> value) {
  if (!value || !(*value > 0)) return "";
  std::ostringstream text;
  text << std::fixed
       << std::setprecision(std::max(2 - static_cast<int>(std::floor(std::log10(*value))), 0))
       << *value;
  return text.str();
}

Result compare(const Case& job, const std::map<std::string, double>& times) {
  std::map<Role, double> fastest;
  for (const auto& [name, seconds] : times) {
    const auto listed = std::ranges::find(job.contenders, name, &Contender::name);
    double& best =
        fastest.try_emplace(listed == job.contenders.end() ? Role::peer : listed->role, seconds)
            .first->second;
    best = std::min(best, seconds);
  }
  Result result{&job, times, fastest[Role::facet]};
  if (fastest.contains(Role::peer)) result.speedup = fastest[Role::peer] / result.facet;
  if (fastest.contains(Role::floor)) result.over_floor = result.facet / fastest[Role::floor];
  if (fastest.contains(Role::lambda)) result.over_lambda = result.facet / fastest[Role::lambda];
  return result;
}

void print_rows(std::ostream& out, std::vector<Row> rows) {
  std::vector<std::size_t> widths(rows[0].size(), 3);
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  Row& rule = *rows.emplace(rows.begin() + 1);
  for (const std::size_t width : widths)
    rule.push_back(std::string(width - 1, '-') + (rule.empty() ? '-' : ':'));
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      out << "| " << (i == 0 ? std::left : std::right) << std::setw(static_cast<int>(widths[i]))
          << row[i] << ' ';
    }
    out << "|\n";
  }
}

void print_table(std::ostream& out, const std::vector<Result>& results) {
  Row names;
  const auto note = [&](const std::string& name) {
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  };
  for (const Result& result : results) {
    for (const Contender& contender : result.job->contenders) {
      if (result.times.contains(contender.name)) note(contender.name);
    }
    for (const auto& entry : result.times) note(entry.first);
  }
  const bool brief = std::ranges::max(results, {}, &Result::facet).facet < 1e-4;
  std::vector<Row> rows{{results[0].job->table + (brief ? ", in us" : ", in ms")}};
  rows[0].insert(rows[0].end(), names.begin(), names.end());
  const bool has_lambda = results[0].over_lambda.has_value();
  if (has_lambda) rows[0].emplace_back("Facet / lambda");
  rows[0].insert(rows[0].end(), {"peer / Facet", "Facet / floor", "target"});

  int judged = 0;
  int met = 0;
  int compared = 0;
  double logarithms = 0;
  for (const Result& result : results) {
    Row& row = rows.emplace_back(Row{result.job->name});
    for (const std::string& name : names) {
      row.push_back(
          result.times.contains(name) ? rounded(result.times.at(name) * (brief ? 1e6 : 1e3)) : "");
    }
    if (has_lambda) row.push_back(rounded(result.over_lambda));
    const std::optional<bool> verdict = result.met();
    row.insert(row.end(), {rounded(result.speedup), rounded(result.over_floor),
                           !verdict   ? ""
                           : *verdict ? "met"
                                      : "MISSED"});
    judged += verdict ? 1 : 0;
    met += verdict.value_or(false) ? 1 : 0;
    compared += result.speedup ? 1 : 0;
    logarithms += std::log(result.speedup.value_or(1));
  }
  print_rows(out << '\n', rows);
  out << '\n' << met << " of " << judged << " targets met.";
  if (compared > 0)
    out << " Geometric mean of peer / Facet: " << rounded(std::exp(logarithms / compared)) << '.';
  out << '\n';
}

}  // namespace

std::optional<bool> Result::met() const {
  const Target& target = job->target;
  if (target.added && over_floor && facet - facet / *over_floor <= *target.added) return true;
  const bool by_peer = target.speedup && speedup;
  const bool by_floor = target.floor && over_floor;
  const bool near_lambda = !target.lambda || over_lambda <= target.lambda;
  if ((by_peer && *speedup >= *target.speedup && near_lambda) ||
      (by_floor && *over_floor <= *target.floor))
    return true;
  return by_peer || (over_floor && (target.floor || target.added) && !target.speedup)
             ? std::optional(false)
             : std::nullopt;
}

std::vector<Result> results_of(std::span<const Case> cases, const Times& times) {
  std::vector<Result> results;
  for (const Case& job : cases) {
    const auto found = times.find(job.table + "/" + job.name);
    if (found != times.end() && found->second.contains(job.contenders[0].name))
      results.push_back(compare(job, found->second));
  }
  return results;
}

void print_tables(std::ostream& out, std::span<const Result> results) {
  std::vector<std::vector<Result>> tables;
  for (const Result& result : results) {
    auto table = std::ranges::find(tables, result.job->table,
                                   [](const auto& rows) { return rows[0].job->table; });
    if (table == tables.end()) table = tables.emplace(tables.end());
    table->push_back(result);
  }
  for (const auto& table : tables) print_table(out, table);
}

}  // namespace facet::bench
