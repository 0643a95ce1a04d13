#include <facet/array/dlpack.hpp>

#include <gmock/gmock.h>
#include <support/spaces.hpp>

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace facet::test {
namespace {

template <class Exec>
class Dlpack : public testing::Test {};
TYPED_TEST_SUITE(Dlpack, Spaces, SpaceNames);

/// A tensor as another library would make it: 2 x 2 shorts, one element into its memory.
struct Foreign {
  std::array<std::int16_t, 5> values{9, 1, 2, 3, 4};
  std::array<std::int64_t, 2> shape{2, 2};
  int deletions = 0;
  DLManagedTensor managed{
      {values.data(), {kDLCPU, 0}, 2, {kDLInt, 16, 1}, shape.data(), nullptr, 2},
      this,
      [](DLManagedTensor* self) { ++static_cast<Foreign*>(self->manager_ctx)->deletions; }};
};

/// The fields of DLPack 1.0's `DLManagedTensorVersioned`, which an older header lacks.
struct Versioned {
  struct {
    std::uint32_t major, minor;
  } version;
  void* manager_ctx;
  void (*deleter)(Versioned*);
  std::uint64_t flags;
  DLTensor dl_tensor;
};

TEST(DlpackImport, SharesTheMemoryAndDeletesOnce) {
  Foreign foreign;
  {
    const Array row = from_dlpack(Kokkos::DefaultHostExecutionSpace(), &foreign.managed).at(0, 1);
    EXPECT_EQ(row.data(), &foreign.values[3]);
    EXPECT_THAT(row.to_vector<std::int16_t>(), testing::ElementsAre(3, 4));
    EXPECT_EQ(foreign.deletions, 0);
  }
  EXPECT_EQ(foreign.deletions, 1);
}

TEST(DlpackImport, LeavesARefusedTensorToItsOwner) {
  const auto refused = [](void (*change)(DLTensor&)) {
    Foreign foreign;
    change(foreign.managed.dl_tensor);
    try {
      (void)from_dlpack(Kokkos::DefaultHostExecutionSpace(), &foreign.managed);
    } catch (const Error&) {
      EXPECT_EQ(foreign.deletions, 0);
      throw;
    }
  };
  EXPECT_THROW(refused([](DLTensor& tensor) { tensor.dtype.code = kDLBfloat; }), TypeError);
  EXPECT_THROW(refused([](DLTensor& tensor) { tensor.dtype.lanes = 4; }), TypeError);
  EXPECT_THROW(refused([](DLTensor& tensor) { tensor.device = {kDLCUDA, 0}; }), UnreachableError);
  EXPECT_THROW(refused([](DLTensor& tensor) { tensor.byte_offset = 1; }), ValueError);
  EXPECT_THROW(refused([](DLTensor& tensor) { tensor.ndim = -1; }), ShapeError);
  EXPECT_THROW(refused([](DLTensor& tensor) { tensor.shape[0] = -2; }), ShapeError);
}

/// DLPack's device type for a back end's own memory, or 0 for SYCL, for which Facet has none.
template <class Exec>
int device_type_of() {
  if (detail::runs_on_host<Exec>) return kDLCPU;
  const std::string_view name = Exec::name();
  return name == "Cuda" ? int{kDLCUDA} : name == "HIP" ? int{kDLROCM} : 0;
}

/// Whether DLPack can name the space. If not, this checks that its arrays are refused.
template <class Exec>
bool exchanges() {
  if (device_type_of<Exec>() != 0) return true;
  EXPECT_THROW((void)to_dlpack(Exec(), Array::allocate(Exec(), ElementType::f32, {2})),
               UnreachableError);
  return false;
}

// PyTorch takes only the types of the host and of a GPU's own memory.
TYPED_TEST(Dlpack, NamesTheConsumersDeviceForSharedAndPinnedMemory) {
  const TypeParam exec;
  const Kokkos::DefaultHostExecutionSpace host;
  for (const MemoryKind kind : {MemoryKind::shared, MemoryKind::pinned}) {
    const Array array = Array::from_values(Location(exec, kind), std::vector{1, 2});
    DLManagedTensor* managed = to_dlpack(host, array);
    EXPECT_EQ(managed->dl_tensor.device.device_type, kDLCPU);
    EXPECT_THAT(from_dlpack(host, managed).to_vector<int>(), testing::ElementsAre(1, 2));
    if (!exchanges<TypeParam>()) continue;
    managed = to_dlpack(exec, array);
    EXPECT_EQ(managed->dl_tensor.device.device_type, device_type_of<TypeParam>());
    EXPECT_EQ(from_dlpack(exec, managed).data(), array.data());
  }
}

TYPED_TEST(Dlpack, ExportsWhatItImports) {
  if (!exchanges<TypeParam>()) return;
  const TypeParam exec;
  const Kokkos::View<Kokkos::complex<float>**, Kokkos::LayoutLeft, TypeParam> view("owner", 3, 2);
  DLManagedTensor* managed = to_dlpack(exec, Array(exec, view).slice(0, 1, 3));
  const DLTensor& tensor = managed->dl_tensor;
  EXPECT_EQ(view.use_count(), 2);
  EXPECT_EQ(tensor.data, view.data() + 1);
  EXPECT_EQ(tensor.device.device_type, device_type_of<TypeParam>());
  EXPECT_EQ(tensor.dtype.code, kDLComplex);
  EXPECT_EQ(tensor.dtype.bits, 64);
  EXPECT_THAT(std::vector(tensor.strides, tensor.strides + tensor.ndim),
              testing::ElementsAre(1, 3));
  EXPECT_EQ(to_string(from_dlpack(exec, managed)), "c64 array of shape (2, 2)");
  EXPECT_EQ(view.use_count(), 1);

  for (int position = 0; position < ElementTypes::size; ++position) {
    const auto type = static_cast<ElementType>(position);
    EXPECT_EQ(from_dlpack(exec, to_dlpack(exec, Array::allocate(exec, type, {0, 2}))).type(), type);
  }
}

TYPED_TEST(Dlpack, KeepsAReadOnlyArraySo) {
  if (!exchanges<TypeParam>()) return;
  const TypeParam exec;
  const Kokkos::View<const float*, TypeParam> view = Kokkos::View<float*, TypeParam>("owner", 2);
  EXPECT_THROW((void)to_dlpack(exec, Array(exec, view)), ValueError);
  auto* managed = to_dlpack<Versioned>(exec, Array(exec, view));
  EXPECT_EQ(managed->flags, 1U);
  managed->version.major = 2;
  EXPECT_THROW((void)from_dlpack(exec, managed), ValueError);
  managed->version.major = 1;
  EXPECT_FALSE(from_dlpack(exec, managed).writable());
}

}  // namespace
}  // namespace facet::test
