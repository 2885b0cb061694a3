#include "adapters/http/secret_filter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "adapters/http/attempt.hpp"
#include "adapters/http/coding.hpp"
#include "adapters/http/login_swap.hpp"
#include "adapters/http/scrubbing.hpp"
#include "adapters/http/secret_places.hpp"
#include "adapters/http/secret_use.hpp"
#include "kernel/secret/placeholder.hpp"

namespace tipstaff::http {
namespace {

/// A use of a secret as the registry had it at one moment.
struct PlannedUse {
  SecretUse use;
  /// Empty while the secret is missing.
  std::string version;
};

class SecretFilter final : public Filter {
 public:
  SecretFilter(const Passage& passage, Keyring& keyring)
      : passage_{&passage}, keyring_{&keyring}, scrubbing_{passage, keyring} {}

  [[nodiscard]] bool needs(Hook hook) const override {
    if (hook == Hook::request_body) return stream_.has_value();
    return hook != Hook::response_body || scrubbing_.reads_body();
  }

  io::Task<Objection> request_head(RequestHead& head) override {
    std::vector<secret::Substitution> rewritten;
    Objection objection;
    if (keyring_->tickets().any()) {
      objection = co_await swap_password(*passage_, *keyring_, head, rewritten);
      if (objection) co_return objection;
    }

    // Once a password is in the body, no time may pass before its scrubbing is set up.
    policy_ = passage_->caller.policy();
    if (!policy_ || policy_->sandbox.secrets.empty() || !rewritten.empty()) {
      co_return scrubbing_.prepare(head, std::move(rewritten));
    }

    objection = co_await hold_short_body(head);

    // What is swapped must be what was judged, and a person may set a secret at any time.
    std::vector<PlannedUse> uses;
    while (!objection) {
      uses = uses_in(head);
      objection = co_await judge_all(uses);
      if (std::ranges::all_of(uses, [this](const PlannedUse& one) { return is_current(one); }))
        break;
    }
    if (objection) co_return objection;

    Result<void> done = swap_all(head, uses, rewritten);
    if (done && !passage_->body.complete()) done = prepare_stream(head);
    if (!done) co_return unavailable(done.error());
    co_return scrubbing_.prepare(head, std::move(rewritten));
  }

  io::Task<Objection> request_body(Piece& piece) override {
    piece.bytes = stream_->feed(piece.bytes, piece.last);
    for (const std::size_t position : stream_->replaced()) {
      const PlannedUse& planned = stream_uses_.at(position);
      if (!is_current(planned)) co_return unavailable("a secret changed during the upload");
      if (!judged_in_stream_.insert(planned.use.name).second) continue;

      Objection objection = co_await judge_use(*passage_, planned.use);
      if (objection) co_return objection;
    }

    // What follows an upgrade is no body.
    if (piece.last) {
      last_piece_ = piece.bytes;
      piece.bytes = last_piece_;
      stream_.reset();
    }
    co_return std::nullopt;
  }

  io::Task<Objection> response_head(ResponseHead& head, Inflow& body) override {
    return scrubbing_.response_head(head, body);
  }

  io::Task<Objection> response_body(Piece& piece) override {
    return scrubbing_.response_body(piece);
  }

 private:
  /// The uses that `places_of(mark)` finds for the session's secrets, less those that are only
  /// text.
  template <class PlacesOf>
  [[nodiscard]] std::vector<PlannedUse> plan(const PlacesOf& places_of) const {
    const auto& request = std::get<Request>(passage_->plea.action);
    std::vector<PlannedUse> uses;
    for (const std::string& listed : policy_->sandbox.secrets) {
      const SecretName name{listed};
      for (SecretPlace& place : places_of(keyring_->mark(name))) {
        PlannedUse one{{.name = name,
                        .host = request.host,
                        .port = request.port,
                        .secure = request.secure,
                        .place = std::move(place),
                        .request = passage_->plea.attempt}};
        if (const registry::Secret* secret = find_secret(passage_->runtime.world(), name)) {
          one.use.binding = secret->versions.front().binding;
          one.version = secret->versions.front().id;
        }
        if (!gate::would_withhold(*policy_, one.use)) uses.push_back(std::move(one));
      }
    }
    return uses;
  }

  [[nodiscard]] static bool has_plain_body(const RequestHead& head) {
    return head.framing.has_body() && wrapping_of(head) == content::Wrapping::plain;
  }

  /// The uses that the body would be, if it held each placeholder.
  [[nodiscard]] std::vector<PlannedUse> possible_in_body(const RequestHead& head) const {
    if (!has_plain_body(head)) return {};
    return plan([](std::string_view) { return std::vector{SecretPlace{RequestPart::body}}; });
  }

  [[nodiscard]] std::vector<PlannedUse> uses_in(const RequestHead& head) const {
    Inflow& body = passage_->body;
    const std::string_view whole =
        body.complete() && has_plain_body(head) ? std::string_view{body.held()} : "";
    return plan([&](std::string_view mark) {
      std::vector<SecretPlace> places = places_with(head, mark);
      if (whole.find(mark) != std::string_view::npos) places.push_back({RequestPart::body});
      return places;
    });
  }

  [[nodiscard]] bool is_current(const PlannedUse& planned) const {
    const registry::Secret* secret = find_secret(passage_->runtime.world(), planned.use.name);
    return secret != nullptr && secret->versions.front().id == planned.version;
  }

  /// So that it keeps a Content-Length, which some servers insist on.
  io::Task<Objection> hold_short_body(const RequestHead& head) {
    const std::size_t limit = passage_->caller.services().options.limits.held_body;
    const bool is_short =
        head.framing.kind == Framing::Kind::length && head.framing.length <= limit;
    if (!is_short || possible_in_body(head).empty()) co_return std::nullopt;

    // Without room it is streamed, like a long one.
    held_ = passage_->caller.services().held_bodies.share_of(passage_->agent);
    if (!held_.resize(head.framing.length)) co_return std::nullopt;

    const Received<void> held = co_await passage_->body.hold(limit);
    co_return held ? Objection{} : dropped(held.error().cause);
  }

  /// With a secret missing, it only waits for that one: nothing is used yet.
  io::Task<Objection> judge_all(const std::vector<PlannedUse>& uses) {
    const auto missing = std::ranges::find(uses, "", &PlannedUse::version);
    if (missing != uses.end()) {
      Attempt asking{passage_->caller, missing->use};
      Objection objection = co_await asking.judge(&passage_->body.stream());
      asking.conclude(objection);
      co_return objection;
    }

    for (const PlannedUse& one : uses) {
      Objection objection = co_await judge_use(*passage_, one.use);
      if (objection) co_return objection;
    }
    co_return std::nullopt;
  }

  Result<void> swap_all(RequestHead& head, const std::vector<PlannedUse>& uses,
                        std::vector<secret::Substitution>& rewritten) {
    for (const auto& [use, version] : uses) {
      const registry::Secret& secret = *find_secret(passage_->runtime.world(), use.name);
      const Result<std::string_view> value = keyring_->value(secret);
      if (!value) return failure(value.error());
      if (use.place.part == RequestPart::header && !secret::fits_a_header(*value)) {
        return failure(
            fmt::format("the secret {} has a character that no header can carry", use.name.text));
      }

      const auto placeholders = secret::placeholders_of(secret, keyring_->mark(use.name));
      if (use.place.part == RequestPart::body) {
        std::string& body = passage_->body.held();
        body = secret::swapped(body, placeholders, value_for_body(head, *value));
      } else {
        swap_in(head, use.place, placeholders, *value, rewritten);
      }
    }
    return {};
  }

  Result<void> prepare_stream(RequestHead& head) {
    std::vector<secret::Substitution> all;
    for (const auto& [use, version] : possible_in_body(head)) {
      const registry::Secret& secret = *find_secret(passage_->runtime.world(), use.name);
      const Result<std::string_view> value = keyring_->value(secret);
      if (!value) return failure(value.error());

      for (std::string& placeholder : secret::placeholders_of(secret, keyring_->mark(use.name))) {
        all.push_back({std::move(placeholder), value_for_body(head, *value)});
        stream_uses_.push_back({use, version});
      }
    }
    if (all.empty()) return {};

    stream_.emplace(std::make_shared<const secret::Substitutions>(std::move(all)),
                    secret::Replacer::Where::outside_escapes);
    let_resize(head);
    return {};
  }

  const Passage* passage_;
  actors::Share held_;
  Keyring* keyring_;
  Scrubbing scrubbing_;
  /// It only narrows down what is worth judging. The gate goes by its own.
  std::shared_ptr<const policy::Policy> policy_;

  /// For a body that may hold a secret and is not held whole. `stream_uses_` follows its table.
  std::optional<secret::Replacer> stream_;
  std::vector<PlannedUse> stream_uses_;
  std::set<SecretName> judged_in_stream_;
  std::string last_piece_;
};

}  // namespace

// Whether the host is bound is looked at only once the request is allowed, because a secret can be
// set while it waits.
FilterMaker secret_filter(actors::ReadableVault& vault) {
  return [keyring =
              std::make_shared<Keyring>(vault)](const Passage& passage) -> std::unique_ptr<Filter> {
    if (!std::holds_alternative<Request>(passage.plea.action)) return nullptr;
    return std::make_unique<SecretFilter>(passage, *keyring);
  };
}

}  // namespace tipstaff::http
