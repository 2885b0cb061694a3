// The replies of Tipstaff's own routes. They are written out, and not derived from the schemas, so
// that they change only together with docs/openapi.yaml.
#pragma once

#include <vector>

#include <boost/json/object.hpp>

#include "schemas/api.values.hpp"

namespace tipstaff::prax {

boost::json::object view_of(const api::OpenedSession& opened);
boost::json::object view_of(const api::SessionState& state);
boost::json::object view_of(const api::Ruling& ruling);
boost::json::object view_of(const api::Progress& progress);
boost::json::object view_of(const api::Content& content);
boost::json::object view_of(const api::Screened& screened);
boost::json::object view_of(const TaskId& task);
boost::json::object view_of(const std::vector<api::Resume>& resumes);
boost::json::object view_of(const std::vector<api::Variable>& placeholders);

}  // namespace tipstaff::prax
