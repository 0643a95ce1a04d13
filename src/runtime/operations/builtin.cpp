#include "builtin.hpp"

namespace facet {

Table Table::builtin() {
  Table table;
  detail::add_elementwise(table);
  detail::add_histograms(table);
#ifdef FACET_RUNTIME_HAS_SPARSE
  detail::add_sparse(table);
#endif
  return table;
}

void detail::add_everywhere(Table& table, std::string_view operation, Kernel kernel) {
  kernel.builtin = true;
  for (const DeviceKind kind : {DeviceKind::cpu, DeviceKind::gpu}) {
    kernel.kind = kind;
    table.add(operation, kernel);
  }
}

}  // namespace facet
