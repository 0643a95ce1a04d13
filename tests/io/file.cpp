#include <facet/io/file.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <future>
#include <sstream>
#include <string>
#include <support/folder.hpp>

namespace facet::io {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string read_plainly(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

/// While it lives, a write past `bytes` fails, as it would on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &earlier_);
    const rlimit limit{bytes, earlier_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &earlier_);
    (void)std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit earlier_{};
};

class Files : public testing::Test {
 protected:
  test::TemporaryFolder folder;
  fs::path path = folder / "a file.txt";
};

TEST_F(Files, EarlierFileStaysUntilCommit) {
  write_file(path, "old");
  OutputFile file(path);
  file.write(std::string(100'000, 'x'));
  file.write("y");
  EXPECT_EQ(read_plainly(path), "old");
  file.commit();
  EXPECT_EQ(read_plainly(path), std::string(100'000, 'x') + "y");
  EXPECT_EQ(folder.entries(), 1);
  EXPECT_THROW(file.write("more"), FileError);
}

TEST_F(Files, UncommittedFileLeavesNothing) {
  OutputFile(path).write("new");
  EXPECT_EQ(folder.entries(), 0);
}

TEST_F(Files, FailedWriteIsReportedAndLosesNothing) {
  write_file(path, "old");
  {
    const FileSizeLimit limit(16);
    // The first fits in the buffer, and so fails only when committed.
    EXPECT_THAT([&] { write_file(path, std::string(17, 'x')); },
                ThrowsMessage<FileError>(HasSubstr("a file.txt: File too large")));
    OutputFile file(path);
    EXPECT_THROW(file.write(std::string(1'000'000, 'x')), FileError);
    EXPECT_THROW(file.commit(), FileError);
  }
  EXPECT_EQ(read_plainly(path), "old");
  EXPECT_EQ(folder.entries(), 1);
}

TEST_F(Files, PermissionsAndLinksAreKept) {
  const auto link = folder / "link";
  fs::create_symlink(path.filename(), link);
  write_file(link, "old");
  for (const auto permissions : {fs::perms{0600}, fs::perms{0666}}) {
    fs::permissions(path, permissions);
    write_file(link, "new");
    EXPECT_EQ(fs::status(path).permissions(), permissions);
  }
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(read_plainly(path), "new");
}

TEST_F(Files, LongestNameWorks) {
  const auto longest = folder / std::string(255, 'n');
  write_file(longest, "text");
  EXPECT_EQ(read_plainly(longest), "text");
}

TEST_F(Files, PipesAreWrittenAndReadInPlace) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const std::string text(200'000, 'x');
  auto writer = std::async(std::launch::async, [&] { write_file(path, text); });
  const InputFile file(path);
  writer.get();
  file.evict(file.contents());
  EXPECT_EQ(file.contents(), text);
  EXPECT_TRUE(fs::is_fifo(path));
}

TEST_F(Files, ContentsOutliveEvictionAndReplacement) {
  const std::string text(20'000, 'x');
  write_file(path, text);
  const InputFile file(path);
  write_file(path, "");
  file.evict(file.contents().substr(5'000));
  file.evict(text);
  EXPECT_EQ(file.contents(), std::string(20'000, 'x'));
  EXPECT_EQ(file.contents(), text);
  EXPECT_EQ(InputFile(path).contents(), "");
}

TEST_F(Files, ErrorsNameFileAndCause) {
  const auto missing = ThrowsMessage<FileError>(HasSubstr("no/file: No such file"));
  EXPECT_THAT([&] { return InputFile(folder / "no/file"); }, missing);
  EXPECT_THAT([&] { write_file(folder / "no/file", ""); }, missing);
  const auto directory = ThrowsMessage<FileError>(HasSubstr("Is a directory"));
  EXPECT_THAT([&] { return InputFile(folder / "."); }, directory);
  EXPECT_THAT([&] { write_file(folder / ".", ""); }, directory);
  fs::create_symlink(path, path);
  EXPECT_THROW(write_file(path, ""), FileError);
  EXPECT_THROW(write_file("", ""), FileError);
  EXPECT_STREQ(FormatError("a.mtx", 12, "cut short").what(), "a.mtx:12: cut short");
}

}  // namespace
}  // namespace facet::io
