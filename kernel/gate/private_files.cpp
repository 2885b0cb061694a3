// What tainted sessions wrote stays private after them, until a person clears it. A command's
// folders are swept for what it wrote. Those that were not when it closed keep a stain.
#include "kernel/gate/private_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/base/overloaded.hpp"
#include "kernel/gate/parts.hpp"
#include "kernel/policy/hosting.hpp"
#include "kernel/text/safe_path.hpp"

namespace tipstaff::gate {
namespace {

/// Past these, the gate keeps the folder around them instead.
constexpr std::size_t most_marks = 10'000;
constexpr std::size_t most_stains = 1000;

std::string folder_around(const std::string& path) {
  return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
}

bool is_absolute(const std::string& path) {
  return path.starts_with('/');
}

bool is_marked(const Gate& gate, std::string path) {
  for (; is_absolute(path); path = folder_around(path)) {
    if (gate.marks.contains(path)) return true;
    if (path == "/") break;
  }
  return false;
}

template <class Map>
void erase_below(Map& by_path, const std::string& folder) {
  for (auto at = by_path.lower_bound(folder);
       at != by_path.end() && at->first.starts_with(folder);) {
    at = text::is_at_or_below(at->first, folder) ? by_path.erase(at) : std::next(at);
  }
}

/// Takes the deepest paths for their folders until there are few enough.
std::set<std::string> coarsened(std::set<std::string> paths, std::size_t most) {
  const auto depth_of = [](const std::string& path) { return std::ranges::count(path, '/'); };
  while (paths.size() > most) {
    const auto deepest = depth_of(*std::ranges::max_element(paths, {}, depth_of));
    std::set<std::string> fewer;
    for (const std::string& path : paths) {
      fewer.insert(depth_of(path) == deepest ? folder_around(path) : path);
    }
    paths = std::move(fewer);
  }
  return paths;
}

void mark(const Gate& gate, const Paths& paths, const SessionId& session, Step& step) {
  std::set<std::string> all;
  for (const std::string& path : paths) {
    if (is_absolute(path) && !is_marked(gate, path)) all.insert(path);
  }
  if (all.size() + gate.marks.size() > most_marks) {
    for (const auto& [path, known] : gate.marks) {
      all.insert(path);
    }
    all = coarsened(std::move(all), most_marks / 2);
    std::erase_if(all, [&](const std::string& path) { return is_marked(gate, path); });
  }
  if (!all.empty()) step.record(FilesMarked{session, {all.begin(), all.end()}});
}

}  // namespace

bool overlap(const std::string& one, const std::string& other) {
  return text::is_at_or_below(one, other) || text::is_at_or_below(other, one);
}

bool overlap(const std::string& path, const Paths& others) {
  return std::ranges::any_of(others,
                             [&](const std::string& other) { return overlap(path, other); });
}

std::optional<Paths> narrow_private_paths(const policy::Policy& policy,
                                          const std::string& workspace) {
  if (!is_absolute(workspace) || policy.sandbox.private_paths.empty()) return std::nullopt;

  Paths paths;
  for (const std::string& written : policy.sandbox.private_paths) {
    const auto path = text::safe_path(written);
    if (!path || *path == "." || written.starts_with('~')) return std::nullopt;
    paths.push_back(workspace + "/" + *path);
  }
  return paths;
}

bool is_given_private(const policy::Policy& policy, const Command& command) {
  if (command.placement) return policy::sees_private(policy, *command.placement, false);
  return !command.workspace.empty() && !policy.sandbox.private_paths.empty();
}

Paths marks_in(const World& world, const Paths& folders) {
  Paths found;
  for (const auto& [stream, gate] : world.gates) {
    for (const auto& [path, known] : gate.marks) {
      if (overlap(path, folders)) found.push_back(path);
    }
  }
  return found;
}

std::optional<std::string> shared_with_tainted(const World& world, const Paths& folders) {
  for (const auto& [stream, gate] : world.gates) {
    for (const auto& [id, session] : gate.sessions) {
      if (!session.taint) continue;
      const auto shared = std::ranges::find_if(
          folders, [&](const std::string& folder) { return overlap(folder, session.folders); });
      if (shared != folders.end()) return *shared;
    }
  }
  return std::nullopt;
}

std::vector<HeldStain> stains_on(const World& world, const Paths& folders) {
  std::vector<HeldStain> found;
  for (const auto& [stream, gate] : world.gates) {
    for (const auto& [folder, stain] : gate.stains) {
      if (overlap(folder, folders)) found.push_back({stream.agent, stain});
    }
  }
  return found;
}

std::optional<std::string> cause_of_reading(const World& world, const policy::Policy& policy,
                                            const std::string& workspace, const std::string& path) {
  const auto named = narrow_private_paths(policy, workspace);
  if (!named) return std::nullopt;

  std::string read = "read " + shown_path(path, workspace);
  const auto holds = [&](const std::string& one) { return text::is_at_or_below(path, one); };
  if (std::ranges::any_of(*named, holds)) return read;

  for (const auto& [stream, gate] : world.gates) {
    if (is_marked(gate, path)) return read + ", which was written while tainted";
  }
  if (shared_with_tainted(world, {path}) || !stains_on(world, {path}).empty()) {
    return read + ", which a tainted command may have written";
  }
  return std::nullopt;
}

std::string shown_path(const std::string& path, const std::string& workspace) {
  const bool inside = path.size() > workspace.size() && text::is_at_or_below(path, workspace);
  return inside ? path.substr(workspace.size() + 1) : path;
}

void on(const Gate& gate, const ShareFolders& input, Step& step) {
  const Session* session = require_session(gate, input.session, step);
  if (session == nullptr) return;

  Paths folders = session->folders;
  for (const std::string& folder : input.folders) {
    if (is_absolute(folder) && std::ranges::count(folders, folder) == 0) folders.push_back(folder);
  }
  if (folders != session->folders) step.record(FoldersShared{session->id, std::move(folders)});
}

void on(const Gate& gate, const MarkFiles& input, Step& step) {
  mark(gate, input.paths, input.session, step);
  if (input.all && gate.sessions.contains(input.session)) step.record(FoldersShared{input.session});
}

// A command that closed meanwhile has changed the stain, and the sweep may have missed its files.
void on(const Gate& gate, const ResolveStain& input, Step& step) {
  const auto stain = gate.stains.find(input.stain.folder);
  if (stain == gate.stains.end()) return;

  mark(gate, input.paths, {}, step);
  if (stain->second == input.stain) step.record(StainResolved{input.stain.folder});
}

void on(const Gate& gate, const ClearMarks& input, Step& step) {
  const auto is_below = [&](const auto& entry) {
    return text::is_at_or_below(entry.first, input.path);
  };
  if (std::ranges::any_of(gate.marks, is_below) || std::ranges::any_of(gate.stains, is_below)) {
    step.record(MarksCleared{input.path});
  }
}

void leave_stains(Gate& gate, const Session& closed) {
  if (!closed.taint) return;
  for (const std::string& folder : closed.folders) {
    const bool fits = gate.stains.size() < most_stains || gate.stains.contains(folder);
    const std::string place = fits ? folder : "/";
    Stain& stain = gate.stains.try_emplace(place, Stain{place, closed.opened}).first->second;
    stain.since = std::min(stain.since, closed.opened);
    ++stain.commands;
  }
}

void apply(Gate& gate, const FileEvent& event, Instant now) {
  std::visit(Overloaded{
                 [&](const FoldersShared& shared) {
                   gate.sessions.at(shared.session).folders = shared.folders;
                 },
                 [&](const FilesMarked& marked) {
                   for (const std::string& path : marked.paths) {
                     erase_below(gate.marks, path);
                     gate.marks[path] = {path, now, marked.session};
                   }
                 },
                 [&](const StainResolved& resolved) { gate.stains.erase(resolved.folder); },
                 [&](const MarksCleared& cleared) {
                   erase_below(gate.marks, cleared.path);
                   erase_below(gate.stains, cleared.path);
                 },
             },
             event);
}

}  // namespace tipstaff::gate
