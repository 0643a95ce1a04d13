# SPDX-License-Identifier: Apache-2.0
# Spack allows the star import only to the recipes in its own tree.
# flake8: noqa: F403, F405
import os
from typing import Dict, List

from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage
from spack_repo.builtin.packages.kokkos.package import Kokkos

from spack.package import *

CHECKOUT = ancestor(os.path.realpath(__file__), 6)
CONSUMER = join_path("tests", "package", "consumer")


class Facet(CMakePackage, CudaPackage, ROCmPackage):
    """Device selection, exact histograms, sparse products, run-time expressions and reductions
    over MPI ranks, for Kokkos programs."""

    # The clone that holds this recipe. `package_attributes` in packages.yaml can name another.
    git = f"file://{CHECKOUT}"

    license("Apache-2.0")

    version("main", branch="main")

    variant("sparse", default=True, description="Build Facet::sparse: matrices and products")
    variant(
        "kokkos_kernels",
        default=True,
        when="+sparse",
        description="Convert to and from KokkosSparse::CrsMatrix",
    )
    variant("runtime", default=True, description="Build Facet::runtime: operations and graphs")
    variant("io", default=True, description="Build Facet::io: files and plots")
    variant("mpi", default=False, description="Build Facet::mpi: reductions over ranks")
    variant("cli", default=True, description="Build the facet program")
    variant("tests", default=False, description="Build the tests, which --test=root runs")
    variant("benchmarks", default=False, description="Build and install facet-bench")
    variant("shared", default=True, description="Build shared libraries")
    variant("openmp", default=True, description="Build with OpenMP")
    variant("sycl", default=False, description="Build with SYCL")
    variant(
        "intel_gpu_arch",
        default="none",
        values=("none", *Kokkos.intel_gpu_arches),
        when="+sycl",
        description="Intel GPU architecture",
    )

    conflicts("+cli", when="~io", msg="The program needs +io")
    conflicts("+cli", when="~runtime", msg="The program needs +runtime")
    conflicts("~kokkos_kernels", when="+sparse +tests", msg="The tests need Kokkos Kernels")
    conflicts("~kokkos_kernels", when="+sparse +benchmarks", msg="Kokkos Kernels is their peer")
    conflicts("+cuda", when="+rocm", msg="Kokkos takes one GPU back end")
    conflicts("+cuda", when="+sycl", msg="Kokkos takes one GPU back end")
    conflicts("+rocm", when="+sycl", msg="Kokkos takes one GPU back end")
    conflicts("cuda_arch=none", when="+cuda", msg="Name the GPU, as in cuda_arch=90")
    conflicts("%gcc@:10", msg="Facet needs C++20")
    requires("%cxx=oneapi", when="+sycl", msg="SYCL needs the oneAPI compiler")
    requires("platform=linux", msg="Facet needs Linux")

    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("mpi@3:", when="+mpi")
    depends_on("benchmark", when="+benchmarks")

    # Facet compiles these in, and its own headers need none of them.
    with default_args(type="build"):
        depends_on("nlohmann-json@3.9:", when="+io")
        depends_on("nlohmann-json@3.9:", when="+benchmarks")
        depends_on("cli11@2.1:", when="+cli")
        depends_on("cli11@2.1:", when="+benchmarks")
        depends_on("boost@1.78:", when="+benchmarks")
        depends_on("dlpack@0.6:", when="+tests")
    depends_on("googletest +gmock", when="+tests")

    depends_on("kokkos@4.5:5")
    depends_on("kokkos-kernels@4.5:5", when="+kokkos_kernels")
    conflicts("^kokkos ~shared ~pic", when="+shared", msg="A static Kokkos needs +pic")
    conflicts("^kokkos +cmake_lang", msg="Facet compiles device code as C++")

    # Facet is compiled for every back end of its Kokkos, so the two agree both ways.
    for _backend in ("openmp", "cuda", "rocm", "sycl"):
        depends_on(f"kokkos +{_backend}", when=f"+{_backend}")
        depends_on(f"kokkos ~{_backend}", when=f"~{_backend}")
    depends_on("kokkos-kernels +openmp", when="+kokkos_kernels +openmp")

    for _arch in CudaPackage.cuda_arch_values:
        _gpu = f"+cuda cuda_arch={_arch}"
        if _arch not in Kokkos.spack_cuda_arch_map or int(_arch) < 70:
            conflicts(_gpu, msg="Facet needs cuda_arch 70 or later, and one that Kokkos knows")
            continue
        depends_on(f"kokkos {_gpu}", when=_gpu)
        depends_on(f"kokkos-kernels {_gpu}", when=f"+kokkos_kernels {_gpu}")

    # Kokkos Kernels has no variants for these two, and follows the same Kokkos.
    for _arch in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos amdgpu_target={_arch}", when=f"+rocm amdgpu_target={_arch}")
    for _arch in Kokkos.intel_gpu_arches:
        depends_on(f"kokkos intel_gpu_arch={_arch}", when=f"+sycl intel_gpu_arch={_arch}")

    with when("+cuda"):
        depends_on("cuda@12:")  # the first with C++20
        # Left the choice, Spack may give Kokkos a Clang, and Kokkos Kernels a GCC without nvcc.
        depends_on("kokkos +wrapper")
        conflicts("^kokkos@:4 ~cuda_lambda", msg="Facet's kernels are lambdas")

    sanity_check_is_file = [join_path("include", "facet", "histogram.hpp")]
    test_requires_compiler = True

    def device_compiler(self, host_compiler: str) -> str:
        """The compiler for code that includes Kokkos."""
        kokkos = self.spec["kokkos"]
        if kokkos.satisfies("+wrapper"):
            # An external Kokkos has this copy too, but no kokkos-nvcc-wrapper to depend on.
            return kokkos.prefix.bin.nvcc_wrapper
        is_clang = self.spec.satisfies("%cxx=clang") or self.spec.satisfies("%cxx=rocmcc")
        if self.spec.satisfies("+rocm") and not is_clang:
            return self.spec["hip"].hipcc
        return host_compiler

    @property
    def device_compiler_environment(self) -> Dict[str, str]:
        if not self.spec["kokkos"].satisfies("+wrapper"):
            return {}
        return {
            "CUDA_ROOT": self.spec["cuda"].prefix,
            "NVCC_WRAPPER_DEFAULT_COMPILER": self.compiler.cxx,
        }

    def setup_build_environment(self, env: EnvironmentModifications) -> None:
        for name, value in self.device_compiler_environment.items():
            env.set(name, value)

    def compiler_args(self, host_compiler: str) -> List[str]:
        """What Facet and a program that uses it both pass to CMake."""
        args = [self.define("CMAKE_CXX_COMPILER", self.device_compiler(host_compiler))]
        if self.spec.satisfies("%cxx=oneapi"):
            # By default it reorders sums and assumes that there is no NaN.
            args.append(self.define("CMAKE_CXX_FLAGS", "-fp-model=precise"))
        return args

    def cmake_args(self) -> List[str]:
        parts = ("sparse", "runtime", "io", "mpi", "cli", "tests", "benchmarks")
        args = [
            *self.compiler_args(spack_cxx),
            *(self.define_from_variant(f"FACET_ENABLE_{part.upper()}", part) for part in parts),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
        ]
        if self.spec.satisfies("+kokkos_kernels"):
            args.append(self.define("KokkosKernels_ROOT", self.spec["kokkos-kernels"].prefix))
        else:
            args.append(self.define("CMAKE_DISABLE_FIND_PACKAGE_KokkosKernels", True))
        if self.spec.satisfies("+sparse +benchmarks"):
            # The benchmarks would link any MKL that the machine has, unknown to Spack.
            args.append(self.define("CMAKE_DISABLE_FIND_PACKAGE_MKL", True))
        if self.spec.satisfies("+mpi"):
            args.append(self.define("MPI_CXX_COMPILER", self.spec["mpi"].mpicxx))
        return args

    @run_after("install")
    def cache_consumer(self) -> None:
        cache_extra_test_sources(self, CONSUMER)

    def test_consumer(self) -> None:
        """build and run a program that finds the installed package"""
        cmake = Executable(self.spec["cmake"].prefix.bin.cmake)
        for name, value in self.device_compiler_environment.items():
            cmake.add_default_env(name, value)
        source = join_path(self.test_suite.current_test_cache_dir, CONSUMER)
        # The plain compiler, as a user has it: Spack's wrapper is set up only for a build.
        args = [self.define("Facet_ROOT", self.prefix), *self.compiler_args(self.compiler.cxx)]
        with working_dir("consumer", create=True):
            cmake(source, *args)
            cmake("--build", ".")
            Executable(join_path(".", "consumer"))()

    def test_program(self) -> None:
        """list the devices with the facet program"""
        if self.spec.satisfies("~cli"):
            raise SkipTest("Facet was built without +cli")
        output = Executable(self.prefix.bin.facet)("devices", output=str.split, error=str.split)
        check_outputs("(?i)cpu", output)

    def test_benchmarks(self) -> None:
        """run a few small cases of facet-bench"""
        if self.spec.satisfies("~benchmarks"):
            raise SkipTest("Facet was built without +benchmarks")
        bench = Executable(join_path(self.prefix.bin, "facet-bench"))
        brief = ["--suite=histogram", "--cases=^functions/", "--memory=0.1", "--seconds=0.01"]
        check_outputs("functions", bench(*brief, output=str.split))
