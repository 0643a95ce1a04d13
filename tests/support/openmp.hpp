#pragma once

#include <functional>

namespace facet::test {

/// Calls `body()` inside an OpenMP region in each way that a program may: from one thread, from a
/// task, and from each thread in turn. Returns the number of calls.
inline int call_inside_openmp(const std::function<void()>& body) {
  int calls = 0;
  const auto call = [&] {
    body();
    ++calls;
  };
#ifdef _OPENMP
#pragma omp parallel num_threads(2)
  {
#pragma omp single
    call();
#pragma omp single
    {
#pragma omp task
      call();
    }
#pragma omp critical
    call();
  }
#else
  call();
#endif
  return calls;
}

}  // namespace facet::test
