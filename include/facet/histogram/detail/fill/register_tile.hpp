#pragma once

#include <facet/histogram/detail/fill/tile_adder.hpp>

#include <Kokkos_Core.hpp>

namespace facet::detail {

/// The tile of a lambda: samples that a `Sink` has put in the registers of a GPU's thread. To put
/// one takes no branch, so the compiler can start the loads of several items before it waits.
template <Accumulator A, int Size, int Axes, int Channels>
class RegisterTile : public TileShape<Size, Axes, Channels, true, true> {
  using Weight = typename A::Weight;

 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit RegisterTile(int axes) : axes_(axes) {}

  KOKKOS_FORCEINLINE_FUNCTION void put_key(int i, int axis, double key, bool is_float) {
    keys_[axis][i] = key;
    wide_[axis] = wide_[axis] || !is_float;
  }

  /// Completes sample `i`.
  KOKKOS_FORCEINLINE_FUNCTION void put_weights(int i, const Weight* channels) {
    FACET_UNROLL
    for (int channel = 0; channel < Channels; ++channel) weights_[channel][i] = channels[channel];
    has_[i] = true;
  }

  KOKKOS_FORCEINLINE_FUNCTION int axes() const { return axes_; }
  KOKKOS_FORCEINLINE_FUNCTION int channels() const { return Channels; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_full() const { return false; }
  KOKKOS_FORCEINLINE_FUNCTION bool has(int i) const { return has_[i]; }

  /// A single sample does not repay a second copy of the lookup's code.
  KOKKOS_FORCEINLINE_FUNCTION bool has_floats(int axis) const { return Size > 1 && !wide_[axis]; }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION void floats(int axis, Real (&keys)[Size]) const {
    FACET_UNROLL
    for (int i = 0; i < Size; ++i) keys[i] = static_cast<Real>(keys_[axis][i]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void keys(int axis, const Lookup& /*lookup*/,
                                        const Tables& /*tables*/, double (&keys)[Size]) const {
    floats(axis, keys);
  }

  KOKKOS_FORCEINLINE_FUNCTION void weights(int channel, Weight (&weights)[Size]) const {
    FACET_UNROLL
    for (int i = 0; i < Size; ++i) weights[i] = weights_[channel][i];
  }

 private:
  double keys_[Axes][Size] = {};
  Weight weights_[Channels][Size] = {};
  bool wide_[Axes] = {};  // Some key along the axis is no float.
  bool has_[Size] = {};
  int axes_;
};

}  // namespace facet::detail
