#pragma once

#include <cfenv>

namespace facet::detail {

/// While it lives, the thread rounds to nearest, keeps subnormal numbers and traps nothing. A
/// program that is linked with `-ffast-math`, or that traps NaN and overflow, has another mode.
class DefaultFloatMode {
 public:
  DefaultFloatMode();
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() {
    if (changed_) restore();
  }

  /// Returns `value`, and has it computed while the mode lasts. Compilers know nothing of modes,
  /// and may put off arithmetic whose result stays in a register until after the destructor.
  template <class T>
  [[nodiscard]] T computed(T value) const {
    asm volatile("" : "+m"(value));
    return value;
  }

 private:
  void restore();

  bool changed_;
  unsigned saved_control_ = 0;  // of x86's vector unit
  std::fenv_t saved_;
};

}  // namespace facet::detail
