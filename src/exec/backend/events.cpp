#include "../events.hpp"

#include <facet/core/error.hpp>
#include <facet/core/message.hpp>

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace facet::detail {

#ifdef KOKKOS_ENABLE_CUDA

struct Marks {
  explicit Marks(const Kokkos::Cuda& exec)
      : stream(exec.cuda_stream()), device(exec.cuda_device()) {}
  Marks(const Marks&) = delete;
  Marks& operator=(const Marks&) = delete;

  // CUDA keeps an event that is still awaited until it has passed, without blocking here.
  ~Marks() {
    if (start != nullptr) (void)cudaEventDestroy(start);
    if (end != nullptr) (void)cudaEventDestroy(end);
  }

  cudaStream_t stream;
  int device;
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
};

namespace {

/// False if the work is not done yet.
bool check(cudaError_t status) {
  if (status == cudaSuccess) return true;
  if (status == cudaErrorNotReady) return false;
  (void)cudaGetLastError();
  throw Error(message("the GPU has failed: ", cudaGetErrorString(status)));
}

void record(const Marks& marks, cudaEvent_t& event) {
  check(cudaSetDevice(marks.device));  // As Kokkos does before each of its own calls.
  check(cudaEventCreateWithFlags(&event, cudaEventDefault));
  check(cudaEventRecord(event, marks.stream));
}

std::shared_ptr<Marks> mark_one(const Instance& instance, cudaEvent_t Marks::* which) {
  const auto* exec = std::get_if<Kokkos::Cuda>(&instance);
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

bool has_passed(const Marks& marks) { return check(cudaEventQuery(marks.end)); }

void wait_for(const Marks& marks) { check(cudaEventSynchronize(marks.end)); }

double seconds_of(const Marks& marks) {
  float milliseconds = 0;
  if (marks.start != nullptr) check(cudaEventElapsedTime(&milliseconds, marks.start, marks.end));
  return milliseconds * 1e-3;
}

bool is_on(const Marks& marks, const Instance& instance) {
  const auto* exec = std::get_if<Kokkos::Cuda>(&instance);
  return exec != nullptr && exec->cuda_stream() == marks.stream &&
         exec->cuda_device() == marks.device;
}

bool share_queue(const Marks& left, const Marks& right) {
  return left.stream == right.stream && left.device == right.device;
}

void enqueue_wait(const Instance& instance, const Marks& marks) {
  const auto* exec = std::get_if<Kokkos::Cuda>(&instance);
  if (exec == nullptr) return wait_for(marks);
  if (!is_on(marks, instance)) check(cudaStreamWaitEvent(exec->cuda_stream(), marks.end, 0));
}

DlpackCodes dlpack_codes() { return {.own = 2, .shared = 13, .pinned = 3}; }

#else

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

#endif

}  // namespace facet::detail
