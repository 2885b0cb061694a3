#include "replay/json.hpp"

#include "schemas/log.codec.hpp"

namespace tipstaff::replay {

std::string to_json(const Action& action) {
  return render::json_as<wire::Action>(action, wire::write);
}

std::string to_json(const Verdict& verdict) {
  return render::json_as<wire::Verdict>(verdict, wire::write);
}

std::string to_json(const Taint& taint) {
  return render::json_as<wire::Taint>(taint, wire::write);
}

std::string to_json(const Question& question) {
  return render::json_as<wire::Question>(question, wire::write);
}

std::string to_json(const Grant& grant) {
  return render::json_as<wire::Grant>(grant, wire::write);
}

std::string to_json(const gate::Session& session) {
  return render::json_as<wire::gate::Session>(session, wire::write);
}

std::string to_json(const gate::Finish& finish) {
  return render::json_as<wire::gate::Finish>(finish, wire::write);
}

std::string to_json(const exec::State& exec) {
  return render::json_as<wire::exec::State>(exec, wire::write);
}

}  // namespace tipstaff::replay
