#include "kernel/tool/file_call.hpp"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "kernel/base/limits.hpp"
#include "kernel/base/overloaded.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/text/utf8.hpp"

namespace tipstaff::tool {
namespace {

constexpr std::size_t longest_shown_content = 256 * kibibyte;

boost::json::value shown_bytes(std::string_view bytes) {
  if (bytes.size() <= longest_shown_content && text::is_utf8(bytes)) {
    return boost::json::string{bytes};
  }
  return boost::json::object{{"size", bytes.size()}, {"sha256", hex(sha256(bytes))}};
}

}  // namespace

FileCall describe_file_call(const files::Request& request, const std::string& folder) {
  const auto call = [&](const char* name, bool writes, boost::json::object arguments) {
    arguments["folder"] = shown_bytes(folder);
    arguments["path"] = std::visit([](const auto& any) { return shown_bytes(any.path); }, request);
    return FileCall{name, boost::json::serialize(arguments), writes};
  };
  const Overloaded describe{
      [&](const files::Read& read) {
        return call("read_file", false, {{"offset", read.offset}, {"limit", read.limit}});
      },
      [&](const files::Write& write) {
        return call("write_file", true, {{"content", shown_bytes(write.content)}});
      },
      [&](const files::Edit& edit) {
        return call("edit_file", true,
                    {{"old", shown_bytes(edit.old_text)},
                     {"new", shown_bytes(edit.new_text)},
                     {"all", edit.all}});
      },
      [&](const files::ListFolder& list) {
        return call("list_files", false, {{"recursive", list.recursive}});
      },
      [&](const files::Grep& grep) {
        return call("grep_files", false,
                    {{"pattern", shown_bytes(grep.pattern)},
                     {"include", shown_bytes(grep.include)},
                     {"limit", grep.limit},
                     {"literal", grep.literal},
                     {"ignore_case", grep.ignore_case}});
      },
      [&](const files::Pack&) { return call("pack_files", false, {}); },
      [&](const files::Unpack& unpack) {
        return call("unpack_files", true, {{"archive", shown_bytes(unpack.archive)}});
      },
  };
  return std::visit(describe, request);
}

}  // namespace tipstaff::tool
