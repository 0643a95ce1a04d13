#include "device/host.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "support/folder.hpp"

namespace facet::test {
namespace {

class DescribedHost : public testing::Test {
 protected:
  void SetUp() override {
    write("proc/meminfo", "MemTotal:    1000 kB\nMemFree:  10 kB\nMemAvailable:     600 kB\n");
    write("proc/self/status", "VmRSS:\t  90 kB\nRssAnon:\t  50 kB\n");
  }

  void write(const char* file, const char* text) const {
    std::filesystem::create_directories((folder_ / file).parent_path());
    std::ofstream(folder_ / file) << text;
  }

  [[nodiscard]] std::filesystem::path root() const { return folder_ / "."; }

 private:
  TemporaryFolder folder_;
};

TEST_F(DescribedHost, WithNoLimitHasAllItsMemory) {
  EXPECT_EQ(detail::read_host(root()).model, "CPU");
  write("proc/cpuinfo", "model\t\t: 17\nmodel name\t: Acme 9: Turbo\n");
  write("proc/self/cgroup", "0::/\n");
  EXPECT_EQ(detail::read_host(root()).model, "Acme 9: Turbo");
  EXPECT_EQ(detail::read_host(root()).memory, 1000U * 1024);
  EXPECT_EQ(detail::free_host_memory(root()), 600U * 1024);
}

TEST_F(DescribedHost, InABatchJobHasTheLeastLimitAboveIt) {
  write("proc/self/cgroup", "0::/job/step\n");
  write("sys/fs/cgroup/job/step/memory.max", "max\n");
  write("sys/fs/cgroup/job/memory.max", "204800\n");
  EXPECT_EQ(detail::read_host(root()).memory, 200U * 1024);
  EXPECT_EQ(detail::free_host_memory(root()), 150U * 1024);
}

TEST_F(DescribedHost, InAVersion1ContainerHasTheLimitAtTheRoot) {
  write("proc/self/cgroup", "5:cpu,cpuacct:/box\n4:memory:/box\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
  EXPECT_EQ(detail::read_host(root()).memory, 4096U);
  EXPECT_EQ(detail::free_host_memory(root()), 0U);
}

}  // namespace
}  // namespace facet::test
