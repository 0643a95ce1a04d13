#include <Kokkos_Macros.hpp>

#ifdef KOKKOS_ENABLE_SYCL

#include <facet/core/error.hpp>
#include <facet/core/message.hpp>

#include <Kokkos_Core.hpp>
#include <optional>

#include "exec/events.hpp"

namespace facet::detail {

struct Marks {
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

std::shared_ptr<Marks> marks_on(const Instance& instance) {
  const auto* exec = std::get_if<Kokkos::SYCL>(&instance);
  return exec != nullptr ? std::make_shared<Marks>(Marks{exec->sycl_queue(), {}, {}}) : nullptr;
}

}  // namespace

std::shared_ptr<Marks> mark_start(const Instance& instance) {
  auto marks = marks_on(instance);
  if (marks && marks->queue.get_device().has(sycl::aspect::ext_oneapi_queue_profiling_tag)) {
    marks->start = submit_tag(marks->queue);
  }
  return marks;
}

void mark_end(Marks& marks) {
  marks.end = marks.start ? submit_tag(marks.queue)
                          : checked([&] { return marks.queue.ext_oneapi_submit_barrier(); });
}

std::shared_ptr<Marks> mark(const Instance& instance) {
  auto marks = marks_on(instance);
  if (marks) mark_end(*marks);
  return marks;
}

bool has_passed(const Marks& marks) {
  return checked([&] {
    return marks.end.get_info<sycl::info::event::command_execution_status>() ==
           sycl::info::event_command_status::complete;
  });
}

void wait_for(const Marks& marks) {
  checked([&] { sycl::event(marks.end).wait_and_throw(); });
}

double seconds_of(const Marks& marks) {
  if (!marks.start) return 0;
  return checked([&] {
    using Time = sycl::info::event_profiling::command_end;
    const auto nanoseconds =
        marks.end.get_profiling_info<Time>() - marks.start->get_profiling_info<Time>();
    return static_cast<double>(nanoseconds) * 1e-9;
  });
}

bool is_on(const Marks& marks, const Instance& instance) {
  const auto* exec = std::get_if<Kokkos::SYCL>(&instance);
  return exec != nullptr && exec->sycl_queue() == marks.queue;
}

bool share_queue(const Marks& left, const Marks& right) { return left.queue == right.queue; }

void enqueue_wait(const Instance& instance, const Marks& marks) {
  const auto* exec = std::get_if<Kokkos::SYCL>(&instance);
  if (exec == nullptr) return wait_for(marks);
  if (is_on(marks, instance)) return;
  checked([&] { exec->sycl_queue().ext_oneapi_submit_barrier({marks.end}); });
}

DlpackCodes dlpack_codes() { return {}; }

}  // namespace facet::detail

#endif
