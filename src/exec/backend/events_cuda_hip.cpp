#include <facet/device/backend/gpu_runtime.hpp>

#ifdef FACET_GPU

#include <facet/core/error.hpp>
#include <facet/core/message.hpp>

#include "exec/events.hpp"

namespace facet::detail {

struct Marks {
  explicit Marks(const gpu::Space& exec)
      : stream(gpu::stream_of(exec)), ordinal(gpu::ordinal_of(exec)) {}
  Marks(const Marks&) = delete;
  Marks& operator=(const Marks&) = delete;

  // The runtime keeps an event that is still awaited until it has passed, without blocking here.
  ~Marks() {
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

void record(const Marks& marks, FACET_GPU(Event_t) & event) {
  check(FACET_GPU(SetDevice)(marks.ordinal));  // Kokkos does so before each of its own calls.
  check(FACET_GPU(EventCreate)(&event));
  check(FACET_GPU(EventRecord)(event, marks.stream));
}

std::shared_ptr<Marks> mark_one(const Instance& instance, FACET_GPU(Event_t) Marks::* which) {
  const auto* exec = std::get_if<gpu::Space>(&instance);
  if (exec == nullptr) return nullptr;
  auto marks = std::make_shared<Marks>(*exec);
  record(*marks, (*marks).*which);
  return marks;
}

}  // namespace

std::shared_ptr<Marks> mark_start(const Instance& instance) {
  return mark_one(instance, &Marks::start);
}

void mark_end(Marks& marks) { record(marks, marks.end); }

std::shared_ptr<Marks> mark(const Instance& instance) { return mark_one(instance, &Marks::end); }

bool has_passed(const Marks& marks) {
  const gpu::Status status = FACET_GPU(EventQuery)(marks.end);
  if (status != FACET_GPU(ErrorNotReady)) check(status);
  return gpu::succeeded(status);
}

void wait_for(const Marks& marks) { check(FACET_GPU(EventSynchronize)(marks.end)); }

double seconds_of(const Marks& marks) {
  if (marks.start == nullptr) return 0;
  float milliseconds = 0;
  check(FACET_GPU(EventElapsedTime)(&milliseconds, marks.start, marks.end));
  return milliseconds * 1e-3;
}

bool is_on(const Marks& marks, const Instance& instance) {
  const auto* exec = std::get_if<gpu::Space>(&instance);
  return exec != nullptr && gpu::stream_of(*exec) == marks.stream &&
         gpu::ordinal_of(*exec) == marks.ordinal;
}

bool share_queue(const Marks& left, const Marks& right) {
  return left.stream == right.stream && left.ordinal == right.ordinal;
}

void enqueue_wait(const Instance& instance, const Marks& marks) {
  const auto* exec = std::get_if<gpu::Space>(&instance);
  if (exec == nullptr) return wait_for(marks);
  if (is_on(marks, instance)) return;
  check(FACET_GPU(StreamWaitEvent)(gpu::stream_of(*exec), marks.end, 0));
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
