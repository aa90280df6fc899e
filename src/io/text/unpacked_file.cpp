#include "io/text/unpacked_file.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <archive.h>
#include <archive_entry.h>

#include "heliocast/core/error.h"

namespace heliocast::io {

UnpackedFile::UnpackedFile(const std::filesystem::path& path, std::size_t max_bytes)
    : name_(path == "-" ? "standard input" : path.string()),
      max_bytes_(max_bytes),
      archive_(archive_read_new(), archive_read_free) {
  for (const auto support :
       {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_filter_zstd, archive_read_support_format_zip, archive_read_support_format_tar,
        archive_read_support_format_raw, archive_read_support_format_empty}) {
    support(archive_.get());
  }
  std::error_code unreadable;
  if (is_directory(path, unreadable)) {
    throw InputError("{}: cannot be read: {}; name a file", name_, std::strerror(EISDIR));
  }
  if (path != "-" && is_regular_file(path, unreadable)) {
    packed_bytes_ = file_size(path);
    check_size(packed_bytes_);
  }
  constexpr std::size_t kBlockBytes = 1 << 16;
  if (archive_read_open_filename(archive_.get(), path == "-" ? nullptr : path.c_str(), kBlockBytes) !=
      ARCHIVE_OK) {
    if (archive_filter_bytes(archive_.get(), -1) > 0 || archive_errno(archive_.get()) <= 0) {
      refuse_damage();
    }
    throw InputError("{}: cannot be opened: {}; check the path", name_,
                     std::strerror(archive_errno(archive_.get())));
  }
  ended_ = !find_member();
}

bool UnpackedFile::find_member() {
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(archive_.get(), &entry)) != ARCHIVE_EOF;) {
    if (status < ARCHIVE_WARN) {
      refuse_damage();
    }
    const char* name = archive_entry_pathname(entry);
    const std::string file = name == nullptr ? "" : std::filesystem::path(name).filename();
    if (file == "[Content_Types].xml" || file == ".rels" || file == "mimetype") {
      throw InputError("{}: is a workbook or a document; save the table as CSV", name_);
    }
    // macOS adds a hidden file for each one that it packs.
    if (archive_entry_filetype(entry) == AE_IFREG &&
        (archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW || !file.starts_with('.'))) {
      return true;
    }
  }
  return false;
}

std::size_t UnpackedFile::read(std::span<char> buffer) {
  std::size_t filled = 0;
  while (!ended_ && filled < buffer.size()) {
    const la_ssize_t count = archive_read_data(archive_.get(), &buffer[filled], buffer.size() - filled);
    if (count < 0) {
      refuse_damage();
    }
    filled += count;
    ended_ = count == 0;
    if (ended_ && find_member()) {
      throw InputError("{}: holds several files; unpack it, and name the ones to read", name_);
    }
  }
  check_size(bytes_read_ += filled);
  return filled;
}

double UnpackedFile::share_read() const {
  const auto read = static_cast<double>(archive_filter_bytes(archive_.get(), -1));
  return ended_ || packed_bytes_ == 0 ? 1 : std::min(read / static_cast<double>(packed_bytes_), 1.0);
}

void UnpackedFile::check_size(std::size_t size) const {
  if (size > max_bytes_) {
    throw InputError("{}: is larger than the limit of {} MiB for such a file", name_, max_bytes_ >> 20);
  }
}

void UnpackedFile::refuse_damage() const {
  const char* cause = archive_error_string(archive_.get());
  throw InputError("{}: cannot be unpacked: {}; get the file again, or unpack it first", name_,
                   cause == nullptr ? "it is damaged" : cause);
}

}  // namespace heliocast::io
