#include "policy.hpp"

#include <algorithm>
#include <cmath>

#include "types.hpp"

namespace facet::sparse::detail {
namespace {

/// With fewer entries, starting the kernels takes most of the time, and CSR starts one.
int64_t fewest_entries(const Survey& survey) { return survey.on_host ? 1 << 12 : 1 << 20; }

/// Entries per element of the whole blocks, which is what packed pays for.
double density(const Survey& survey) {
  const auto padded = [](int64_t length) {
    return static_cast<double>(PackedLayout::blocks(length)) * PackedLayout::side;
  };
  return static_cast<double>(survey.entries) / (padded(survey.rows) * padded(survey.columns));
}

/// The packed kernels take a time per element, and the others a time per entry.
bool suits_packed(const Survey& survey) {
  if (!survey.fast_packed) return false;
  // A GPU needs many blocks to reach its pace.
  if (!survey.on_host) return density(survey) >= (survey.entries >= 1 << 24 ? 0.06 : 0.1);
  return density(survey) >= (survey.values == ElementType::f64 ? 0.4 : 0.25) &&
         PackedLayout::blocks(survey.rows) >= 2 * survey.concurrency - 1;
}

/// A row is one thread's work, which must not outlast the rest.
bool suits_short_offsets(const Survey& survey) {
  const int64_t fair_share = survey.entries / survey.concurrency;
  const bool parallel = survey.on_host
                            ? survey.concurrency == 1 || 16 * survey.longest_row <= fair_share
                            : survey.longest_row <= std::max<int64_t>(2 * fair_share, 32);
  return parallel && survey.slots.value_or(0) <= survey.entries + survey.entries / 5;
}

/// Putting x in order costs a pass over the columns.
bool suits_balanced(const Survey& survey) {
  return survey.longest_row >= 16 * groups_of(survey.rows, survey.entries) &&
         survey.longest_row >= 256 && survey.columns <= survey.entries / 2;
}

}  // namespace

bool fits_slices(int64_t rows, int64_t columns) {
  return holds(ElementType::i32, std::max(rows, columns));
}

Choice choose_form(const Survey& survey) {
  // On a GPU, one long row takes longer than starting more kernels does.
  const bool has_long_row = !survey.on_host && survey.longest_row >= 1024 && suits_balanced(survey);
  if (survey.entries < fewest_entries(survey) && !has_long_row) {
    return {Form::csr, message(survey.entries, " entries are too few to gain from another form")};
  }
  if (survey.vectors > 1) {
    return {Form::csr, message("it reads the matrix once for ", survey.vectors, " vectors")};
  }
  if (suits_packed(survey)) {
    return {Form::packed,
            message(std::lround(100 * density(survey)), "% of the elements are entries")};
  }
  if (fits_slices(survey.rows, survey.columns)) {
    if (suits_short_offsets(survey)) {
      return {Form::short_offsets, "neighbouring rows have like lengths and nearby columns"};
    }
    if (suits_balanced(survey)) {
      return {Form::balanced,
              message("the longest row has ", survey.longest_row,
                      " entries, and the mean is about ", groups_of(survey.rows, survey.entries))};
    }
  }
  return {Form::csr, "the matrix is neither dense enough, banded nor very uneven"};
}

}  // namespace facet::sparse::detail
