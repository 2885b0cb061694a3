#include "actors/capabilities/plugin_shelf.hpp"

#include <utility>

#include "actors/capabilities/background.hpp"
#include "actors/capabilities/person.hpp"
#include "kernel/plugin/lock.hpp"

namespace tipstaff::capabilities {
namespace {

using PluginLocks = std::vector<registry::PluginLock>;

std::vector<plugin::Installed> survey_plugins(const PluginLocks& locks,
                                              actors::PluginStore* store) {
  std::vector<plugin::Installed> all;
  for (const registry::PluginLock& lock : locks) {
    plugin::Installed& installed = all.emplace_back(plugin::summary_of(lock));
    if (store == nullptr) continue;

    const auto intact = store->read(lock.name).and_then(
        [&](const std::vector<plugin::File>& files) { return plugin::verify(lock, files); });
    if (!intact) installed.problem = intact.error();
  }
  return all;
}

}  // namespace

Answer<void> check_plugin_access(const Bearer& bearer) {
  Answer<void> allowed = bearer.check();
  if (!allowed || bearer.services().plugins != nullptr) return allowed;
  return refused(RefusalCode::unavailable, "this daemon runs no plugins");
}

void pack_plugin(Services& services, const AgentName& sender, std::vector<plugin::File> files,
                 Then<std::shared_ptr<const PluginPackage>> then) {
  using Packed = std::shared_ptr<const PluginPackage>;
  const auto package = std::make_shared<PluginPackage>(PluginPackage{.files = std::move(files)});
  const auto pack = [package, limits = services.limits]() -> Answer<Packed> {
    auto lock = plugin::lock_of(package->files, limits);
    if (!lock) return refused(RefusalCode::invalid, lock.error());
    package->lock = std::move(*lock);
    return package;
  };
  std::size_t size = 0;
  for (const plugin::File& file : package->files) {
    size += file.content.size();
  }
  // A person's one large plugin must not have their other commands refused.
  background_of(services).run<Packed>(sender, sender == AgentName{} ? 0 : size, pack,
                                      std::move(then));
}

// The files take their place only after the lock is in the log. A crash between the two leaves a
// plugin that fails its verification.
void install_plugin(const Bearer& bearer, const std::shared_ptr<const PluginPackage>& package,
                    Then<void> then) {
  using Copy = std::shared_ptr<actors::PluginCopy>;
  Services& services = bearer.services();

  const auto lock = [bearer, package, then = std::move(then)](Answer<Copy> copy) {
    if (!copy) return then(refused(copy.error()));

    const auto put_in_place = [bearer, package, then, copy = *copy](Answer<void> locked) mutable {
      if (locked) locked = from_store(copy->install_as(package->lock.name));
      discard_copy(bearer.services(), std::move(copy));
      then(locked);
    };
    bearer.tell(registry_stream(), registry::Input{registry::LockPlugin{package->lock}},
                put_in_place);
  };
  background_of(services).run<Copy>(
      {}, 0,
      [store = services.plugins, package] { return from_store(store->copy(package->files)); },
      lock);
}

void discard_copy(Services& services, std::shared_ptr<actors::PluginCopy> copy) {
  background_of(services).run<void>(
      {}, 0, [last = std::move(copy)] { return Answer<void>{}; }, [](const Answer<void>&) {});
}

void Person::plugins(const Then<std::shared_ptr<PluginShelf>>& then) {
  then(check_plugin_access(bearer_).map(
      [this] { return share<PluginShelf>(bearer_.services(), bearer_); }));
}

void PluginShelf::list(bool verify, Then<std::vector<plugin::Installed>> then) {
  Services& services = bearer_.services();
  const auto survey = [&services, verify, then = std::move(then)](Answer<PluginLocks> locks) {
    if (!locks) return then(refused(locks.error()));
    background_of(services).run<std::vector<plugin::Installed>>(
        {}, 0,
        [locks = std::move(*locks), store = verify ? services.plugins : nullptr] {
          return survey_plugins(locks, store);
        },
        then);
  };
  bearer_.show<PluginLocks>(survey, [](const World& world) {
    PluginLocks locks;
    for (const auto& [name, lock] : world.registry.plugins) {
      locks.push_back(lock);
    }
    return locks;
  });
}

void PluginShelf::stage(std::vector<plugin::File> files, const Then<void>& then) {
  if (const auto allowed = bearer_.check(); !allowed) return then(allowed);

  for (plugin::File& file : files) {
    staged_bytes_ += file.content.size();
    if (!staged_.empty() && staged_.back().path == file.path) {
      staged_.back().content += file.content;
    } else {
      staged_.push_back(std::move(file));
    }
  }
  const Limits& limits = bearer_.services().limits;
  if (staged_bytes_ <= limits.package_size && staged_.size() <= limits.package_files)
    return then({});

  staged_.clear();
  staged_bytes_ = 0;
  then(refused(RefusalCode::over_limit, plugin::over_the_limits(limits)));
}

void PluginShelf::add(const std::string& integrity, Then<void> then) {
  if (const auto allowed = bearer_.check(); !allowed) return then(allowed);

  const auto install = [bearer = bearer_, integrity, then = std::move(then)](
                           Answer<std::shared_ptr<const PluginPackage>> package) {
    if (!package) return then(refused(package.error()));
    if (const std::string& found = (*package)->lock.integrity; found != integrity) {
      return then(refused(RefusalCode::conflict, "the files have another integrity: " + found));
    }
    install_plugin(bearer, *package, then);
  };
  staged_bytes_ = 0;
  pack_plugin(bearer_.services(), {}, std::exchange(staged_, {}), install);
}

// Only a name that the registry had reaches the store.
void PluginShelf::remove(const std::string& name, Then<void> then) {
  const auto erase = [&services = bearer_.services(), name,
                      then = std::move(then)](const Answer<void>& removed) {
    if (!removed) return then(removed);
    background_of(services).run<void>(
        {}, 0, [store = services.plugins, name] { return from_store(store->erase(name)); }, then);
  };
  bearer_.tell(registry_stream(), registry::Input{registry::RemovePlugin{name}}, erase);
}

}  // namespace tipstaff::capabilities
