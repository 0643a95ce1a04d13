#include <facet/sparse/plan.hpp>

#include <array>
#include <utility>

#include "balance.hpp"
#include "policy.hpp"
#include "sliced_ell.hpp"
#include "sparse/convert/entries.hpp"
#include "sparse/products/product.hpp"

namespace facet::sparse {
namespace detail {

struct Prepared {
  PlanReport report;
  Multiplier multiplier;
};

namespace {

Prepared prepare_direct(const Instance& instance, const Matrix& matrix, const Choice& choice) {
  const Descriptor& descriptor = matrix.descriptor();
  std::size_t bytes =
      descriptor.encoding() == Encoding::packed ? packed_workspace(instance, matrix) : 0;
  for (int buffer = 0; buffer < descriptor.buffers(); ++buffer) bytes += descriptor.size(buffer);
  return {{choice.form, choice.reason, bytes}, direct_multiplier(instance, matrix)};
}

int64_t longest_row(const Instance& instance, int64_t rows, const int64_t* pointers) {
  const AtomicMinimum minimum(instance);
  const auto report = minimum.reporter();
  const auto measure = KOKKOS_LAMBDA(int64_t row) { report(pointers[row] - pointers[row + 1]); };
  for_each(instance, "facet::sparse::features", rows, measure, grain);
  return -minimum.result().value_or(0);
}

int64_t entries_in_rows_wider_than(const Instance& instance, const Entries& entries,
                                   const int64_t* pointers, int64_t width) {
  const Elements column = entries.column.elements;
  const auto count = KOKKOS_LAMBDA(int64_t row) {
    const int64_t first = pointers[row];
    const int64_t last = pointers[row + 1];
    return last > first && column.index(last - 1) - column.index(first) > width ? last - first : 0;
  };
  return Compaction(instance, "facet::sparse::features", entries.rows, count).total();
}

/// Chooses the balanced form's layout, and counts only the features that the choice depends on.
Balancing balancing_for(const Instance& instance, const Entries& entries, const int64_t* pointers,
                        Features features) {
  if (choose_balancing(features).reorder_columns) {
    features.popular_entries = entries_in_columns_with(instance, entries, popular_uses(features));
  }
  if (choose_balancing(features).panels > 1) {
    features.scattered_entries =
        entries_in_rows_wider_than(instance, entries, pointers, panel_columns(features));
  }
  return choose_balancing(features);
}

/// Chooses a form for the canonical entries of op(A), and builds it.
Prepared prepare(const Instance& instance, const Entries& entries, const PlanOptions& options) {
  const Storage<int64_t> row_starts(instance, "sparse::pointers", entries.rows + 1);
  find_pointers(instance, entries, contiguous(row_starts.data, ElementType::i64));
  const int64_t* const pointers = row_starts.data;
  Features features{.device = limits_of(instance),
                    .packed_lanes = packed_lanes(instance, entries.value_type()),
                    .values = entries.value_type(),
                    .vectors = options.vectors,
                    .rows = entries.rows,
                    .columns = entries.columns,
                    .entries = entries.count,
                    .longest_row = longest_row(instance, entries.rows, pointers)};
  const auto choose = [&] {
    return options.form ? Choice{*options.form, "it was asked for"} : choose_form(features);
  };

  Choice choice = choose();
  if (choice.form == Form::short_offsets) {
    const Segments rows = whole_rows(instance, entries.rows, pointers);
    SlicedEll slices = count_steps(instance, entries, rows, slice_lanes(features.device), true);
    features.slots = slices.steps * slices.lanes;
    choice = choose();
    if (choice.form == Form::short_offsets) {
      fill_slices(instance, entries, rows, slices);
      return {{choice.form, choice.reason, slices.bytes()}, sliced_multiplier(slices)};
    }
  }
  if (choice.form == Form::balanced) {
    const BalancedMatrix balanced =
        balance(instance, entries, pointers, balancing_for(instance, entries, pointers, features));
    return {{choice.form, choice.reason, balanced.bytes()},
            balanced_multiplier(instance, balanced)};
  }
  const Format format{.encoding = choice.form == Form::packed ? Encoding::packed : Encoding::csr};
  return prepare_direct(instance, encode(instance, entries, format), choice);
}

void check_options(const Descriptor& descriptor, const PlanOptions& options) {
  if (options.vectors < 1) {
    throw ValueError(message("a plan is for at least 1 vector, not ", options.vectors));
  }
  if ((options.form == Form::short_offsets || options.form == Form::balanced) &&
      !fits_slices(descriptor.rows(), descriptor.columns())) {
    throw LimitError(message("the form '", name(*options.form), "' takes fewer than 2^31 rows and ",
                             "columns, and so not the ", to_string(descriptor)));
  }
}

}  // namespace
}  // namespace detail

std::string_view name(Form form) {
  constexpr std::array<std::string_view, 5> names{"csr", "packed", "short offsets", "balanced",
                                                  "as given"};
  return names.at(static_cast<std::size_t>(form));
}

std::string to_string(const PlanReport& report) {
  return detail::message(name(report.form), ", ", report.bytes, " bytes: ", report.reason);
}

struct Plan::State {
  Location location;
  Descriptor descriptor;
  bool transposed;
  std::optional<Matrix> given;  ///< Set for `Form::as_given`, which stores no transpose.
  detail::Prepared prepared;
};

Plan::Plan(const Instance& instance, const Matrix& matrix, const PlanOptions& options) {
  const facet::detail::DefaultFloatMode mode;
  const Descriptor& descriptor = matrix.descriptor();
  const bool transposed = options.operation == Operation::transposed;
  detail::check_options(descriptor, options);
  const int64_t rows = transposed ? descriptor.columns() : descriptor.rows();
  state_ = std::make_unique<State>(State{instance, descriptor, transposed, std::nullopt, {}});
  if (options.form == Form::as_given) {
    validate(instance, matrix);
    state_->given = matrix;
    state_->prepared =
        detail::prepare_direct(instance, matrix, {Form::as_given, "it was asked for"});
    return;
  }
  const Descriptor pointers =
      Descriptor::csr(rows, 0, 0, ElementType::f64, ElementType::i64, ElementType::i64);
  facet::detail::check_fits(instance, "sparse::pointers", pointers.size(2));
  validate(instance, matrix);
  detail::Entries entries = detail::list_entries(instance, matrix);
  if (transposed) entries.transpose();
  const ElementType values = entries.value_type();
  state_->prepared =
      detail::prepare(instance, detail::canonical(instance, std::move(entries), values), options);
}

Plan::Plan(Plan&& other) noexcept = default;
Plan& Plan::operator=(Plan&& other) noexcept = default;
Plan::~Plan() = default;

const PlanReport& Plan::report() const { return state_->prepared.report; }

void Plan::multiply(const Instance& instance, const Matrix& x, const Matrix& y,
                    const Factors& factors) const {
  run(instance, detail::vectors_of(instance, x, false), detail::vectors_of(instance, y, true),
      factors);
}

void Plan::run(const Instance& instance, const detail::Vectors& x, const detail::Vectors& y,
               const Factors& factors) const {
  const facet::detail::DefaultFloatMode mode;
  const State& state = *state_;
  if (instance.index() != state.location.instance.index() || !reaches(instance, state.location)) {
    throw UnreachableError(detail::message("this plan is in ", to_string(state.location),
                                           "; make another in ", to_string(Location(instance))));
  }
  if (state.given) detail::check_operand(instance, *state.given, y);
  detail::Product product{x, y, factors.alpha, factors.beta, state.transposed};
  if (!detail::start_product(instance, state.descriptor, product)) return;
  product.transposed = state.transposed && state.given;
  state.prepared.multiplier(instance, product);
}

}  // namespace facet::sparse
