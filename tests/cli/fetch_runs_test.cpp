#include <csignal>
#include <future>
#include <set>

#include <sys/file.h>

#include "fetch/free_limits.h"
#include "support/open_meteo.h"
#include "support/sky.h"

namespace heliocast::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;
using Service = OpenMeteoStandIn;
using Words = std::vector<std::string>;

const Words kLatest{"--runs", "--retries", "0"};
const Words kOneDay{"--runs", "--from", "2025-06-01", "--until", "2025-06-02"};

Time time_in(const CsvRow& row, const std::string& column) {
  return io::parse_time_option(row.at(column), column);
}

bool holds(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

/// Whether the process logs the words within ten seconds.
bool comes_to_log(const Process& process, const std::string& words) {
  for (int tick = 0; tick < 1000 && !holds(process.log(), words); ++tick) {
    std::this_thread::sleep_for(10ms);
  }
  return holds(process.log(), words);
}

class FetchRuns : public ::testing::Test {
 protected:
  Result fetch(const Words& words) const { return server_.fetch(file_, words); }
  std::vector<CsvRow> rows() const { return parse_csv(contents(file_)); }
  std::ptrdiff_t files() const {
    return std::distance(std::filesystem::directory_iterator(folder_ / "."), {});
  }

  /// Each run's first row.
  std::vector<CsvRow> runs() const {
    std::vector<CsvRow> first = rows();
    first.erase(
        std::ranges::unique(first, {}, [](const CsvRow& row) { return row.at("issue_time"); }).begin(),
        first.end());
    return first;
  }

  /// Gives `reply` to the next `count` requests that hold `part`, in place of the stand-in's answer.
  void intercept(const std::string& part, const std::string& reply, int count = 1) {
    const std::scoped_lock lock(mutex_);
    faults_[part] = {reply, count};
  }

  std::string respond(const std::string& request) {
    const std::scoped_lock lock(mutex_);
    for (auto& [part, fault] : faults_) {
      if (holds(request, part) && fault.second-- > 0) {
        return fault.first;
      }
    }
    return service_(request);
  }

  TempDir folder_;
  std::filesystem::path file_ = folder_ / "runs.csv";
  Service service_;
  std::mutex mutex_;
  std::map<std::string, std::pair<std::string, int>> faults_;
  Server server_{[this](const std::string& request) { return respond(request); }};
};

TEST_F(FetchRuns, SingleRunsHaveTheirTrueStartsAndMissingOnesAreCounted) {
  intercept("run=2025-06-01T06:00", Service::refusal(400, "The requested model run is not available."));
  intercept("run=2025-06-01T12:00",
            answer(200, "Unexpected error while streaming data: modelRunUnavailable(...)"));
  const Result result = fetch(kOneDay);
  ASSERT_EQ(result.code, 0) << result.err;
  EXPECT_THAT(result.err, HasSubstr("skipped 2 of 4 runs"));
  EXPECT_THAT(server_.requests(), AllOf(::testing::SizeIs(4), Each(HasSubstr("&models=ecmwf_ifs&run="))));
  EXPECT_THAT(contents(file_),
              StartsWith(fmt::format(
                  "issue_time,available_time,period_end,model,latitude,longitude,ghi,cloud_cover,temp_air,"
                  "relative_humidity,wind_speed,pressure,precipitation\n"
                  "2025-06-01T00:00:00Z,,2025-06-01T01:00:00Z,ecmwf_ifs,15.57,-2.5,{},40,-3.5,60,2.5,,0.1\n",
                  Service::ghi_of(utc(2025, 6, 1)))));
  EXPECT_EQ(rows().size(), 2 * 78);
  EXPECT_EQ(rows().back()["period_end"], "2025-06-05T00:00:00Z");

  ASSERT_EQ(fetch(kOneDay).code, 0);
  EXPECT_EQ(server_.requests().size(), 6) << "Only the runs that the file lacks are asked for again";
  EXPECT_EQ(rows().size(), 4 * 78);
  EXPECT_TRUE(std::ranges::is_sorted(
      rows(), {}, [](const CsvRow& row) { return row.at("issue_time") + row.at("period_end"); }));
  EXPECT_EQ(files(), 1);
}

TEST_F(FetchRuns, PreviousRunsAreDatedNoEarlierThanTheirRuns) {
  for (const auto& [model, margin] :
       {std::pair{"ecmwf_ifs", 0h}, {"ecmwf_ifs025", 6h}, {"ecmwf_aifs025_single", 12h}}) {
    file_ = folder_ / fmt::format("{}.csv", model);
    const Result result = fetch(
        {"--runs", model, "--archive", "previous-runs", "--from", "2026-06-01", "--until", "2026-06-03"});
    ASSERT_EQ(result.code, 0) << result.err;
    std::set<Seconds> leads;
    for (const CsvRow& row : rows()) {
      const Time issue = time_in(row, "issue_time");
      leads.insert(time_in(row, "period_end") - issue + margin);
      ASSERT_EQ(std::stoi(row.at("ghi")), Service::ghi_of(Service::last_start(issue - margin)));
      // ECMWF's open data takes longer than the six hours that an empty cell stands for.
      ASSERT_EQ(row.at("available_time"), margin == 0h ? "" : format_time(issue + 9h));
    }
    EXPECT_THAT(leads, ElementsAre(24h, 48h, 72h));
    EXPECT_EQ(rows().size(), 3 * 48);
  }
}

TEST_F(FetchRuns, PreviousRunsFillTheDaysBeforeSingleRunsStart) {
  ASSERT_EQ(fetch({"--runs", "dwd_icon_global", "--from", "2026-04-01", "--until", "2026-04-03"}).code, 0);
  EXPECT_THAT(server_.requests()[0], HasSubstr("start_date=2026-04-01&end_date=2026-04-04"));
  EXPECT_THAT(server_.requests()[1], HasSubstr("run=2026-04-02T00:00"));
  EXPECT_EQ(rows().size(), 3 * 24 + 4 * 78);
}

TEST_F(FetchRuns, AnArchiveUpToThePresentHasOnlyWhatHasArrived) {
  for (const std::string archive : {"single-runs", "previous-runs"}) {
    file_ = folder_ / (archive + ".csv");
    ASSERT_EQ(fetch({"--runs", "--archive", archive, "--from", format_time(now() - kDay)}).code, 0);
    EXPECT_LE(time_in(rows().back(), "issue_time"), now() - 6h);
  }
}

TEST_F(FetchRuns, GoesOnAfterTheHourlyLimitAndLetsTheLatestRunIn) {
  intercept("run=2025-06-01T06:00", Service::refusal(400, "The requested model run is not available."));
  intercept("run=2025-06-01T12:00", Service::refusal(429, "Hourly API request limit exceeded."));
  const Result stopped = fetch(kOneDay);
  EXPECT_EQ(stopped.code, 1);
  EXPECT_THAT(stopped.err, AllOf(HasSubstr("Hourly"), HasSubstr("the same command goes on")));
  EXPECT_FALSE(exists(file_));
  ASSERT_EQ(fetch(kLatest).code, 0);
  const std::size_t asked = server_.requests().size();
  ASSERT_EQ(fetch(kOneDay).code, 0);
  EXPECT_EQ(server_.requests().size(), asked + 2);
  EXPECT_EQ(runs().size(), 4);
  EXPECT_EQ(files(), 1);
}

TEST_F(FetchRuns, GoesOnAfterBeingKilled) {
  intercept("run=2025-06-01T12:00", Service::refusal(429, "Minutely API request limit exceeded."));
  const Process process = server_.start(file_, kOneDay);
  EXPECT_TRUE(comes_to_log(process, "trying again"));
  process.signal(SIGKILL);
  process.wait();
  ASSERT_EQ(fetch(kOneDay).code, 0);
  EXPECT_EQ(server_.requests().size(), 5);
  EXPECT_EQ(runs().size(), 4);
  EXPECT_EQ(files(), 1);
}

TEST_F(FetchRuns, AnUnusableAnswerIsNotKept) {
  const std::string good = service_(
      "GET /v1/forecast?run=2025-06-01&forecast_hours=2&timezone=GMT&timeformat=unixtime"
      "&hourly=shortwave_radiation,cloud_cover,temperature_2m,relative_humidity_2m,"
      "wind_speed_10m HTTP/1.1");
  for (const auto& [reply, words] :
       {std::pair{answer(200, "<html>Sign in</html>"), "Sign in"}, {good, "km/h"}}) {
    intercept("run=", reply);
    const Result result = fetch(kOneDay);
    EXPECT_EQ(result.code, 1);
    EXPECT_THAT(result.err, HasSubstr(words));
    EXPECT_EQ(files(), 0);
  }
}

TEST_F(FetchRuns, TheLatestRunHasItsTrueTimesAndIsAddedOnce) {
  ASSERT_EQ(fetch({"--runs", "ncep_gfs_global"}).code, 0);
  EXPECT_THAT(server_.requests()[0], StartsWith("GET /data/ncep_gfs013/static/meta.json "));
  ASSERT_EQ(rows().size(), 78);
  EXPECT_EQ(time_in(rows()[0], "issue_time"), service_.served.load());
  EXPECT_EQ(time_in(rows()[0], "available_time"), service_.arrived.load());
  const std::string first = contents(file_);
  ASSERT_EQ(fetch({"--runs", "ncep_gfs_global"}).code, 0);
  EXPECT_EQ(server_.requests().size(), 4);
  intercept("meta.json", Service::refusal(404, "Not Found"));
  ASSERT_EQ(fetch({"--runs", "ncep_gfs_global"}).code, 0);
  EXPECT_EQ(contents(file_), first);
}

TEST_F(FetchRuns, ALatestRunOfDoubtfulOriginIsDatedLate) {
  const Time served = service_.served;
  struct Case {
    std::string name;
    Time announced;
    Time arrived;
  };
  for (const auto& [name, announced, arrived] : std::vector<Case>{{"just-announced", served, now() - 1min},
                                                                  {"next-is-due", served - 6h, now() - 6h},
                                                                  {"nonsense", served - 6h, now() + kDay}}) {
    service_.announced = announced;
    service_.arrived = arrived;
    file_ = folder_ / (name + ".csv");
    const Time asked = now();
    const Result result = fetch(kLatest);
    ASSERT_THAT(result.err, HasSubstr("safely late")) << name;
    EXPECT_GT(time_in(rows()[0], "issue_time"), served) << name;
    EXPECT_GE(time_in(rows()[0], "available_time"), asked) << name;
    EXPECT_THAT(fetch(kLatest).err, HasSubstr("already has")) << name;
    EXPECT_EQ(runs().size(), 1) << name;
  }
}

TEST_F(FetchRuns, ARunThatArrivesDuringTheRequestIsDatedLate) {
  service_.announced = service_.served.load() - 6h;
  const Server changing([this](const std::string& request) {
    if (holds(request, "/v1/forecast")) {
      service_.announced = service_.served.load();
    }
    return service_(request);
  });
  ASSERT_EQ(changing.fetch(file_, kLatest).code, 0);
  EXPECT_GT(time_in(rows()[0], "issue_time"), service_.served.load());
}

TEST_F(FetchRuns, ALateIssueTimeDoesNotHideTheNextRun) {
  const Time next = service_.served;
  service_.served = next - 6h;
  intercept("meta.json", Service::refusal(404, "Not Found"));
  ASSERT_EQ(fetch(kLatest).code, 0);
  service_.served = next;
  ASSERT_EQ(fetch(kLatest).code, 0);
  ASSERT_EQ(fetch(kLatest).code, 0);
  ASSERT_EQ(runs().size(), 2);
  EXPECT_EQ(std::stoi(runs().back()["ghi"]), Service::ghi_of(next));
}

TEST_F(FetchRuns, TwoFetchesAtOnceLoseNoRun) {
  // Both have read the file, and hold their runs, before either may write.
  const std::filesystem::path lock = folder_ / "runs.csv.heliocast-lock";
  const int descriptor = open(lock.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600);
  ASSERT_EQ(flock(descriptor, LOCK_EX), 0);
  const Process archive = server_.start(file_, kOneDay);
  const Process latest = server_.start(file_, kLatest);
  EXPECT_TRUE(comes_to_log(archive, "waiting for another fetch"));
  EXPECT_TRUE(comes_to_log(latest, "waiting for another fetch"));
  close(descriptor);
  EXPECT_EQ(archive.wait().code, 0);
  EXPECT_EQ(latest.wait().code, 0);
  EXPECT_EQ(rows().size(), 5 * 78);
  EXPECT_EQ(files(), 1);
}

TEST_F(FetchRuns, AnotherFileIsRefusedUntouched) {
  ASSERT_EQ(fetch(kOneDay).code, 0);
  const std::string good = contents(file_);
  const auto expect_refusal = [&](const std::string& text, const Words& words, const std::string& longitude,
                                  const std::string& reason) {
    const Result result = server_.start(folder_.write("runs.csv", text), words, longitude).wait();
    EXPECT_EQ(result.code, 2);
    EXPECT_THAT(result.err, HasSubstr(reason));
    EXPECT_EQ(contents(file_), text);
  };
  expect_refusal(good, kLatest, "-2", "another model or place");
  expect_refusal(good, {"--runs", "ecmwf_ifs025"}, "-2.5", "another model or place");
  expect_refusal(good, {"--from", "2020"}, "-2.5", "is a file of weather-model runs");
  expect_refusal(good.substr(0, good.size() - 20), kOneDay, "-2.5", "line 313");
  expect_refusal("time,ghi\n", kLatest, "-2.5", "not a file of weather-model runs");
  EXPECT_EQ(server_.requests().size(), 4);
}

TEST_F(FetchRuns, WrongOptionsCostNoRequest) {
  for (const auto& [words, reason] : std::vector<std::pair<Words, std::string>>{
           {{"--runs", "best_match"}, "is a blend"},
           {{"--runs", "icon_seamless"}, "is a blend"},
           {{"--runs", "era5"}, "name one of ecmwf_ifs, "},
           {{"--runs", "--archive", "single-runs", "--from", "2024-01-01"}, "before 2024-03-14"},
           {{"--runs", "--archive", "single-runs"}, "requires --from"},
           {{"--runs", "--until", "2025-01-01"}, "requires --from"},
           {{"--runs", "--provider", "power"}, "excludes"},
           {{"--runs", "--from", "2099"}, "must be in the past"},
           {{"--provider", "satellite"}, "--from is required"}}) {
    const Result result = fetch(words);
    EXPECT_EQ(result.code, 2);
    EXPECT_THAT(result.err, HasSubstr(reason));
  }
  EXPECT_TRUE(server_.requests().empty());
  EXPECT_EQ(files(), 0);
}

TEST_F(FetchRuns, TheKeyGoesOnlyInAHeaderToTheHostThatWasNamed) {
  const std::string key = "s3cret-k3y-0123";
  std::promise<std::string> passed_on;
  const Server other([&](const std::string& request) {
    passed_on.set_value(request);
    return service_(request);
  });
  Server named([&](const std::string& request) {
    if (!holds(request, "\r\nX-Api-Key: " + key + "\r\n")) {
      return Service::refusal(401, "No header");
    }
    if (holds(request, "T00:00&")) {
      return fmt::format("HTTP/1.1 302 Found\r\nLocation: {}{}\r\nContent-Length: 0\r\n\r\n", other.url(),
                         split(request, ' ').at(1));
    }
    return Service::refusal(400, "The supplied API key is invalid: " + key);
  });
  setenv("OPEN_METEO_API_KEY", key.c_str(), 1);
  const Result result = named.fetch(file_, {"--runs", "--from", "2025-06-01", "--verbose"});
  ASSERT_THAT(result.err,
              AllOf(HasSubstr("invalid: [key]"), HasSubstr("OPEN_METEO_API_KEY"), Not(HasSubstr(key))));
  EXPECT_THAT(passed_on.get_future().get(), Not(HasSubstr(key)));
  EXPECT_THAT(named.requests(), Each(Not(HasSubstr(key))));
  for (const auto& entry : std::filesystem::directory_iterator(folder_ / "runs.csv.heliocast-resume")) {
    EXPECT_THAT(entry.path().string() + contents(entry.path()), Not(HasSubstr(key)));
  }
  EXPECT_THAT(named.fetch(folder_ / "power.csv", {"--from", "2020"}).err, HasSubstr("No header"));

  setenv("OPEN_METEO_API_KEY", (key + "\r\nOther: header").c_str(), 1);
  EXPECT_THAT(named.fetch(file_, kLatest).err, AllOf(HasSubstr("the key alone"), Not(HasSubstr(key))));
  unsetenv("OPEN_METEO_API_KEY");
}

TEST(FreeLimits, WaitsForTheMinuteAndStopsForTheHourAndTheDay) {
  EXPECT_NEAR(fetch::request_weight(8, 366 * kDay), 20.9, 0.05);
  EXPECT_EQ(fetch::request_weight(7, 78h), 1);
  EXPECT_DOUBLE_EQ(fetch::request_weight(21, kDay), 2.1);
  fetch::FreeLimits limits;
  const Time midnight = utc(2026, 1, 1);
  const auto send = [&](int count, Time time) {
    for (int request = 0; request < count; ++request) {
      time = limits.admit(100, time);
    }
    return time;
  };
  const auto stops = [](const std::string& words) {
    return ::testing::ThrowsMessage<std::runtime_error>(HasSubstr(words));
  };
  EXPECT_EQ(send(6, midnight + 10s), midnight + 10s);
  EXPECT_EQ(send(44, midnight + 20s), midnight + 8min);
  EXPECT_THAT([&] { send(1, midnight + 9min); }, stops("after 2026-01-01T01:00:00Z"));
  EXPECT_EQ(send(50, midnight + 1h), midnight + 1h + 8min);
  EXPECT_THAT([&] { send(1, midnight + 2h); }, stops("after 2026-01-02T00:00:00Z"));
  EXPECT_EQ(send(1, midnight + kDay), midnight + kDay);
}

/// A day of the Satellite API's CSV, which is all NaN before the satellite's archive starts.
std::string satellite_day(Time day, bool has_values) {
  std::string text =
      "latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation\n15.55,-2.5,300.0,0,"
      "GMT,GMT\n\n"
      "time,shortwave_radiation (W/m²),direct_normal_irradiance (W/m²),diffuse_radiation (W/m²)\n";
  const std::vector<float> ghi = clear_ghi({"", 15.57, -2.5}, {day - kHour, kHour, 24});
  for (int hour = 0; hour < 24; ++hour) {
    text += fmt::format("{:.16},{},NaN,NaN\n", format_time(day + hour * kHour),
                        has_values ? fmt::format("{:.1f}", ghi[hour]) : "NaN");
  }
  return answer(200, text);
}

TEST(FetchSatellite, WritesAFileThatReadsAsData) {
  const TempDir folder;
  Server server({satellite_day(utc(2025, 12, 31), false), satellite_day(utc(2026, 1, 1), true)});
  const Result result = server.fetch(
      folder / "site.csv", {"--provider", "Satellite", "--from", "2025-12-31", "--until", "2026-01-02"});
  ASSERT_EQ(result.code, 0) << result.err;
  EXPECT_THAT(server.requests(),
              Each(AllOf(StartsWith("GET /v1/archive?"),
                         HasSubstr("&models=satellite_radiation_seamless&format=csv&timezone=GMT"))));
  const Result inspected = run({"inspect", folder / "site.csv"});
  EXPECT_EQ(inspected.code, 0) << inspected.err;
  EXPECT_THAT(inspected.out, HasSubstr("Open-Meteo"));
}

TEST(FetchSatellite, RefusesWhatNoSatelliteSaw) {
  const TempDir folder;
  Server server(std::deque{satellite_day(utc(2025, 1, 1), false)});
  const Words words{"--provider", "satellite", "--from", "2025-01-01", "--until", "2025-01-02"};
  EXPECT_THAT(server.start(folder / "site.csv", words, "-105").wait().err,
              HasSubstr("no satellite west of -60"));
  EXPECT_TRUE(server.requests().empty());
  const Result result = server.fetch(folder / "site.csv", words);
  EXPECT_EQ(result.code, 2);
  EXPECT_THAT(result.err, HasSubstr("no satellite irradiance"));
  EXPECT_FALSE(exists(folder / "site.csv"));
}

}  // namespace
}  // namespace heliocast::testing
