#include <facet/exec/float_mode.hpp>

#include <limits>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace facet::detail {
namespace {

#ifdef __x86_64__

// The vector unit does the work, and has a mode of its own. The C library reports the mode of the
// x87 unit, and Intel's `fesetenv` leaves the vector unit flushing subnormal numbers.

unsigned vector_control() { return _mm_getcsr(); }
void set_vector_control(unsigned control) { _mm_setcsr(control); }
constexpr unsigned default_control = _MM_MASK_MASK;

bool is_default_mode() { return (vector_control() & ~_MM_EXCEPT_MASK) == default_control; }

#else

unsigned vector_control() { return 0; }
void set_vector_control(unsigned /*control*/) {}
constexpr unsigned default_control = 0;

bool is_default_mode() {
#ifdef __GLIBC__
  if (fegetexcept() != 0) return false;
#endif
  const volatile double least = std::numeric_limits<double>::denorm_min();
  return std::fegetround() == FE_TONEAREST && least + least > 0;
}

#endif

}  // namespace

// Reading the mode takes a small part of the time that setting it does.
// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): `saved_` is written before it is read
DefaultFloatMode::DefaultFloatMode() : changed_(!is_default_mode()) {
  if (!changed_) return;
  saved_control_ = vector_control();
  std::fegetenv(&saved_);
  std::fesetenv(FE_DFL_ENV);
  set_vector_control(default_control);
}

void DefaultFloatMode::restore() {
  std::fesetenv(&saved_);
  set_vector_control(saved_control_);
}

}  // namespace facet::detail
