#include "heliocast/io/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <gtest/gtest.h>

#include "io/text/lines.h"
#include "support/files.h"

namespace heliocast::io {
namespace {

using testing::refuses;
using testing::TempDir;

std::string pack(const std::string& path, const char* format, const char* filter,
                 const std::map<std::string, std::string>& members) {
  archive* writer = archive_write_new();
  archive_write_set_format_by_name(writer, format);
  if (filter != nullptr) {
    archive_write_add_filter_by_name(writer, filter);
  }
  archive_write_open_filename(writer, path.c_str());
  for (const auto& [name, text] : members) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(text));
    archive_write_header(writer, entry);
    archive_write_data(writer, text.data(), text.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return path;
}

TEST(Text, IsDecodedToUtf8) {
  const TempDir dir;
  EXPECT_EQ(read_text(dir.write("a", "München"), 99), "München");
  EXPECT_EQ(read_text(dir.write("b", "\260C"), 99), "°C");
  EXPECT_EQ(read_text(dir.write("c", std::string("\xFF\xFE\xB0\0C\0", 6)), 99), "°C");
  EXPECT_THAT([&] { read_text(dir / "a", 2); }, refuses("limit"));
  EXPECT_THAT([&] { read_text(dir / "none", 99); }, refuses("none", "No such file"));
}

TEST(Text, IsDecodedAcrossPiecesAndAfterALongStretchOfAscii) {
  const TempDir dir;
  std::string text(100'001, 'x');
  for (int count = 0; count < 50'000; ++count) {
    text += "é€";
  }
  EXPECT_TRUE(read_text(dir.write("a", text), 1 << 20) == text);
}

TEST(Text, AStrayByteCostsOnlyItself) {
  const TempDir dir;
  const std::string start = "°C " + std::string(200'000, 'x');
  EXPECT_TRUE(read_text(dir.write("a", start + "8\xFF" + "44\n\xC2"), 1 << 20) == start + "8\uFFFD44\n");
}

TEST(Text, IsUnpackedWithTheLimitOnWhatIsUnpacked) {
  const TempDir dir;
  const std::string text(200'000, 'x');
  for (const auto& [format, filter] : std::vector<std::pair<const char*, const char*>>{{"raw", "gzip"},
                                                                                       {"raw", "bzip2"},
                                                                                       {"raw", "xz"},
                                                                                       {"raw", "zstd"},
                                                                                       {"zip", nullptr},
                                                                                       {"ustar", "gzip"}}) {
    const std::string path = pack(dir / "a.csv", format, filter, {{"a.csv", text}});
    EXPECT_TRUE(read_text(path, 1 << 20) == text) << format;
    EXPECT_THAT([&] { read_text(path, 100'000); }, refuses("limit"));
    std::filesystem::resize_file(path, std::filesystem::file_size(path) / 2);
    EXPECT_THAT([&] { read_text(path, 1 << 20); }, refuses("cannot be unpacked")) << format;
  }
}

TEST(Text, AnArchiveMustHoldOneTable) {
  const TempDir dir;
  const auto zipped = [&](const std::map<std::string, std::string>& members) {
    return read_text(pack(dir / "a.zip", "zip", nullptr, members), 9999);
  };
  EXPECT_EQ(zipped({{"__MACOSX/._a.csv", "?"}, {"a.csv", "text"}}), "text");
  EXPECT_THAT([&] { zipped({{"a.csv", "1"}, {"b.csv", "2"}}); }, refuses("several files"));
  EXPECT_THAT([&] { zipped({{"[Content_Types].xml", "1"}}); }, refuses("workbook"));
}

TEST(Lines, KeepTheirNumbersWhereverAPieceEnds) {
  const TempDir dir;
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    std::string text;
    for (int count = 0; count < 100'000; ++count) {
      text += "abc" + end;
    }
    Lines lines(std::filesystem::path(dir.write("a", text + "last" + std::string(70'000, '\0'))));
    const char* line = nullptr;
    while ((line = lines.next()) != nullptr && std::string_view(line) == "abc") {
    }
    EXPECT_STREQ(line, "last");
    EXPECT_EQ(lines.number(), 100'001);
    EXPECT_FALSE(lines.ends_in_newline());
  }
}

}  // namespace
}  // namespace heliocast::io
