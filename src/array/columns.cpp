#include <facet/core/message.hpp>
#include <facet/histogram/column.hpp>

#include <vector>

#include "storage.hpp"

namespace facet::detail {
namespace {

struct ArrayOrdering final : ColumnOrdering {
  void run(const Instance& exec, const std::function<void()>& fill) const override {
    for (const Array& array : arrays) check_reaches(exec, array);
    run_in_order(exec, arrays, {}, fill);
  }

  std::vector<Array> arrays;
};

}  // namespace

void append_columns(ColumnList& list, const Array& array) {
  if (array.rank() != 1 && array.rank() != 2) {
    throw ShapeError(message("a fill takes vectors and N x D points, and not the ",
                             to_string(array), "; reshape it to one of those"));
  }
  for (std::int64_t d = 0; d < (array.rank() == 1 ? 1 : array.shape()[1]); ++d) {
    const Array column = array.rank() == 1 ? array : array.at(1, d);
    list.push({column.data(), column.size(), column.strides()[0], sample_type(column.type())});
  }
  if (!list.ordering) list.ordering = std::make_unique<ArrayOrdering>();
  dynamic_cast<ArrayOrdering&>(*list.ordering).arrays.push_back(array);
}

std::span<const Array> arrays_in(const ColumnList& list) {
  if (!list.ordering) return {};
  return dynamic_cast<const ArrayOrdering&>(*list.ordering).arrays;
}

}  // namespace facet::detail
