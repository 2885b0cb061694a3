// The file routes of Prax's sandbox daemon, on the file tools. A user's files are in the folder of
// that name in the workspace.
#include <algorithm>
#include <charconv>
#include <filesystem>

#include "actors/capabilities/background.hpp"
#include "actors/capabilities/files.hpp"
#include "adapters/prax/repack.hpp"
#include "adapters/prax/sandbox_access.hpp"
#include "kernel/content/escapes.hpp"
#include "kernel/policy/hosting.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/safe_path.hpp"

namespace tipstaff::prax {
namespace {

using Used = tl::expected<files::Outcome, Problem>;

constexpr std::size_t usual_read = 10'000'000;
constexpr std::size_t usual_matches = 200;
constexpr std::size_t longest_snippet = 500;

std::string form_decoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const content::Glyph glyph = content::first_glyph(text, content::Escaping::percent);
    const bool is_plain = glyph.size <= 1;
    decoded += is_plain ? (text[0] == '+' ? ' ' : text[0]) : static_cast<char>(glyph.code);
    text.remove_prefix(is_plain ? 1 : glyph.size);
  }
  return decoded;
}

/// Empty when it is absent.
std::string query_value(const Visit& visit, std::string_view name) {
  for (std::string_view rest = visit.request.query; !rest.empty();) {
    const std::string_view pair = rest.substr(1, rest.find('&', 1) - 1);
    rest.remove_prefix(pair.size() + 1);
    if (pair.starts_with(name) && pair.substr(name.size()).starts_with('=')) {
      return form_decoded(pair.substr(name.size() + 1));
    }
  }
  return "";
}

struct UserPath {
  /// Both are from the workspace.
  std::string user;
  std::string path;

  [[nodiscard]] std::string shown(const std::string& found) const {
    return std::filesystem::path{found}.lexically_relative(user);
  }
};

tl::expected<UserPath, Problem> user_path(std::string user, std::string_view written) {
  // Prax's users are often phone numbers, and their folders have no plus.
  user.erase(0, user.find_first_not_of('+'));
  if (user == "." || text::has_any_of(user, "/\\") || text::safe_path(user) != user) {
    return problem_of(HttpStatus::bad_request, "user_id must be the name of one folder");
  }

  const Result<std::string> path = text::safe_path(written.empty() ? "." : written);
  if (!path) return problem_of(HttpStatus::bad_request, path.error());
  return UserPath{user, *path == "." ? user : user + "/" + *path};
}

tl::expected<UserPath, Problem> queried_path(const Visit& visit) {
  return user_path(query_value(visit, "user_id"), query_value(visit, "path"));
}

tl::unexpected<Problem> file_problem(const Refusal& refusal) {
  if (refusal.code == RefusalCode::forbidden)
    return problem_of(HttpStatus::bad_request, refusal.message);
  if (refusal.code == RefusalCode::over_limit)
    return problem_of(HttpStatus::too_large, refusal.message);
  return problem_of(refusal);
}

/// Waits for a person where the gate asks one.
io::Task<Used> use_files(Visit& visit, const files::Request& request) {
  using capabilities::Files;
  const auto errand = co_await open_workspace_errand(visit);
  if (!errand) co_return problem_of(errand.error());
  capabilities::Session& session = (*errand)->session();
  const auto tools = co_await io::call<std::shared_ptr<Files>>(
      session, &capabilities::Session::files, std::string{});
  if (!tools) co_return problem_of(tools.error());

  while (true) {
    auto outcome = co_await io::call<files::Outcome>(**tools, &Files::use, request);
    if (!outcome) co_return file_problem(outcome.error());
    if (outcome->verdict.outcome == Outcome::allow) co_return std::move(*outcome);
    if (outcome->verdict.outcome != Outcome::ask) {
      co_return problem_of(HttpStatus::forbidden, outcome->explanation);
    }

    Answer<api::Progress> progress = api::Progress{ApprovalStatus::pending};
    while (progress && progress->status == ApprovalStatus::pending) {
      progress = co_await io::call<api::Progress>(session, &capabilities::Session::wait,
                                                  outcome->verdict.approval.value(), Duration{});
    }
    if (!progress) co_return problem_of(progress.error());
    if (progress->status != ApprovalStatus::approved &&
        progress->status != ApprovalStatus::granted) {
      co_return problem_of(HttpStatus::forbidden,
                           "not done: the question is " + std::string{name_of(progress->status)});
    }
  }
}

/// Prax lists and searches a folder that is not there as an empty one.
Used empty_if_missing(Used used) {
  if (!used && used.error().status == HttpStatus::not_found) return files::Outcome{};
  return used;
}

io::Task<Response> list_files(Visit& visit) {
  const auto place = queried_path(visit);
  if (!place) co_return tl::unexpected{place.error()};
  const std::string word = text::lower_case(query_value(visit, "recursive"));
  const bool recursive = word == "true" || word == "1";

  const files::Request request{files::ListFolder{place->path, recursive}};
  const Used listed = empty_if_missing(co_await use_files(visit, request));
  if (!listed) co_return tl::unexpected{listed.error()};

  boost::json::array entries;
  for (const files::Entry& entry : listed->entries) {
    const bool is_folder = entry.kind == files::Kind::folder;
    if (is_folder && recursive) continue;
    entries.emplace_back(
        boost::json::object{{"path", place->shown(entry.path)},
                            {"type", is_folder ? "dir" : "file"},
                            {"size", entry.size},
                            {"mtime", seconds_in(entry.modified.time_since_epoch())}});
  }
  const std::string root = std::string{policy::workspace_inside} + "/" + place->user;
  co_return json_response({{"root", root}, {"entries", entries}});
}

io::Task<Response> read_file(Visit& visit) {
  const auto place = queried_path(visit);
  if (!place) co_return tl::unexpected{place.error()};

  std::size_t most = usual_read;
  if (const std::string digits = query_value(visit, "max_bytes"); !digits.empty()) {
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), most);
    if (error != std::errc{} || end != digits.data() + digits.size()) {
      co_return problem_of(HttpStatus::unprocessable, "max_bytes must be a whole number");
    }
  }

  const files::Request request{
      files::Read{.path = place->path, .limit = std::max<std::size_t>(most, 1)}};
  Used read = co_await use_files(visit, request);
  if (!read) co_return tl::unexpected{read.error()};
  if (read->truncated || read->content.size() > most) {
    co_return problem_of(HttpStatus::too_large,
                         "the file is larger than max_bytes, or than 100 MiB");
  }
  co_return io::WebResponse{.type = "application/octet-stream", .body = std::move(read->content)};
}

io::Task<Response> write_file(Visit& visit) {
  const auto place = queried_path(visit);
  if (!place) co_return tl::unexpected{place.error()};
  if (place->path == place->user)
    co_return problem_of(HttpStatus::bad_request, "path must name a file");

  const files::Request request{files::Write{place->path, visit.request.body}};
  const Used written = co_await use_files(visit, request);
  if (!written) co_return tl::unexpected{written.error()};
  co_return json_response(
      {{"path", query_value(visit, "path")}, {"bytes", visit.request.body.size()}});
}

std::string_view snippet_of(std::string_view line) {
  constexpr std::string_view space = " \t\r\n";
  line.remove_prefix(std::min(line.find_first_not_of(space), line.size()));
  return line.substr(0, std::min(line.find_last_not_of(space) + 1, longest_snippet));
}

io::Task<Response> grep_files(Visit& visit) {
  Body& body = visit.body;
  const auto place = user_path(body.required_text("user_id"), body.text("path").value_or(""));
  files::Grep grep{.pattern = body.required_text("query"),
                   .include = body.text("include").value_or("*"),
                   .literal = true,
                   .ignore_case = true};
  const std::size_t most = body.count("max_count").value_or(usual_matches);
  if (const auto& mistake = body.mistake())
    co_return problem_of(HttpStatus::unprocessable, *mistake);
  if (!place) co_return tl::unexpected{place.error()};

  boost::json::array results;
  if (grep.pattern.empty()) co_return json_response({{"results", results}});

  grep.path = place->path;
  const files::Request request{std::move(grep)};
  const Used found = empty_if_missing(co_await use_files(visit, request));
  if (!found) co_return tl::unexpected{found.error()};

  std::string_view last_file;
  for (const files::Match& match : found->matches) {
    if (results.size() == most) break;
    if (std::exchange(last_file, match.path) == match.path) continue;

    const std::string folder = std::filesystem::path{match.path}.parent_path().filename();
    results.emplace_back(boost::json::object{{"path", place->shown(match.path)},
                                             {"session_id", folder},
                                             {"snippet", snippet_of(match.text)}});
  }
  co_return json_response({{"results", results}});
}

/// On another thread, since an archive can be large.
io::Task<Answer<std::string>> repack_aside(Visit& visit, std::string tar, std::string folder) {
  const std::size_t size = tar.size();
  std::function<Answer<std::string>()> work = [tar = std::move(tar), folder = std::move(folder)] {
    return repacked(tar, folder).map_error([](const std::string& cause) {
      return Refusal{RefusalCode::unavailable, cause};
    });
  };
  io::Pending<Answer<std::string>> done;
  capabilities::background_of(visit.site.services)
      .run<std::string>(visit.holder.identity.agent, size, std::move(work), done.setter());
  co_return co_await done.get();
}

io::Task<Response> pull_tar(Visit& visit) {
  const auto place = queried_path(visit);
  if (!place) co_return tl::unexpected{place.error()};

  const files::Request look{files::ListFolder{place->path, false}};
  const Used listed = empty_if_missing(co_await use_files(visit, look));
  if (!listed) co_return tl::unexpected{listed.error()};
  if (std::ranges::count(listed->entries, place->path, &files::Entry::path) > 0) {
    co_return problem_of(HttpStatus::bad_request, "path must name a folder");
  }

  // The file tools name members from the folder that is packed, and Prax from the user's.
  const files::Request request{files::Pack{place->path}};
  Used packed = empty_if_missing(co_await use_files(visit, request));
  if (!packed) co_return tl::unexpected{packed.error()};

  const std::string folder = place->shown(place->path);
  auto tar = co_await repack_aside(visit, std::move(packed->content), folder);
  if (!tar) co_return problem_of(tar.error());
  co_return io::WebResponse{.type = "application/x-tar", .body = std::move(*tar)};
}

io::Task<Response> push_tar(Visit& visit) {
  const auto place = queried_path(visit);
  if (!place) co_return tl::unexpected{place.error()};

  const files::Request request{files::Unpack{place->path, visit.request.body}};
  const Used unpacked = co_await use_files(visit, request);
  if (!unpacked) co_return tl::unexpected{unpacked.error()};
  co_return json_response({{"extracted", unpacked->count}});
}

}  // namespace

std::vector<Route> file_routes() {
  const std::vector agent{api::Role::agent};
  return {
      {"GET", "/v1/files/list", agent, Takes::nothing, list_files},
      {"GET", "/v1/files/read", agent, Takes::nothing, read_file},
      {"PUT", "/v1/files/write", agent, Takes::bytes, write_file},
      {"POST", "/v1/files/grep", agent, Takes::json, grep_files},
      {"GET", "/v1/files/pull_tar", agent, Takes::nothing, pull_tar},
      {"PUT", "/v1/files/push_tar", agent, Takes::bytes, push_tar},
  };
}

}  // namespace tipstaff::prax
