#include <algorithm>
#include <array>
#include <cstdio>
#include <ranges>
#include <set>

#include <fmt/ranges.h>
#include <sys/wait.h>

#include "heliocast/core/error.h"
#include "heliocast/core/output.h"
#include "heliocast/core/text.h"
#include "heliocast/study/tasks.h"

namespace heliocast::study {
namespace {

namespace fs = std::filesystem;

/// Slurm's default MaxArraySize allows indices up to 1000. Beyond that, an index does several tasks.
constexpr std::size_t kMaxIndex = 1000;
constexpr std::size_t kMaxCommandBytes = std::size_t{16} << 20;
constexpr int kNotFound = 127;  ///< The shell's exit code.

std::string with_each(std::string_view text, char letter, std::string_view replacement) {
  std::string result;
  for (const char& one : text) {
    result += one == letter ? replacement : std::string_view(&one, 1);
  }
  return result;
}

/// Each word in single quotes, inside which a shell reads nothing as code.
std::string shell_words(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) {
    text += fmt::format("{}'{}'", text.empty() ? "" : " ", with_each(word, '\'', R"('\'')"));
  }
  return text;
}

/// What followed `heliocast ablate`, without the options that submit it.
std::vector<std::string> job_arguments() {
  std::string line = read_bytes("/proc/self/cmdline", kMaxCommandBytes);
  line.pop_back();
  std::vector<std::string> arguments;
  bool is_sbatch_value = false;
  for (const auto& range : line | std::views::split('\0') | std::views::drop(2)) {
    const std::string word(range.begin(), range.end());
    if (!is_sbatch_value && word != "--slurm" && word != "--sbatch" && !word.starts_with("--sbatch=")) {
      arguments.push_back(word);
    }
    is_sbatch_value = !is_sbatch_value && word == "--sbatch";
  }
  return arguments;
}

/// `mode` is shell code. Everything else is quoted.
std::string job_script(const std::string& mode) {
  const std::vector<std::string> arguments = job_arguments();
  const bool sets_threads =
      std::ranges::any_of(arguments, [](const std::string& word) { return word.starts_with("--threads"); });
  return fmt::format("#!/bin/sh\ncd {} || exit 1\nexec {} ablate {}{} {}\n",
                     shell_words({fs::current_path()}), shell_words({fs::read_symlink("/proc/self/exe")}),
                     mode, sets_threads ? "" : R"( --threads "${SLURM_CPUS_PER_TASK:-1}")",
                     shell_words(arguments));
}

/// In sbatch's file name patterns, %% is a percent sign, and a backslash turns every pattern off.
std::string log_pattern(const fs::path& folder, std::string_view name) {
  if (folder.string().find('\\') != std::string::npos) {
    throw InputError("{}: Slurm cannot write logs to a path with a backslash; choose another with -o",
                     folder.string());
  }
  return fmt::format("--output={}/slurm/{}.log", with_each(folder.string(), '%', "%%"), name);
}

/// Gives the job's id. The user's options come after the name and the log's, which they may replace.
std::string submit(const StudyTasks& tasks, const std::string& name, const std::string& mode,
                   std::string_view log, const std::string& option) {
  const fs::path folder = fs::absolute(tasks.folder().path());
  const std::string script = "slurm/" + name + ".sh";
  tasks.folder().write(script, job_script(mode));
  std::vector<std::string> command{"sbatch", "--job-name=heliocast-" + name, log_pattern(folder, log)};
  command.insert(command.end(), tasks.options().sbatch_options.begin(), tasks.options().sbatch_options.end());
  command.insert(command.end(), {"--parsable", option, folder / script});
  std::FILE* pipe =
      popen(shell_words(command).c_str(), "r");  // NOLINT(bugprone-command-processor): all quoted.
  if (pipe == nullptr) {
    throw std::system_error(errno, std::generic_category(), "sbatch");
  }
  std::array<char, 256> reply{};  // "ID" or "ID;CLUSTER"
  const std::string_view text(reply.data(), std::fread(reply.data(), 1, reply.size(), pipe));
  const int status = pclose(pipe);
  const std::string_view id = text.substr(0, text.find_first_not_of("0123456789"));
  if (WEXITSTATUS(status) == kNotFound) {
    throw InputError(
        "--slurm: sbatch is not on the PATH; run this on a cluster's login node, or use --shard");
  }
  if (status != 0 || id.empty()) {
    throw std::runtime_error(fmt::format("sbatch did not accept {}", (folder / script).string()));
  }
  return std::string(id);
}

}  // namespace

void submit_to_slurm(const StudyTasks& tasks) {
  for (const fs::path& input : tasks.data().paths()) {
    if (!input.empty() && !fs::is_regular_file(input)) {
      throw InputError("{}: jobs cannot read this command's pipes; save the data to a file", input.string());
    }
  }
  const std::size_t shards = std::min(tasks.all().size(), kMaxIndex);
  std::set<std::size_t> indices;
  for (const Task& task : tasks.missing()) {
    indices.insert((task.number - 1) % shards + 1);
  }
  const std::string array =
      submit(tasks, "tasks", fmt::format(R"(--shard "$SLURM_ARRAY_TASK_ID/{}")", shards), "%A_%a",
             fmt::format("--array={}", fmt::join(indices, ",")));
  write_output("-", fmt::format("Job array {} does {} of {} tasks.\n", array, tasks.missing().size(),
                                tasks.all().size()));
  // With afterok, one failed task would leave this job pending for ever. So it runs anyway, and fails.
  const std::string collector =
      submit(tasks, "collect", "--collect", "collect", "--dependency=afterany:" + array);
  write_output(
      "-", fmt::format("Job {} then writes the results to {}, and the verdicts to slurm/collect.log there.\n",
                       collector, tasks.folder().path().string()));
}

}  // namespace heliocast::study
