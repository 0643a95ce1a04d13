#include "probe.hpp"

#include <facet/core/message.hpp>
#include <facet/device/backend/traits.hpp>

#include <Kokkos_Core.hpp>
#include <stdexcept>

#ifdef KOKKOS_ENABLE_CUDA
#include <cuda.h>
#include <cuda_runtime_api.h>
#endif

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace facet::detail {

#ifdef KOKKOS_ENABLE_CUDA

namespace {

/// Clears a failure from the runtime, where the caller's next check would find it.
bool succeeded(cudaError_t status) {
  if (status != cudaSuccess) (void)cudaGetLastError();
  return status == cudaSuccess;
}

/// What would make Kokkos abort when it starts on this GPU.
std::string obstacle_of(int ordinal, const cudaDeviceProp& properties) {
  constexpr int built_for = KOKKOS_IMPL_ARCH_NVIDIA_GPU;
  if (properties.major * 10 + properties.minor < built_for) {
    return message("has compute capability ", properties.major, ".", properties.minor,
                   ", and Kokkos was built for ", built_for / 10, ".", built_for % 10);
  }
  int mode = cudaComputeModeDefault;
  succeeded(cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, ordinal));
  return mode == cudaComputeModeProhibited ? "is in the compute mode 'prohibited'" : "";
}

Device probe_gpu(int ordinal) {
  Device gpu{.kind = DeviceKind::gpu, .backend = "cuda", .ordinal = ordinal};
  cudaDeviceProp properties{};
  if (const cudaError_t status = cudaGetDeviceProperties(&properties, ordinal);
      !succeeded(status)) {
    gpu.obstacle = message("does not answer: ", cudaGetErrorString(status));
    return gpu;
  }
  // Kokkos keeps this much of a block's shared memory for reductions, but tells only once started.
  constexpr std::size_t reserved_scratch = (1024 + 2) * sizeof(double) + sizeof(std::int64_t);

  gpu.model = properties.name;
  gpu.memory = properties.totalGlobalMem;
  gpu.scratch = properties.sharedMemPerBlock - reserved_scratch;
  gpu.compute_units = properties.multiProcessorCount;
  gpu.concurrency = properties.multiProcessorCount * properties.maxThreadsPerMultiProcessor;
  gpu.obstacle = obstacle_of(ordinal, properties);
  gpu.aspects = static_aspects<Kokkos::Cuda>();
  gpu.aspects.set(Aspect::usm_host_allocations, properties.canMapHostMemory != 0);
  gpu.aspects.set(Aspect::usm_shared_allocations, properties.managedMemory != 0);
  gpu.aspects.set(Aspect::usm_system_allocations, properties.pageableMemoryAccess != 0);
  gpu.aspects.set(Aspect::usm_atomic_host_allocations, properties.hostNativeAtomicSupported != 0);
  gpu.aspects.set(Aspect::usm_atomic_shared_allocations, properties.concurrentManagedAccess != 0);
  return gpu;
}

GpuProbe probe_cuda() {
  GpuProbe probe;
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); !succeeded(status)) {
    probe.failure = cudaGetErrorString(status);
    return probe;
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) probe.gpus.push_back(probe_gpu(ordinal));
  return probe;
}

}  // namespace

const std::optional<GpuProbe>& gpu_probe() {
  static const std::optional<GpuProbe> probe = probe_cuda();
  return probe;
}

std::optional<int> ordinal_of(const Instance& instance) {
  const auto* exec = std::get_if<Kokkos::Cuda>(&instance);
  return exec != nullptr ? std::optional(exec->cuda_device()) : std::nullopt;
}

// Through the driver, since the runtime would keep the context, and its memory, for good.
std::uint64_t free_gpu_memory(int ordinal) {
  CUdevice device = 0;
  CUcontext context = nullptr;
  if (cuInit(0) != CUDA_SUCCESS || cuDeviceGet(&device, ordinal) != CUDA_SUCCESS ||
      cuDevicePrimaryCtxRetain(&context, device) != CUDA_SUCCESS) {
    return 0;
  }
  std::size_t free = 0;
  std::size_t total = 0;
  if (cuCtxPushCurrent(context) == CUDA_SUCCESS) {
    cuMemGetInfo(&free, &total);
    cuCtxPopCurrent(&context);
  }
  cuDevicePrimaryCtxRelease(device);
  return free;
}

std::optional<Instance> new_gpu_instance(int ordinal) {
  int previous = 0;
  if (!succeeded(cudaGetDevice(&previous))) return std::nullopt;
  std::optional<Instance> instance;
  cudaStream_t stream = nullptr;
  if (succeeded(cudaSetDevice(ordinal)) && succeeded(cudaStreamCreate(&stream))) {
    try {
      instance.emplace(Kokkos::Cuda(stream, Kokkos::Impl::ManageStream::yes));
    } catch (const std::runtime_error&) {  // The GPU has no room for the instance's work space.
      (void)cudaGetLastError();
    }
  }
  succeeded(cudaSetDevice(previous));
  return instance;
}

#else

const std::optional<GpuProbe>& gpu_probe() {
  static const std::optional<GpuProbe> none;
  return none;
}

std::optional<int> ordinal_of(const Instance& /*instance*/) { return std::nullopt; }

std::uint64_t free_gpu_memory(int /*ordinal*/) { return 0; }

std::optional<Instance> new_gpu_instance(int /*ordinal*/) { return std::nullopt; }

#endif

int default_host_threads() {
#ifdef KOKKOS_ENABLE_OPENMP
  return omp_get_max_threads();
#else
  return 0;
#endif
}

}  // namespace facet::detail
