#pragma once

#include <cfenv>
#include <limits>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace facet::detail {

/// While it lives, the thread rounds to nearest, keeps subnormal numbers and traps nothing. A
/// program that is linked with `-ffast-math`, or that traps NaN and overflow, has another mode.
class DefaultFloatMode {
 public:
  DefaultFloatMode() : changed_(!is_default()) {
    if (!changed_) return;
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() {
    if (changed_) std::fesetenv(&saved_);
  }

 private:
  /// This takes a small part of the time that setting the mode does.
  static bool is_default() {
#ifdef __x86_64__
    // The C library asks the x87 unit, which does no work here and has a mode of its own.
    return (_mm_getcsr() & ~_MM_EXCEPT_MASK) == _MM_MASK_MASK;
#else
#ifdef __GLIBC__
    if (fegetexcept() != 0) return false;
#endif
    const volatile double least = std::numeric_limits<double>::denorm_min();
    return std::fegetround() == FE_TONEAREST && least + least > 0;
#endif
  }

  bool changed_;
  std::fenv_t saved_{};
};

}  // namespace facet::detail
