#include "io/text/lines.h"

#include <algorithm>
#include <utility>

#include <csv.h>

#include "heliocast/core/error.h"
#include "io/limits.h"
#include "io/text/writers.h"

namespace heliocast::io {

class Lines::ByteSource : public ::io::ByteSourceBase {
 public:
  explicit ByteSource(Lines& lines) : lines_(lines), rest_(lines.piece_) {}

  /// The parser takes a short read for the end of the file.
  int read(char* buffer, int size) override {
    std::size_t filled = 0;
    while (std::cmp_less(filled, size)) {
      if (rest_.empty()) {
        if (!lines_.refill()) {
          break;
        }
        rest_ = lines_.piece_;
      }
      const std::size_t count = rest_.copy(buffer + filled, size - filled);
      rest_.remove_prefix(count);
      filled += count;
    }
    return static_cast<int>(filled);
  }

 private:
  Lines& lines_;
  std::string_view rest_;
};

Lines::Lines(std::string name, std::string text) : name_(std::move(name)) {
  take(std::move(text));
  reader_ = std::make_unique<::io::LineReader>("", std::make_unique<ByteSource>(*this));
}

Lines::Lines(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()), path_(path) {
  std::error_code not_regular;
  if (const std::uintmax_t size = file_size(path, not_regular); path != "-" && !not_regular) {
    size_before_ = size;
  }
  file_.emplace(path, kMaxFileBytes);
  reader_ = std::make_unique<::io::LineReader>("", std::make_unique<ByteSource>(*this));
}

Lines::~Lines() = default;

char* Lines::next() { return reader_->next_line(); }

std::uint32_t Lines::number() const { return reader_->get_file_line(); }

std::size_t Lines::expected_count() const {
  const double share = file_ ? file_->share_read() : 1;
  return share == 1 ? count_ : static_cast<std::size_t>(std::min<double>(1.2 * count_ / share, kMaxLines));
}

bool Lines::refill() {
  if (std::string piece = file_ ? file_->next_piece() : ""; !piece.empty()) {
    take(std::move(piece));
    return true;
  }
  file_.reset();
  if (line_bytes_ == 0) {
    return false;
  }
  ends_in_newline_ = false;
  unfinished_ = size_before_ && is_being_written(path_, *size_before_);
  // The parser can overrun its buffer if the text does not end in a newline.
  piece_ = "\n";
  count_lines();
  return true;
}

void Lines::take(std::string piece) {
  // Zeros at the end are what a power cut leaves. Anywhere else, they mean that this is no text.
  const std::size_t end = piece.find_last_not_of('\0') + 1;
  const std::size_t zero = after_zeros_ ? 0 : piece.find('\0');
  if (zero < end) {
    throw InputError("{}: line {} holds a zero byte, so it is not text; save the file as CSV", name_,
                     count_ + std::count(piece.data(), piece.data() + zero, '\n') + 1);
  }
  after_zeros_ = end < piece.size();
  piece.resize(end);
  if (std::exchange(after_return_, piece.ends_with('\r')) && piece.starts_with('\n')) {
    piece.erase(0, 1);
  }
  // The parser knows LF and CRLF, but not the bare CR of old Macs.
  for (std::size_t at = piece.find('\r'); at != std::string::npos; at = piece.find('\r', at + 1)) {
    piece[at] = piece[at + 1] == '\n' ? '\r' : '\n';
  }
  piece_ = std::move(piece);
  count_lines();
}

void Lines::count_lines() {
  for (std::string_view rest = piece_; !rest.empty();) {
    const std::size_t end = rest.find('\n');
    line_bytes_ += std::min(end, rest.size());
    if (line_bytes_ > kMaxLineBytes) {
      throw InputError("{}: line {} is longer than the limit of {} MiB; give a table with one row a line",
                       name_, count_ + 1, kMaxLineBytes >> 20);
    }
    if (end == std::string_view::npos) {
      return;
    }
    if (++count_ > kMaxLines) {
      throw InputError("{}: has more lines than the limit of {}; give a shorter period", name_, kMaxLines);
    }
    line_bytes_ = 0;
    rest.remove_prefix(end + 1);
  }
}

}  // namespace heliocast::io
