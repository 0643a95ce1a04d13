#include <facet/device/backend/gpu_runtime.hpp>

#ifdef FACET_GPU

#include <facet/core/error.hpp>
#include <facet/core/message.hpp>

#include "exec/events.hpp"

namespace facet::detail {

struct GpuEvent {
  explicit GpuEvent(const gpu::Space& exec)
      : stream(gpu::stream_of(exec)), ordinal(gpu::ordinal_of(exec)) {}
  GpuEvent(const GpuEvent&) = delete;
  GpuEvent& operator=(const GpuEvent&) = delete;

  // This does not block: the GPU runtime keeps an unfinished event until it is complete.
  ~GpuEvent() {
    if (start != nullptr) (void)FACET_GPU(EventDestroy)(start);
    if (end != nullptr) (void)FACET_GPU(EventDestroy)(end);
  }

  FACET_GPU(Stream_t) stream;
  int ordinal;
  FACET_GPU(Event_t) start = nullptr;
  FACET_GPU(Event_t) end = nullptr;
};

namespace {

void check(gpu::Status status) {
  if (!gpu::succeeded(status)) throw Error(message("the GPU has failed: ", gpu::describe(status)));
}

void record(const GpuEvent& event, FACET_GPU(Event_t) & handle) {
  check(FACET_GPU(SetDevice)(event.ordinal));  // Kokkos does so before each of its own calls.
  check(FACET_GPU(EventCreate)(&handle));
  check(FACET_GPU(EventRecord)(handle, event.stream));
}

std::shared_ptr<GpuEvent> record_new(const Instance& instance,
                                     FACET_GPU(Event_t) GpuEvent::* which) {
  const auto* exec = std::get_if<gpu::Space>(&instance);
  if (exec == nullptr) return nullptr;
  auto event = std::make_shared<GpuEvent>(*exec);
  record(*event, (*event).*which);
  return event;
}

}  // namespace

std::shared_ptr<GpuEvent> record_start(const Instance& instance) {
  return record_new(instance, &GpuEvent::start);
}

void record_end(GpuEvent& event) { record(event, event.end); }

std::shared_ptr<GpuEvent> record_event(const Instance& instance) {
  return record_new(instance, &GpuEvent::end);
}

bool is_complete(const GpuEvent& event) {
  const gpu::Status status = FACET_GPU(EventQuery)(event.end);
  if (status != FACET_GPU(ErrorNotReady)) check(status);
  return gpu::succeeded(status);
}

void synchronize(const GpuEvent& event) { check(FACET_GPU(EventSynchronize)(event.end)); }

double elapsed_seconds(const GpuEvent& event) {
  if (event.start == nullptr) return 0;
  float milliseconds = 0;
  check(FACET_GPU(EventElapsedTime)(&milliseconds, event.start, event.end));
  return milliseconds * 1e-3;
}

bool is_on_stream_of(const GpuEvent& event, const Instance& instance) {
  const auto* exec = std::get_if<gpu::Space>(&instance);
  return exec != nullptr && gpu::stream_of(*exec) == event.stream &&
         gpu::ordinal_of(*exec) == event.ordinal;
}

bool share_stream(const GpuEvent& left, const GpuEvent& right) {
  return left.stream == right.stream && left.ordinal == right.ordinal;
}

void enqueue_wait(const Instance& instance, const GpuEvent& event) {
  const auto* exec = std::get_if<gpu::Space>(&instance);
  if (exec == nullptr) return synchronize(event);
  if (is_on_stream_of(event, instance)) return;
  check(FACET_GPU(StreamWaitEvent)(gpu::stream_of(*exec), event.end, 0));
}

DlpackCodes dlpack_codes() {
#ifdef KOKKOS_ENABLE_CUDA
  return {.own = 2, .shared = 13, .pinned = 3};
#else
  return {.own = 10, .pinned = 11};
#endif
}

}  // namespace facet::detail

#endif
