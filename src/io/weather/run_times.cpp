#include "io/weather/run_times.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>
#include <set>

#include "heliocast/core/error.h"
#include "heliocast/io/text.h"
#include "io/series/raw_series.h"
#include "io/table/fields.h"
#include "io/table/numbers.h"
#include "io/time/dates.h"
#include "io/time/zone.h"

namespace heliocast::io {
namespace {

constexpr std::string_view kValidKeys =
    "validtime valid validdatetime validdate validat targettime verificationtime";
constexpr std::string_view kIntervalKeys = "periodstart periodend intervalstart intervalend";
constexpr std::string_view kPlainTimeKeys = "time timestamp datetime forecasttime date";
constexpr std::string_view kAvailableKeys =
    "availabletime availableat available arrivaltime publishedat publishtime fetchedat downloadedat "
    "retrievedat createdat";
constexpr std::string_view kRunHourKeys = "run runhour inithour issuehour cycle corrida";
constexpr std::string_view kLeadStems =
    "lead leadtime horizon step forecaststep forecasthour forecastperiod forecasthorizon fxx fhour fhr fh "
    "tau";
constexpr std::size_t kMaxTitleLines = 50;

/// A header's or a cell's word for a lead's unit. 0 if it is none.
Seconds unit_named(std::string_view word) {
  return is_in("h hr hrs hour hours", word)       ? kHour
         : is_in("min mins minute minutes", word) ? Seconds{60}
         : is_in("s sec seconds", word)           ? Seconds{1}
         : is_in("d day days", word)              ? kDay
                                                  : Seconds{0};
}

int find_lead_column(const Texts& names) {
  const auto found = std::ranges::find_if(names, [](const std::string& name) {
    const Words words = words_of(name);
    return is_in(kLeadStems, joined(words)) ||
           (words.size() > 1 && unit_named(words.back()) > Seconds{0} &&
            is_in(kLeadStems, joined(std::span(words).first(words.size() - 1))));
  });
  return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

/// The column that should be read as the table's time, where the usual search might take another. -1 to leave
/// it to that.
int preferred_time(const Texts& names) {
  const Words keys = time_keys(names);
  if (find_key(keys, kIntervalKeys) >= 0) {
    return -1;
  }
  if (const int valid = find_key(keys, kValidKeys); valid >= 0) {
    return valid;
  }
  const int plain = find_key(keys, kPlainTimeKeys);
  if (plain < 0 && find_lead_column(names) >= 0) {
    return find_issue_column(names);
  }
  return find_key(keys, kAvailableKeys) >= 0 ? plain : -1;
}

}  // namespace

TableLayout find_run_layout(TextTable& table, const Headers& stated) {
  Headers expected = stated;
  const auto has_time = [&] {
    return std::ranges::any_of(expected, [](const auto& entry) { return is_in(kTimeKeys, entry.first); });
  };
  if (!has_time() && stated.contains("issue_time") && stated.contains("lead")) {
    expected["time"] = stated.at("issue_time");
  }
  for (std::size_t index = 0; index < kMaxTitleLines && table.head(index) != nullptr && !has_time();
       ++index) {
    for (const char separator : is_mostly_digits(*table.head(index)) ? "" : kSeparators) {
      const Texts names = table.head_cells(index, separator);
      if (const int column = names.size() > 1 ? preferred_time(names) : -1; column >= 0) {
        expected["time"] = names[column];
      }
    }
  }
  return find_layout(table, expected, "--weather-column");
}

RunTimes::RunTimes(TableLayout& layout, const Headers& stated, std::string file)
    : layout_(layout), file_(std::move(file)) {
  const Words keys = time_keys(layout.names);
  const Cells first = layout.first_cells();
  const auto find = [&](const std::string& name, int otherwise) {
    return stated.contains(name) ? stated_column(layout, name, stated.at(name), file_) : otherwise;
  };
  const auto times_in = [&](int column) -> std::optional<TimeColumns> {
    if (column < 0 || column == layout.time.stamp) {
      return std::nullopt;
    }
    // Alone, so that it takes no time of day from the valid time's columns.
    TimeColumns time = *find_time_columns({&layout.names[column], 1}, {}, {{"time", layout.names[column]}});
    time.stamp = column;
    return time;
  };
  lead_ = find("lead", find_lead_column(layout.names));
  available_ = times_in(find("available_time", find_key(keys, kAvailableKeys)));
  int issue = find("issue_time", find_issue_column(layout.names));
  run_hour_ = find_key(keys, kRunHourKeys);
  if (run_hour_ >= 0 && cell_at(first, run_hour_).size() >= 8) {
    issue = issue < 0 ? run_hour_ : issue;
    run_hour_ = -1;
  }
  // Beside a valid time, a plain `time` or `date` that stays the same down the rows is the run's.
  if (const int plain = find_key(keys, kPlainTimeKeys);
      issue < 0 && lead_ < 0 && is_in(kValidKeys, keys[layout.time.first()]) && plain >= 0 &&
      plain < std::ssize(layout.later_row) && layout.later_row[plain] == cell_at(first, plain) &&
      (run_hour_ >= 0 || keys[plain] != "date")) {
    issue = plain;
  }
  issue_ = times_in(issue);
  TimeColumns& dated = issue_ ? *issue_ : layout.time;
  if (const auto stamp = dated.read(first); stamp && !stamp->has_clock) {
    dated.clock = run_hour_;
  }
  if (const auto stamp = issue_ ? issue_->read(first) : std::nullopt;
      lead_ >= 0 && stamp && !stamp->has_clock) {
    issue_.reset();  // The lead tells the hour too.
  }
}

std::vector<int> RunTimes::columns() const {
  return {issue_ ? issue_->stamp : find_issue_column(layout_.names), available_ ? available_->stamp : -1,
          lead_, run_hour_, find_key(time_keys(layout_.names), kPlainTimeKeys)};
}

void RunTimes::refuse(const Cells& cells, int column, std::uint32_t line, std::string_view form) const {
  throw InputError("{}: line {}: {} in column {} cannot be read; write {}", file_, line,
                   shown(cell_at(cells, column)), shown(layout_.names[column]), form);
}

void RunTimes::read(const Cells& cells, std::uint32_t line) {
  const auto stamp_in = [&](const TimeColumns& columns) {
    std::optional<Stamp> stamp = columns.read(cells);
    if (!stamp) {
      refuse(cells, columns.stamp, line, "a time such as 2024-06-01T12:00Z");
    }
    stamp->line = line;
    return *stamp;
  };
  if (issue_) {
    issues_.push_back(stamp_in(*issue_));
  } else if (lead_ >= 0) {
    // `6`, `f006`, `6h`, `PT6H`, or a duration as pandas writes it: `1 days 06:00:00`.
    std::string_view cell = cell_at(cells, lead_);
    cell.remove_prefix(cell.starts_with("PT") ? 2 : cell.starts_with('f') || cell.starts_with('F') ? 1 : 0);
    const std::size_t end = std::min(cell.find_first_not_of("0123456789.,"), cell.size());
    const std::size_t colon = cell.find(':');
    const auto count = parse_decimal(cell.substr(0, end));
    const auto clock =
        with_clock({}, colon == std::string_view::npos || colon < 2 ? "00:00" : cell.substr(colon - 2));
    const Words words = end < cell.size() ? words_of(cell.substr(end)) : Words();
    const Seconds unit = words.empty() ? Seconds{0} : unit_named(words[0]);
    if (!count || *count > 1e7 || !clock || (!words.empty() && unit == Seconds{0})) {
      refuse(cells, lead_, line, "a number of hours");
    }
    leads_.push_back({*count + (words.empty() ? 0 : clock->time.time_since_epoch() / (1.0 * unit)), unit});
  }
  if (available_ && (!cell_at(cells, available_->stamp).empty() || (!issue_ && lead_ < 0))) {
    arrivals_.push_back(stamp_in(*available_));
    rows_with_arrival_.push_back(rows_);
  }
  ++rows_;
}

void RunTimes::settle(std::vector<Stamp>& stamps, const TimeColumns& columns,
                      const ReadSettings& settings) const {
  const DateOrder stated = date_order(settings.headers);
  settle_dates(stamps, stated != DateOrder::kEither ? stated : columns.order, DateOrder::kEither, file_);
  Zone(columns.offset ? offset_name(*columns.offset) : settings.zone.value_or("UTC")).to_utc(stamps, file_);
}

/// The header's unit. Failing that, how far the time moves from row to row when the lead rises by one, since
/// leads may count steps.
Seconds RunTimes::lead_unit(const std::vector<Stamp>& stamps) const {
  if (const Words words = words_of(layout_.names[lead_]);
      !words.empty() && unit_named(words.back()) > Seconds{0}) {
    return unit_named(words.back());
  }
  std::map<Seconds, std::size_t> votes{{kHour, 0}};
  for (std::size_t row = 1; row < stamps.size(); ++row) {
    if (const double rise = leads_[row].count - leads_[row - 1].count; rise > 0) {
      const Seconds unit{
          std::lround(static_cast<double>((stamps[row].time - stamps[row - 1].time).count()) / rise)};
      ++votes[unit > Seconds{0} && unit <= 6 * kHour ? unit : kHour];
    }
  }
  return std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; })->first;
}

/// Unless its header says which it is, the time column holds the issue times if that gives fewer runs.
void RunTimes::apply_leads(std::vector<RunRows::Key>& keys, Seconds unit) const {
  std::set<Time> times;
  std::set<Time> times_less_lead;
  for (std::size_t row = 0; row < keys.size(); ++row) {
    const auto [count, own_unit] = leads_[row];
    keys[row].issue -=
        Seconds{std::llround(count * static_cast<double>((own_unit > Seconds{0} ? own_unit : unit).count()))};
    times.insert(keys[row].valid);
    times_less_lead.insert(keys[row].issue);
  }
  const Texts header{layout_.names[layout_.time.first()]};
  const bool is_valid = layout_.time.label || is_in(kValidKeys, time_keys(header)[0]);
  if (find_issue_column(header) >= 0 || (!is_valid && times.size() < times_less_lead.size())) {
    for (RunRows::Key& key : keys) {
      key = {key.valid, key.valid + (key.valid - key.issue), {}, 0, 0, key.line};
    }
  }
}

std::vector<RunRows::Key> RunTimes::keys(std::vector<Stamp> stamps, const ReadSettings& settings,
                                         Seconds delay, Texts& notes) {
  settle(stamps, layout_.time, settings);
  std::vector<RunRows::Key> keys(stamps.size());
  std::ranges::transform(stamps, keys.begin(), [](const Stamp& stamp) {
    return RunRows::Key{.issue = stamp.time, .valid = stamp.time, .line = stamp.line};
  });
  if (issue_) {
    settle(issues_, *issue_, settings);
    // A day alone does not say when its run started, so take the latest time that it can have.
    std::map<Time, Time> latest;
    const bool has_hours =
        std::ranges::any_of(issues_, [](const Stamp& one) -> bool { return one.has_clock; });
    for (std::size_t row = 0; row < keys.size() && !has_hours; ++row) {
      const Time day = issues_[row].time;
      Time& start = latest.try_emplace(day, day + kDay).first->second;
      start = std::clamp(keys[row].valid - kHour, day, start);
    }
    for (std::size_t row = 0; row < keys.size(); ++row) {
      keys[row].issue = latest.contains(issues_[row].time) ? latest[issues_[row].time] : issues_[row].time;
    }
    if (std::ranges::any_of(latest, [](const auto& entry) { return entry.first != entry.second; })) {
      notes.push_back(
          file_ +
          ": its issue times have no hour, so each run is taken to start just before its first value");
    }
  } else if (lead_ >= 0) {
    apply_leads(keys, lead_unit(stamps));
  }
  if (available_) {
    settle(arrivals_, *available_, settings);
    for (std::size_t index = 0; index < arrivals_.size(); ++index) {
      RunRows::Key& key = keys[rows_with_arrival_[index]];
      key.available = arrivals_[index].time + (arrivals_[index].has_clock ? Seconds{0} : kDay);
      key.issue = issue_ || lead_ >= 0 ? key.issue : *key.available - delay;
      if (key.available < key.issue) {
        throw InputError(
            "{}: line {}: the run is available before it starts; correct the times or their zones", file_,
            key.line);
      }
    }
  }
  return keys;
}

std::optional<Time> time_in_name(const std::string& file) {
  static const std::regex date("((?:19|20)[0-9]{2})[-_/]?([01][0-9])[-_/]?([0-3][0-9])");
  static const std::regex hour_after_date(
      "^[-_./t ]{0,2}([012][0-9])(?:[-_:]?00){0,2}(?:z|utc|h|([-+][01][0-9]):?([034][05]))?(?![a-z0-9])");
  static const std::regex marked_hour(
      "(?:^|[^0-9:])([012][0-9])(?:z|utc)(?![a-z])|run[-_]?([012][0-9])(?![0-9])");
  const auto dates_in = [](const std::string& text) {
    return std::vector<std::smatch>(std::sregex_iterator(text.begin(), text.end(), date), {});
  };
  std::string name = lower_case(plain_name(file));
  name = dates_in(name).empty() ? lower_case(file) : name;
  const std::vector<std::smatch> found = dates_in(name);
  const auto day = found.size() == 1
                       ? make_date(std::stoi(found[0][1]), std::stoi(found[0][2]), std::stoi(found[0][3]))
                       : std::nullopt;
  if (!day) {
    return std::nullopt;
  }
  // If a name offers two hours, the later is the safe one.
  std::optional<Time> start;
  std::string rest = found[0].suffix();
  if (std::smatch hour; std::regex_search(rest, hour, hour_after_date)) {
    start = *day + kHour * std::stoi(hour[1]);
    if (hour[2].matched) {
      *start -=
          kHour * std::stoi(hour[2]) + std::chrono::minutes{std::stoi(hour[2].str()[0] + hour[3].str())};
    }
    rest = hour.suffix();
  }
  rest = found[0].prefix().str() + ' ' + rest;
  if (std::smatch hour; std::regex_search(rest, hour, marked_hour)) {
    start = std::max<std::optional<Time>>(start, *day + kHour * std::stoi(hour[hour[1].matched ? 1 : 2]));
  }
  return start;
}

}  // namespace heliocast::io
