#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

// A seed is a valid input, so the parser must take each one in the folder.
int main(int /*argc*/, char** argv) {
  int refused = 0;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    std::ifstream file(entry.path(), std::ios::binary);
    const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    extern bool facet_fuzz_was_taken;
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
    refused += facet_fuzz_was_taken ? 0 : 1;
  }
  return refused;
}
