#include <Kokkos_Macros.hpp>

// A build with no GPU, or with another back end, has no events. So no caller ever holds one.
#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP) && !defined(KOKKOS_ENABLE_SYCL)

#include "exec/events.hpp"

namespace facet::detail {

struct Marks {};

std::shared_ptr<Marks> mark_start(const Instance& /*instance*/) { return nullptr; }

void mark_end(Marks& /*marks*/) {}

std::shared_ptr<Marks> mark(const Instance& /*instance*/) { return nullptr; }

bool has_passed(const Marks& /*marks*/) { return true; }

void wait_for(const Marks& /*marks*/) {}

double seconds_of(const Marks& /*marks*/) { return 0; }

bool is_on(const Marks& /*marks*/, const Instance& /*instance*/) { return true; }

bool share_queue(const Marks& /*left*/, const Marks& /*right*/) { return true; }

void enqueue_wait(const Instance& /*instance*/, const Marks& /*marks*/) {}

DlpackCodes dlpack_codes() { return {}; }

}  // namespace facet::detail

#endif
