#include <sys/ioctl.h>
#include <unistd.h>

#include <fmt/format.h>

#include "commands/output/local_days.h"
#include "heliocast/core/output.h"
#include "heliocast/report/forecast_chart.h"

namespace heliocast::commands {
namespace {

std::size_t terminal_width() {
  constexpr std::size_t kUsualWidth = 80;
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : kUsualWidth;
}

report::ChartedForecast chart_of(const ChosenForecasts& chosen) {
  const ForecastBlock& block = chosen.block;
  const ForecastSet& set = chosen.set();
  const LocalClock& clock = chosen.schedule.clock;
  const std::string issued = format_time(clock.shows(chosen.issue_time(0)));
  report::ChartedForecast chart{block.site.name,
                                fmt::format("{:.10} {:.5} {}", issued, issued.substr(11), clock.name()),
                                clock.name(), block.grid.step};
  const bool has_band = set.levels.size() > 1;
  const auto [low, high] = band_of(set.levels);
  chart.band = has_band ? set.levels[high] - set.levels[low] : 0;
  for (auto [lead, end] = chosen.leads(0); lead < end; ++lead) {
    const std::size_t index = set.at(0, lead);
    const float* quantiles = set.quantiles.data() + index * set.levels.size();
    chart.intervals.push_back({clock.shows(block.grid.time(block.issues[0] + lead)), set.values[index],
                               has_band ? quantiles[low] : kMissing, has_band ? quantiles[high] : kMissing,
                               block.clear_sky[block.issues[0] + lead],
                               std::string(chosen.source_of(set.basis(index)))});
  }
  for (const DayTotal& day : day_totals(chosen, 0)) {
    chart.notes.push_back(fmt::format(
        "{:.10}: {:.2f} kWh/m²{}{}", format_time(day.date), day.total,
        has_band ? fmt::format(" ({:.2f} to {:.2f})", day.quantiles[low], day.quantiles[high]) : "",
        day.measured > 0 ? fmt::format(", of which {:.2f} is measured", day.measured) : ""));
  }
  return chart;
}

class ChartWriter : public ForecastWriter {
 public:
  ChartWriter(const std::filesystem::path& path, bool svg) : output_(path), svg_(svg) {}

  std::function<void()> take(const ChosenForecasts& forecasts) override {
    return [this, chart = chart_of(forecasts)] {
      if (!chart.intervals.empty()) {
        charts_.push_back(chart);
        has_rows_ = true;
      }
    };
  }

  void commit() override {
    output_.write(svg_ ? report::forecast_svg(charts_) : "");
    for (std::size_t site = 0; !svg_ && site < charts_.size(); ++site) {
      output_.write((site > 0 ? "\n" : "") + report::forecast_text(charts_[site], terminal_width()));
    }
    output_.commit();
  }

 private:
  Output output_;
  bool svg_;
  std::vector<report::ChartedForecast> charts_;
};

}  // namespace

std::unique_ptr<ForecastWriter> chart_writer(const std::filesystem::path& path, bool svg) {
  return std::make_unique<ChartWriter>(path, svg);
}

}  // namespace heliocast::commands
