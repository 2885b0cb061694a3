#include "adapters/http/dns.hpp"

#include <netinet/in.h>

#include <arpa/inet.h>
#include <arpa/nameser.h>

#include <fmt/format.h>

#include "adapters/http/wire_reader.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/net/host.hpp"

namespace tipstaff::http {
namespace {

constexpr std::uint32_t synthetic_base = 0x7F80'0000;
constexpr std::uint32_t synthetic_mask = 0xFF80'0000;
constexpr std::uint32_t loopback_broadcast = 0x7FFF'FFFF;

constexpr std::uint32_t response_flag = 0x8000;
constexpr std::uint32_t opcode_bits = 0x7800;
constexpr std::uint32_t authoritative_flag = 0x0400;
constexpr std::uint32_t recursion_desired_flag = 0x0100;
constexpr std::uint32_t recursion_available_flag = 0x0080;
constexpr std::uint32_t pointer_to_question = 0xC000 | NS_HFIXEDSZ;

struct Query {
  std::uint32_t id = 0;
  std::uint32_t flags = 0;
  /// As it was sent, since clients check that it comes back in their own letter case.
  std::string_view question;
};

/// The first name of a message has nothing before it to point to, so a pointer is an error.
std::optional<std::string> read_name(WireReader& reader) {
  std::string name;
  for (std::string_view label = reader.counted(1); !label.empty(); label = reader.counted(1)) {
    if (label.size() > NS_MAXLABEL || label.find('.') != std::string_view::npos)
      return std::nullopt;
    name.append(label).append(".");
    if (name.size() >= NS_MAXCDNAME) return std::nullopt;
  }
  return name;
}

std::string respond(const Query& query, ns_rcode code, std::optional<std::uint32_t> address = {}) {
  const std::uint32_t flags = response_flag | authoritative_flag | recursion_available_flag |
                              (query.flags & (opcode_bits | recursion_desired_flag)) | code;
  std::string out;
  for (const std::uint32_t field :
       {query.id, flags, query.question.empty() ? 0U : 1U, address ? 1U : 0U, 0U, 0U}) {
    write_number(out, field, 2);
  }
  out += query.question;
  if (!address) return out;

  write_number(out, pointer_to_question, 2);
  write_number(out, ns_t_a, 2);
  write_number(out, ns_c_in, 2);
  write_number(out, 0, 4);  // Not to be cached, because the table may forget.
  write_number(out, NS_INADDRSZ, 2);
  write_number(out, *address, NS_INADDRSZ);
  return out;
}

bool is_localhost(const Host& name) {
  return name.text == "localhost" || name.text.ends_with(".localhost");
}

}  // namespace

std::uint32_t SyntheticNames::address_of(const Host& name) {
  const Digest digest = sha256(name.text);
  for (std::uint32_t hash = WireReader{bytes_of(digest)}.number(4);; ++hash) {
    const std::uint32_t address = synthetic_base | (hash & ~synthetic_mask);
    if (address == loopback_broadcast) continue;

    if (const auto taken = entries_.find(address); taken != entries_.end()) {
      if (taken->second.name != name) continue;
      uses_.splice(uses_.end(), uses_, taken->second.use);
      return address;
    }

    entries_[address] = {name, uses_.insert(uses_.end(), address)};
    if (entries_.size() > most_names) {
      entries_.erase(uses_.front());
      uses_.pop_front();
    }
    return address;
  }
}

Result<Host> SyntheticNames::meaning_of(const Host& host) const {
  in_addr parsed{};
  if (::inet_pton(AF_INET, host.text.c_str(), &parsed) != 1) return host;

  const std::uint32_t address = ntohl(parsed.s_addr);
  if ((address & synthetic_mask) != synthetic_base) return host;

  const auto entry = entries_.find(address);
  if (entry != entries_.end()) return entry->second.name;
  return failure(fmt::format("{} stands for no name now; look the name up again", host.text));
}

std::optional<std::string> answer_query(std::string_view message, SyntheticNames& names) {
  WireReader reader{message};
  Query query{.id = reader.number(2), .flags = reader.number(2)};
  const std::uint32_t questions = reader.number(2);
  reader.bytes(6);  // The counts of the other sections, which change nothing.
  if (reader.ran_out() || (query.flags & response_flag) != 0) return std::nullopt;
  if ((query.flags & opcode_bits) != 0) return respond(query, ns_r_notimpl);

  const std::string_view from_question = reader.rest();
  const std::optional<std::string> name = read_name(reader);
  const std::uint32_t type = reader.number(2);
  const std::uint32_t record_class = reader.number(2);
  if (questions != 1 || !name || reader.ran_out()) return respond(query, ns_r_formerr);
  query.question = from_question.substr(0, from_question.size() - reader.rest().size());

  const Result<Host> host = net::parse_host(*name);
  if (!host || net::is_address(*host)) return respond(query, ns_r_nxdomain);
  if (type != ns_t_a || record_class != ns_c_in) return respond(query, ns_r_noerror);
  return respond(query, ns_r_noerror,
                 is_localhost(*host) ? INADDR_LOOPBACK : names.address_of(*host));
}

}  // namespace tipstaff::http
