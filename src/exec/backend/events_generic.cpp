#include <Kokkos_Macros.hpp>

// A build with no GPU, or with another back end, has no events. So no caller ever holds a
// `GpuEvent`.
#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP) && !defined(KOKKOS_ENABLE_SYCL)

#include "exec/events.hpp"

namespace facet::detail {

struct GpuEvent {};

std::shared_ptr<GpuEvent> record_start(const Instance& /*instance*/) { return nullptr; }

void record_end(GpuEvent& /*event*/) {}

std::shared_ptr<GpuEvent> record_event(const Instance& /*instance*/) { return nullptr; }

bool is_complete(const GpuEvent& /*event*/) { return true; }

void synchronize(const GpuEvent& /*event*/) {}

double elapsed_seconds(const GpuEvent& /*event*/) { return 0; }

bool is_on_stream_of(const GpuEvent& /*event*/, const Instance& /*instance*/) { return true; }

bool share_stream(const GpuEvent& /*left*/, const GpuEvent& /*right*/) { return true; }

void enqueue_wait(const Instance& /*instance*/, const GpuEvent& /*event*/) {}

DlpackCodes dlpack_codes() { return {}; }

}  // namespace facet::detail

#endif
