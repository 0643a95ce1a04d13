#include <facet/io/file.hpp>

#include <sys/mman.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <string>
#include <utility>

namespace facet::io {
namespace {

std::array<std::uint64_t, 2> identity_of(const struct stat& status) {
  return {status.st_dev, status.st_ino};
}

std::array<std::int64_t, 2> modified_at(const struct stat& status) {
  return {status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

}  // namespace

InputFile::InputFile(std::filesystem::path path) : path_(std::move(path)) {
  const auto require = [this](bool success) {
    if (!success) throw FileError("read", path_, {errno, std::generic_category()});
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(path_.c_str(), "rbe"),
                                                               std::fclose);
  struct stat status{};
  require(stream && fstat(fileno(stream.get()), &status) == 0);

  mapped_ = S_ISREG(status.st_mode) && status.st_size > 0;
  if (mapped_) {
    identity_ = identity_of(status);
    modified_ = modified_at(status);
    size_ = static_cast<std::size_t>(status.st_size);
    void* start = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, fileno(stream.get()), 0);
    require(start != MAP_FAILED);
    start_.reset(static_cast<char*>(start), [size = size_](char* bytes) { munmap(bytes, size); });
    return;
  }
  const auto text = std::make_shared<std::string>();
  std::array<char, 1 << 16> block{};
  while (std::feof(stream.get()) == 0) {
    text->append(block.data(), std::fread(block.data(), 1, block.size(), stream.get()));
    require(std::ferror(stream.get()) == 0);
  }
  start_ = {text, text->data()};
  size_ = text->size();
}

bool InputFile::has_changed() const noexcept {
  struct stat status{};
  if (!mapped_ || stat(path_.c_str(), &status) != 0 || identity_of(status) != identity_)
    return false;
  return static_cast<std::size_t>(status.st_size) != size_ || modified_at(status) != modified_;
}

void InputFile::require_unchanged() const {
  if (!has_changed()) return;
  throw FormatError(path_,
                    "the file changed while it was being read; try again when it is complete");
}

void InputFile::evict(std::string_view bytes) const {
  if (!mapped_ || bytes.empty()) return;
  const auto offset = static_cast<std::size_t>(bytes.data() - start_.get());
  // Outside the mapping, the advice below would wipe memory.
  if (offset > size_ || bytes.size() > size_ - offset) return;
  // Touching a page also maps its neighbours, up to a huge page, so those before `bytes` go too.
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const std::size_t from = offset < huge_page ? 0 : (offset / huge_page - 1) * huge_page;
  madvise(start_.get() + from, offset + bytes.size() - from, MADV_DONTNEED);
}

}  // namespace facet::io
