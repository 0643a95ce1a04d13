#pragma once

#include <cfenv>

namespace facet::test {

#ifdef __GLIBC__
/// While it lives, the calling thread traps what a simulation that hunts for NaN traps.
class Traps {
 public:
  Traps() {
    std::feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(trapped);
  }
  Traps(const Traps&) = delete;
  Traps& operator=(const Traps&) = delete;
  ~Traps() { fedisableexcept(trapped); }

 private:
  static constexpr int trapped = FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO;
};
#endif

}  // namespace facet::test
