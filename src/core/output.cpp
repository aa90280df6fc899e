#include "heliocast/core/output.h"

#include <array>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <optional>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"

namespace heliocast {
namespace {

namespace fs = std::filesystem;

void check(bool succeeded, const fs::path& path) {
  if (!succeeded) {
    throw std::system_error(errno, std::generic_category(), path.string() + ": cannot be written");
  }
}

/// The open descriptor that a path such as `/dev/stdout` names, if any. It may lead to a log file, which must
/// be written through the descriptor and never replaced.
std::optional<int> named_descriptor(const fs::path& path) {
  if (path.empty() || path == "-" || path == "/dev/stdout") {
    return STDOUT_FILENO;
  }
  if (path.parent_path() == "/dev/fd" || path.parent_path() == "/proc/self/fd") {
    const std::string name = path.filename();
    int number = -1;
    std::from_chars(name.data(), name.data() + name.size(), number);
    return number;
  }
  return path == "/dev/stderr" ? std::optional(STDERR_FILENO) : std::nullopt;
}

/// Copies the old file's owner and mode as far as the process is allowed to. Only root can change the owner,
/// but a member of the file's group can keep that group.
void keep_owner_and_mode(int descriptor, const struct stat& old) {
  if (fchown(descriptor, old.st_uid, old.st_gid) != 0) {
    std::ignore = fchown(descriptor, static_cast<uid_t>(-1), old.st_gid);
  }
  fchmod(descriptor, old.st_mode & 07777);
}

}  // namespace

Output::Output(const fs::path& path) : path_(path) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (const std::optional<int> inherited = named_descriptor(path)) {
    path_ = *inherited == STDOUT_FILENO ? "standard output" : path;
    descriptor_ = dup(*inherited);
  } else if (!path.has_filename()) {
    errno = EISDIR;
  } else if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    std::error_code reported_by_open;
    path_ = fs::weakly_canonical(fs::absolute(path), reported_by_open);  // Writes through a symbolic link.
    const fs::path folder = path_.parent_path();
    fs::create_directories(folder, reported_by_open);
    std::random_device random;
    temporary_ = folder / fmt::format(".heliocast-{:08x}{:08x}.tmp", random(), random());
    // An unnamed file leaves nothing behind after kill -9. Some file systems, such as NFS, have none.
    descriptor_ = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    unnamed_ = descriptor_ >= 0;
    if (!unnamed_ && !folder.empty()) {
      descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    }
    if (exists && descriptor_ >= 0) {
      keep_owner_and_mode(descriptor_, old);
    }
  }
  if (descriptor_ < 0) {
    throw InputError("{}: cannot be written: {}; choose another path", path.string(), std::strerror(errno));
  }
}

Output::~Output() {
  close(descriptor_);
  if (!temporary_.empty()) {
    unlink(temporary_.c_str());
  }
}

void Output::write(std::string_view bytes) {
  if (!preface_.empty()) {
    write(std::exchange(preface_, {}));
  }
  const bool is_large = bytes.size() >= std::size_t{1} << 16;
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    check(count >= 0 || errno == EINTR, path_);
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  if (is_large && !temporary_.empty()) {
    // Start writing to disk now, so that commit() has less to wait for.
    sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
  }
}

void Output::commit() {
  write({});
  if (temporary_.empty()) {
    return;
  }
  check(fsync(descriptor_) == 0, path_);
  if (unnamed_) {
    const std::string handle = fmt::format("/proc/self/fd/{}", descriptor_);
    check(linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) == 0, path_);
  }
  check(rename(temporary_.c_str(), path_.c_str()) == 0, path_);
  temporary_.clear();
}

void write_output(const fs::path& path, std::string_view bytes) {
  Output output(path);
  output.write(bytes);
  output.commit();
}

bool would_replace_content(const fs::path& path) {
  std::error_code absent;
  return !named_descriptor(path) && fs::is_regular_file(path, absent) && !fs::is_empty(path, absent);
}

void refuse_overwrite(const fs::path& output, std::span<const fs::path> inputs) {
  for (const fs::path& input : inputs) {
    std::error_code absent;
    if (fs::is_regular_file(output, absent) &&
        fs::equivalent(output, input == "-" ? "/dev/stdin" : input, absent)) {
      throw InputError("{}: is also an input, and would be lost; choose another output path",
                       output.string());
    }
  }
}

std::string csv_text(std::string_view text) {
  std::string cell = trim(text).find_first_of("=+-@") == 0 ? "'" : "";
  for (const char letter : text) {
    cell.append(letter == '"' ? 2 : 1, letter);
  }
  return text.find_first_of(",;\"\t\r\n") == std::string_view::npos ? cell : '"' + cell + '"';
}

void append_number(std::string& text, double value, int decimals) {
  static constexpr std::array<long long, 7> kPowers{1, 10, 100, 1000, 10000, 100000, 1000000};
  if (!std::isfinite(value)) {
    return;
  }
  if (std::abs(value) > 1e12) {
    text += fmt::format("{}", value);
    return;
  }
  // Whole-number arithmetic is several times as fast as formatting a double to a precision.
  const long long unit = kPowers.at(decimals);
  const auto scaled = static_cast<long long>(std::abs(value) * static_cast<double>(unit) + 0.5);  // NOLINT
  std::array<char, 32> buffer{'-'};
  char* end = std::to_chars(&buffer[value < 0 && scaled > 0 ? 1 : 0], &buffer[20], scaled / unit).ptr;
  if (const long long fraction = scaled % unit; fraction > 0) {
    char* point = end;
    end = std::to_chars(point, &buffer.back(), unit + fraction).ptr;  // The leading 1 keeps the zeros.
    *point = '.';
    while (end[-1] == '0') {
      --end;
    }
  }
  text.append(buffer.data(), end);
}

std::string file_name_for(std::string_view text) {
  constexpr std::size_t kMaxLength = 80;
  std::string name;
  for (const unsigned char letter : text.substr(0, kMaxLength)) {
    const bool plain = std::isalnum(letter) != 0 || (!name.empty() && (letter == '-' || letter == '.'));
    name += plain ? static_cast<char>(letter) : '_';
  }
  return !name.empty() && name == text
             ? name
             : fmt::format("{}-{:.8}", name.empty() ? "_" : name, content_hash(text));
}

}  // namespace heliocast
