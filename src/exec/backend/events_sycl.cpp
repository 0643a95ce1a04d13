#include <Kokkos_Macros.hpp>

#ifdef KOKKOS_ENABLE_SYCL

#include <facet/core/error.hpp>
#include <facet/core/message.hpp>

#include <Kokkos_Core.hpp>
#include <optional>

#include "exec/events.hpp"

namespace facet::detail {

struct GpuEvent {
  sycl::queue queue;
  std::optional<sycl::event> start;  ///< Only a device that can tell the time has one.
  sycl::event end;
};

namespace {

template <class Call>
auto checked(const Call& call) {
  try {
    return call();
  } catch (const sycl::exception& failure) {
    throw Error(message("the GPU has failed: ", failure.what()));
  }
}

/// A barrier that also records the time, in a queue that was not made for profiling.
sycl::event submit_tag(sycl::queue& queue) {
  return checked([&] { return sycl::ext::oneapi::experimental::submit_profiling_tag(queue); });
}

std::shared_ptr<GpuEvent> event_on(const Instance& instance) {
  const auto* exec = std::get_if<Kokkos::SYCL>(&instance);
  return exec != nullptr ? std::make_shared<GpuEvent>(GpuEvent{exec->sycl_queue(), {}, {}})
                         : nullptr;
}

}  // namespace

std::shared_ptr<GpuEvent> record_start(const Instance& instance) {
  auto event = event_on(instance);
  if (event && event->queue.get_device().has(sycl::aspect::ext_oneapi_queue_profiling_tag)) {
    event->start = submit_tag(event->queue);
  }
  return event;
}

void record_end(GpuEvent& event) {
  event.end = event.start ? submit_tag(event.queue)
                          : checked([&] { return event.queue.ext_oneapi_submit_barrier(); });
}

std::shared_ptr<GpuEvent> record_event(const Instance& instance) {
  auto event = event_on(instance);
  if (event) record_end(*event);
  return event;
}

bool is_complete(const GpuEvent& event) {
  return checked([&] {
    return event.end.get_info<sycl::info::event::command_execution_status>() ==
           sycl::info::event_command_status::complete;
  });
}

void synchronize(const GpuEvent& event) {
  checked([&] { sycl::event(event.end).wait_and_throw(); });
}

double elapsed_seconds(const GpuEvent& event) {
  if (!event.start) return 0;
  return checked([&] {
    using Time = sycl::info::event_profiling::command_end;
    const auto nanoseconds =
        event.end.get_profiling_info<Time>() - event.start->get_profiling_info<Time>();
    return static_cast<double>(nanoseconds) * 1e-9;
  });
}

bool is_on_stream_of(const GpuEvent& event, const Instance& instance) {
  const auto* exec = std::get_if<Kokkos::SYCL>(&instance);
  return exec != nullptr && exec->sycl_queue() == event.queue;
}

bool share_stream(const GpuEvent& left, const GpuEvent& right) { return left.queue == right.queue; }

void enqueue_wait(const Instance& instance, const GpuEvent& event) {
  const auto* exec = std::get_if<Kokkos::SYCL>(&instance);
  if (exec == nullptr) return synchronize(event);
  if (is_on_stream_of(event, instance)) return;
  checked([&] { exec->sycl_queue().ext_oneapi_submit_barrier({event.end}); });
}

DlpackCodes dlpack_codes() { return {}; }

}  // namespace facet::detail

#endif
