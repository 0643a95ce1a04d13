#pragma once

#include <facet/sparse/matrix.hpp>
#include <facet/sparse/multiply.hpp>

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace facet::sparse {

/// How a plan holds its matrix. All forms keep every value as it is.
enum class Form : std::uint8_t {
  csr,            ///< Sorted CSR.
  packed,         ///< Bitmap blocks: a bit per element in place of indices.
  short_offsets,  ///< Sliced ELLPACK, with 16-bit column offsets.
  balanced,       ///< SELL-C-sigma with long rows split, and popular columns side by side.
  as_given        ///< No copy: the caller's buffers. Only on request.
};

/// The enumerator's name, with a blank for the underscore.
std::string_view name(Form form);

struct PlanOptions {
  Operation operation = Operation::plain;
  std::int64_t vectors = 1;    ///< How many a product usually has. Any number works.
  std::optional<Form> form{};  ///< Overrides the plan's choice.
};

struct PlanReport {
  Form form;
  std::string reason;
  std::size_t bytes;  ///< The matrix in that form, with its workspace.
};

/// Such as "packed, 1843200 bytes: 30% of the elements are entries".
std::string to_string(const PlanReport& report);

/// The factors in `y = alpha op(A) x + beta y`.
struct Factors {
  Kokkos::complex<double> alpha = 1.0;
  Kokkos::complex<double> beta = 0.0;
};

/// Repeated products with one matrix, in the form that is fastest for it on the device.
class Plan {
 public:
  /// Validates the matrix, which may be dense too, and copies it into the chosen form: the plan
  /// does not see later changes. Only `Form::as_given` shares the buffers, whose values may then
  /// change between products. Blocks, and throws as `convert` does.
  Plan(const Instance& instance, const Matrix& matrix, const PlanOptions& options = {});
  Plan(Plan&& other) noexcept;
  Plan& operator=(Plan&& other) noexcept;
  ~Plan();

  [[nodiscard]] const PlanReport& report() const;

  /// As `sparse::multiply`, on an instance of the plan's own space and device. It fences nothing.
  /// Threads may call it at once, each with its own y. On the host, it allocates another workspace
  /// when a call finds all of them in use. Otherwise it allocates nothing.
  void multiply(const Instance& instance, const Matrix& x, const Matrix& y,
                const Factors& factors = {}) const;

  template <class Exec, class X, class Y>
    requires ProductViews<Exec, X, Y>
  void multiply(const Exec& exec, const X& x, const Y& y, const Factors& factors = {}) const {
    run(exec, detail::vectors_of(x), detail::vectors_of(y), factors);
  }

 private:
  struct State;

  void run(const Instance& instance, const detail::Vectors& x, const detail::Vectors& y,
           const Factors& factors) const;

  std::unique_ptr<State> state_;
};

}  // namespace facet::sparse
