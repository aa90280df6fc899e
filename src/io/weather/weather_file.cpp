#include "io/weather/weather_file.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "heliocast/core/error.h"
#include "heliocast/io/text.h"
#include "io/limits.h"
#include "io/providers/open_meteo_json.h"
#include "io/providers/stamp_quirks.h"
#include "io/table/fields.h"
#include "io/weather/run_times.h"
#include "io/weather/weather_columns.h"

namespace heliocast::io {
namespace {

constexpr std::size_t kMaxJsonBytes = std::size_t{64} << 20;
constexpr std::size_t kMaxModels = 16;
/// The coarsest models have cells about this wide.
constexpr double kFarthestCellKm = 100;

std::unique_ptr<TextTable> open_table(const std::filesystem::path& path) {
  const auto from_json = [](const std::string& name, const std::string& text) {
    return std::make_unique<TextTable>(name, open_meteo_as_csv(text, name));
  };
  if (lower_case(path.filename().string()).find(".json") != std::string::npos) {
    return from_json(path, read_text(path, kMaxJsonBytes));
  }
  auto table = std::make_unique<TextTable>(path);
  if (table->head(0) == nullptr || !trim(*table->head(0)).starts_with('{')) {
    return table;
  }
  std::string text;
  for (std::size_t index = 0; table->head(index) != nullptr; ++index) {
    text += *table->head(index) + '\n';
  }
  return from_json(table->name(), text);
}

class WeatherReader {
 public:
  WeatherReader(const std::filesystem::path& path, const WeatherFileOptions& options)
      : options_(options),
        headers_(options.stated.table.headers),
        table_(open_table(path)),
        file_(table_->name()),
        layout_(find_run_layout(*table_, with_remembered_headers())),
        times_(layout_, headers_in_table(), file_),
        site_column_(find("site", kSiteKeys)),
        model_column_(find("model", "model modelname weathermodel nwp")),
        member_column_(find("member", "member number ensemble ensemblemember realization perturbation ens")) {
    for (int column = 0; column < std::ssize(layout_.names); ++column) {
      if (column == site_column_ || times_.anchor().holds(column)) {
        run_columns_.push_back(column);
      }
    }
    std::vector<int> taken = times_.columns();
    taken.insert(taken.end(), {site_column_, model_column_, member_column_});
    columns_ = find_weather_columns(layout_, taken, options.stated.table, options.remembered.table, file_);
    std::erase_if(columns_, [&](const WeatherColumn& column) {
      return times_.has_issues() && column.origin.previous_day;
    });
    const auto ghi =
        std::ranges::find(columns_, quantity::kGhi, [](const WeatherColumn& one) { return one.field.name; });
    description_ = describe(
        layout_, {{"ghi", layout_.names[ghi != columns_.end() ? ghi->field.column : layout_.time.first()]}},
        file_);
    settings_ = options.stated.table;
    settings_.headers = headers_;
    settings_.fill_from(description_.settings);
    settings_.fill_from({.zone = options.remembered.table.zone});
  }

  WeatherFile read() {
    std::vector<Field> fields(columns_.size());
    std::ranges::transform(columns_, fields.begin(), &WeatherColumn::field);
    rows_ = read_rows(*table_, layout_, fields,
                      {description_.several_tables, [this](const Cells& cells) { take(cells); },
                       [this](const Cells& cells) { return is_wanted(cells); }},
                      result_.notes);
    if (has_other_sites_ && !has_own_site_) {
      throw InputError(
          "{}: holds several sites, and none named {}; name each as its column {} does, in a file for "
          "--sites",
          file_, shown(options_.site->name), shown(layout_.names[site_column_]));
    }
    if (rows_.stamps.empty()) {
      return std::move(result_);
    }
    check_place();
    const Time first_shown = rows_.stamps[0].time;
    has_offsets_ = rows_.stamps[0].is_utc;
    keys_ = times_.keys(std::move(rows_.stamps), settings_, options_.delay, result_.notes);
    utc_offset_ =
        times_.has_issues() && first_shown == keys_[0].issue ? Seconds{0} : first_shown - keys_[0].valid;
    if (description_.quirk == StampQuirk::kWholeHourOffset && !has_offsets_) {
      restore_whole_hours(keys_, &RunRows::Key::valid, description_.utc_offset);
    }
    split();
    return std::move(result_);
  }

 private:
  /// The stated headers, and the remembered one of the time.
  [[nodiscard]] Headers with_remembered_headers() const {
    Headers all = headers_;
    all.insert(options_.remembered.table.headers.begin(), options_.remembered.table.headers.end());
    return all;
  }

  /// Adds the remembered headers that this table has to the stated ones.
  const Headers& headers_in_table() {
    for (const auto& [name, header] : options_.remembered.table.headers) {
      if (find_header(layout_.names, header) >= 0) {
        headers_.emplace(name, header);
      }
    }
    return headers_;
  }

  [[nodiscard]] int find(const std::string& name, std::string_view keys) const {
    return headers_.contains(name) ? stated_column(layout_, name, headers_.at(name), file_)
                                   : find_key(layout_.names, keys);
  }

  /// A table of one site serves under any name, so rows of another are kept until a second site turns up.
  bool is_wanted(const Cells& cells) {
    const std::string_view site = without_guard(cell_at(cells, site_column_));
    if (site_column_ >= 0 && layout_.time.read(cells)) {
      has_own_site_ = has_own_site_ || site == options_.site->name;
      has_other_sites_ =
          has_other_sites_ || site != without_guard(cell_at(layout_.first_cells(), site_column_));
      if (has_other_sites_ && site != options_.site->name) {
        return false;
      }
    }
    const auto time = times_.has_issues() ? times_.anchor().read(cells) : std::nullopt;
    if (!time || time->month_first_days != 0) {
      return true;
    }
    // The day allows for any zone.
    const Seconds after_issue = &times_.anchor() == &layout_.time ? kLongestRun : Seconds{0};
    if (time->time + kDay >= options_.issues.from &&
        time->time - kDay - after_issue < options_.issues.until) {
      return true;
    }
    table_->skip_rows_like_this(run_columns_);
    return false;
  }

  void take(const Cells& cells) {
    times_.read(cells, table_->line());
    const auto number_of = [&](Texts& names, int column) {
      const std::size_t number = std::ranges::find(names, cell_at(cells, column)) - names.begin();
      if (number == names.size()) {
        if (number == kMaxColumns) {
          throw InputError("{}: column {} has over {} different values, so it is no {}; remove it", file_,
                           shown(layout_.names[column]), kMaxColumns,
                           column == model_column_ ? "model" : "member");
        }
        names.emplace_back(cell_at(cells, column));
      }
      return static_cast<std::uint32_t>(number);
    };
    const bool is_own =
        site_column_ < 0 || without_guard(cell_at(cells, site_column_)) == options_.site->name;
    labels_.push_back({number_of(models_, model_column_), number_of(members_, member_column_), is_own});
    if (labels_.size() == 1 || (is_own && !labels_[labels_.size() - 2].is_own)) {
      place_ = site_in_row(layout_.names, cells);
    }
  }

  void check_place() {
    place_.fill_from(description_.settings);
    if (!place_.latitude || !place_.longitude) {
      return;
    }
    const Site& site = *options_.site;
    if (const double km = distance_km(site, {"", *place_.latitude, *place_.longitude});
        km > kFarthestCellKm) {
      throw InputError(
          "{}: is for latitude {:g} and longitude {:g}, which is {:.0f} km from the site at {:g}, {:g}; give "
          "the site's own runs, or correct --lat and --lon",
          file_, *place_.latitude, *place_.longitude, km, site.latitude, site.longitude);
    }
  }

  /// Gives each model its rows. A table's row makes one for each origin among the columns.
  void split() {
    std::map<ColumnOrigin, std::vector<std::size_t>> by_origin;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      by_origin[columns_[index].origin].push_back(index);
    }
    const bool has_previous_days = std::ranges::any_of(
        columns_, [](const WeatherColumn& one) { return one.origin.previous_day.has_value(); });
    std::map<std::string, RunRows> by_model;
    for (const auto& [origin, fields] : by_origin) {
      for (std::uint32_t model = 0; model < models_.size(); ++model) {
        const std::string name = origin.model.empty() ? lower_case(models_[model]) : origin.model;
        RunRows rows = rows_of(fields, model, origin.member);
        rows.name = name;
        if (has_previous_days) {
          date_previous_day(rows, origin.previous_day.value_or(0));
        }
        if (by_model.contains(name)) {
          rows.files = {file_};
          by_model[name].append(std::move(rows));
        } else if (!rows.keys.empty()) {
          by_model[name] = std::move(rows);
        }
        if (by_model.size() > kMaxModels) {
          throw InputError("{}: has more weather models than the limit of {}; keep the best", file_,
                           kMaxModels);
        }
      }
    }
    for (auto& [name, rows] : by_model) {
      rows.name = by_model.size() == 1 && !options_.name.empty() ? options_.name
                  : name.empty()                                 ? kUnnamedWeather
                                                                 : name;
      result_.models.push_back(std::move(rows));
    }
  }

  /// The service does not say which run a value of `_previous_dayN` is from, so take the latest that it can
  /// be.
  void date_previous_day(RunRows& rows, int days) const {
    const Seconds step = coarse_step_of(rows.name.empty() ? options_.name : rows.name);
    for (RunRows::Key& key : rows.keys) {
      key.issue = key.valid - days * kDay + 2 * step;
    }
    rows.has_issues = true;
  }

  [[nodiscard]] RunRows rows_of(const std::vector<std::size_t>& fields, std::uint32_t model,
                                std::uint32_t column_member) const {
    RunRows rows{.files = {file_},
                 .has_issues = times_.has_issues(),
                 .label = settings_.label,
                 .period = layout_.time.period(layout_.first_cells())};
    rows.label = rows.period ? Label::kStart : rows.label;
    rows.stamps = {.source = file_,
                   .zone = has_offsets_          ? ""
                           : layout_.time.offset ? offset_name(*layout_.time.offset)
                                                 : settings_.zone.value_or("UTC"),
                   .utc_offset = utc_offset_,
                   .zone_in_header = description_.zone_in_header,
                   .option_prefix = "--weather-"};
    std::vector<std::uint32_t> kept;
    for (std::uint32_t row = 0; row < keys_.size(); ++row) {
      if (labels_[row].model == model && (labels_[row].is_own || !has_other_sites_)) {
        kept.push_back(row);
        rows.keys.push_back(keys_[row]);
        // A member keeps its number from file to file.
        rows.keys.back().member =
            column_member +
            (member_column_ < 0 ? 0 : std::hash<std::string>{}(members_[labels_[row].member]));
      }
    }
    for (const std::size_t index : fields) {
      const Field& field = columns_[index].field;
      if (rows.find(field.name) != nullptr) {
        continue;
      }
      const bool is_energy = field.unit != nullptr && field.unit->per_row;
      rows.variables.push_back({field.name, layout_.names[field.column],
                                field.unit != nullptr ? std::string(field.unit->name) : "", field.dimension,
                                is_energy, gather(rows_.values[index], kept)});
      for (float& value : std::span(rows.variables.back().values).first(is_energy ? kept.size() : 0)) {
        value *= static_cast<float>(field.unit->scale);
      }
    }
    return rows;
  }

  /// What a row's text columns say.
  struct RowLabels {
    std::uint32_t model;   ///< In `models_`.
    std::uint32_t member;  ///< In `members_`.
    bool is_own;           ///< Its site has the name of ours, or the table names no sites.
  };

  const WeatherFileOptions& options_;
  Headers headers_;
  std::unique_ptr<TextTable> table_;
  std::string file_;
  TableLayout layout_;
  RunTimes times_;
  int site_column_;
  int model_column_;
  int member_column_;
  std::vector<int> run_columns_;  ///< Those that decide whether a row is wanted.
  std::vector<WeatherColumn> columns_;
  Description description_;
  ReadSettings settings_;
  ParsedRows rows_;
  std::vector<RunRows::Key> keys_;
  std::vector<RowLabels> labels_;
  Texts models_;
  Texts members_;
  ReadSettings place_;
  Seconds utc_offset_{};
  bool has_offsets_ = false;
  bool has_own_site_ = false;
  bool has_other_sites_ = false;
  WeatherFile result_;
};

}  // namespace

WeatherFile read_weather_file(const std::filesystem::path& path, const WeatherFileOptions& options) {
  return WeatherReader(path, options).read();
}

}  // namespace heliocast::io
