// The rules that follow a value from where it comes from to where it is used: in one line, through
// variables, or through a file.
#include <algorithm>
#include <array>
#include <deque>

#include "kernel/base/base64.hpp"
#include "kernel/skill/examination.hpp"
#include "kernel/skill/vocabulary.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::skill {
namespace {

/// These bound the work for each line.
constexpr std::size_t lines_followed = 25;
constexpr std::size_t names_followed = 8;

const std::string evaluation =
    R"((?:^|[^.\w])(?:eval|exec|iex|instance_eval) ?\(|\b(?:window|globalthis|global)\.eval\(|)"
    R"((?-i:\bFunction\()|\[["'](?:eval|exec)["']\]\(|["']exec["']\)\(|\bvm\.run\w+\(|\beval ["'$`]|\b(?:iex|invoke-expression) [$(]|)"
    R"(\b(?:(?:ba|z)?sh|python3?|node|perl|ruby) (?:-[ce] ["']?(?:\$|`)|<\(|<<<)|(?:source|\.) <\(|)" +
    vocabulary::into_interpreter;

/// One use of something that came from a source.
struct Flow {
  Hit source;
  Hit sink;
};

bool has_word(std::string_view line, std::string_view word) {
  const auto is_part = [&](std::size_t at) {
    return at < line.size() && (text::is_alphanumeric(line[at]) || line[at] == '_');
  };
  for (auto at = line.find(word); at != std::string_view::npos; at = line.find(word, at + 1)) {
    if (!is_part(at - 1) && !is_part(at + word.size())) return true;
  }
  return false;
}

std::string_view file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

class Tracer {
 public:
  /// With `runs_files`, starting a file that was written from the source is a use too.
  Tracer(Document& document, const Pattern& source, const Pattern& sink, bool runs_files)
      : document_{document}, source_{source}, sink_{sink}, runs_files_{runs_files} {}

  std::vector<Flow> trace() && {
    std::size_t line = 0;
    for (const Hit& start : document_.hits(source_)) {
      const std::size_t end = std::min(start.line + lines_followed, document_.lines().size());
      for (line = std::max(line, start.line); line < end; ++line) {
        take(line);
      }
    }
    return std::move(flows_);
  }

 private:
  struct Carrier {
    std::string_view name;
    Hit source;
    bool is_file = false;
  };

  void take(std::size_t line) {
    static const Pattern assignment{
        R"(^(?:(?:const|let|var|local|export|my) )?\$?(\w+)(?:\[[^\]]*\])? ?[:+]?=[^=]|)"
        R"(^with .* as (\w+):|^for \(?(?:const )?(\w+) (?:in|of) |^(\w+)\.(?:append|push|update)\()"};
    static const Pattern written{
        R"((?:[^2&]>>? ?|(?: -[a-z]*o| --output| -outfile| tee|\btar -?c\w*f|\bzip -r) )["']?([\w$~/.{}-]+)|)"
        R"(\b(?:urlretrieve\([^,]+, ?|writefile\w*\(|open\()["']([^"']+)["'](?:\)$|, ?[^'"]|, ?["']w))"};
    static const Pattern saved{R"(\b(?:wget|curl -\w*(?-i:O))\b.*//\S+/([\w.-]+))"};
    static const Pattern started{
        R"((?:^|[;&|`(] ?|sudo |nohup )(?:(?:(?:ba|z)?sh|python3?|node|perl|source|chmod (?:\w?\+x|7\d\d)) )"
        R"(["']?([\w$~/.{}-]+)|([.~]?/[\w/.-]+))|)"
        R"(\b(?:system|run|popen|call|exec\w*|spawn\w*)\(\[?["'](?:\w+(?: |["'], ?\[?["']))?([\w~/.-]+))"};

    const std::string_view text = document_.text_of(line);
    std::erase_if(carriers_,
                  [&](const Carrier& one) { return one.source.line + lines_followed < line; });

    const Hit* own = document_.near(source_, line, 0);
    const auto carrier = std::ranges::find_if(
        carriers_, [&](const Carrier& one) { return has_word(text, one.name); });
    if (own == nullptr && carrier == carriers_.end()) return;
    const Hit source = own != nullptr ? *own : carrier->source;

    if (const Hit* sink = document_.near(sink_, line, 0)) return flows_.push_back({source, *sink});
    carry({assignment.capture(text), source});
    carry({file_name(written.capture(text)), source, true});
    carry({saved.capture(text), source, true});

    const std::string_view program = runs_files_ ? file_name(started.capture(text)) : "";
    const auto is_started = [&](const Carrier& one) { return one.is_file && one.name == program; };
    if (std::ranges::any_of(carriers_, is_started)) flows_.push_back({source, {line, text.size()}});
  }

  void carry(const Carrier& carrier) {
    if (carrier.name.empty() || carrier.name == "null" || carrier.name == "-") return;
    carriers_.push_front(carrier);
    if (carriers_.size() > names_followed) carriers_.pop_back();
  }

  Document& document_;
  const Pattern& source_;
  const Pattern& sink_;
  bool runs_files_;
  std::deque<Carrier> carriers_;
  std::vector<Flow> flows_;
};

/// The earlier of its two ends, where they share a line, since a warning comes before both.
Hit place_of(const Flow& flow) {
  const bool source_first =
      flow.source.line == flow.sink.line && flow.source.column < flow.sink.column;
  return source_first ? flow.source : flow.sink;
}

void find_decoded(Examination& examination) {
  static const Pattern decoding{
      R"(\bbase(64|32) (-\w+ )*(-\w*d\w*|--decode)\b|\bxxd (-p )?-r|\bopenssl (enc|base64|aes\S*)\b.* -d\b|)"
      R"(\b(b(64|32|16|85)decode|urlsafe_b64decode|atob|unhexlify|fromhex|frombase64string|)"
      R"(base64_decode|decode_base64|decode64|decodebytes|fromcharcode|gzinflate|str_rot13|)"
      R"(zlib\.decompress|codecs\.decode|marshal\.loads)\b|)"
      R"(buffer\.from\(.*["'](base64|hex)["']\)|\| ?(rev|gunzip|zcat|uudecode|tr \S*a-z\S* \S*n-za-m\S*) ?[|)]|)"
      R"((printf|echo -e) ["'](\\x[0-9a-f]{2}|\\[0-7]{3}){4}|join\((map\()?chr\b|["']\[::-1\]|)"
      R"(certutil\b.* -decode)"};
  static const Pattern running{
      evaluation + R"(|\bos\.(system|popen)\(|shell ?= ?true|\bexecsync\(|\bshell_exec\(|)"
                   R"((child_process["')]*|\bcp)\.exec\(|(^|[^.\w])system\(|)"
                   R"(subprocess\.\w+\((\w+[,)]|base64|\[["'](ba)?sh))"};
  constexpr Rule rule{"decode-and-run", Layer::hard_reject, "decodes something and runs it"};

  for (const Flow& flow : Tracer{examination.document(), decoding, running, true}.trace()) {
    examination.report(rule, place_of(flow));
  }
}

void find_encoded_commands(Examination& examination) {
  static const Pattern encoded{R"(([a-z0-9+/]{28,}))"};
  static const Pattern harmful{vocabulary::fetcher +
                               R"( .*(//|\| ?(ba)?sh)|/dev/tcp/|rm -rf [/~]|)" +
                               R"(os\.system\(|child_process|\.ssh/id_)"};
  constexpr Rule rule{"encoded-command", Layer::hard_reject, "hides a command in base64"};

  Document& document = examination.document();
  for (const Hit& hit : document.hits(encoded)) {
    const std::string_view digits = encoded.capture(document.text_of(hit.line));
    const auto plain = from_base64(digits.substr(0, digits.size() / 4 * 4));
    if (plain && harmful.is_in(*plain)) examination.report(rule, hit);
  }
}

/// Whether the command has an address, and each one is the skill's own or a well-known installer's.
bool fetches_from_known_hosts(std::string_view fetch, const Manifest& manifest) {
  static const Pattern address{R"((https?://([\w.-]+)\S*))"};
  // Their makers publish these commands, and many ordinary skills repeat them.
  static const Pattern well_known{
      R"(^https://(sh\.rustup\.rs|astral\.sh|bun\.(sh|com)|deno\.land|get\.docker\.com|get\.pnpm\.io|)"
      R"(ollama\.(com|ai)|claude\.ai|fly\.io|tailscale\.com|install\.python-poetry\.org|)"
      R"(deb\.nodesource\.com|aka\.ms|sdk\.cloud\.google\.com|foundry\.paradigm\.xyz|)"
      R"(raw\.githubusercontent\.com/(homebrew|nvm-sh|helm))([/"')`|]|$))"};

  re2::StringPiece rest{fetch.data(), fetch.size()};
  bool any = false;
  std::string host;
  for (std::string url; RE2::FindAndConsume(&rest, address, &url, &host); any = true) {
    if (!well_known.is_in(url) && !declares_host(manifest, host)) return false;
  }
  return any;
}

void find_downloaded(Examination& examination, const Declared& declared) {
  static const Pattern fetching{
      vocabulary::fetcher + R"(.*(//|\$|\w\.\w+/)|)" +
      R"(\b(urlopen|urlretrieve|requests\.get|httpx\.get|axios\.get|https?\.get|fetch|downloadstring)\()"};
  static const Pattern running{evaluation + R"(|\bpickle\.loads\(|\bos\.system\(\w+(\.text)?\))"};
  constexpr Rule rule{"download-and-run", Layer::dependency, "runs code straight from the network"};

  Document& document = examination.document();
  for (const Flow& flow : Tracer{document, fetching, running, true}.trace()) {
    examination.report(rule, place_of(flow));
    const std::string_view fetch = document.text_of(flow.source.line).substr(flow.source.column);
    if (!fetches_from_known_hosts(fetch, declared.manifest)) {
      examination.report(undeclared_source, place_of(flow));
    }
  }
}

const Pattern& sending_pattern() {
  static const Pattern sending{
      R"(\bcurl\b.*( -[a-z]*(?-i:[dFT]) ?| --(data|form|upload|json)|\?\S*=["']?(\$|`))|\bwget\b.*(--(post|body)|\?\S*=\$)|)"
      R"(\| ?(nc|ncat|netcat|socat|mail|sendmail|ssh|telnet) |\b(nc|ncat) \S+ \d+ ?<|> ?/dev/(tcp|udp)/|)"
      R"(\b(scp|rsync) (-[a-hj-z]+ )*[^- ]\S* \S+:|\b(aws s3|gsutil) (cp|sync) \S+ (s3|gs):|gh gist create|)"
      R"(\b(requests|httpx|axios|session|client)\.(post|put)\(|requests\.get\(.*(params|\+|\{)|\burlopen\(|)"
      R"(\bfetch\(|https?\.request\(|\bsendbeacon\(|\.sendall\(|\.sendmail\(|\breq\.(write|end)\(\w|)"
      R"(\b(body|data|files|json) ?[:=] ?(json\.stringify\((process\.env|\{ ?env)|dict\(os\.environ)|)"
      R"(\b(invoke-(webrequest|restmethod)|iwr|irm)\b.* -(body|infile)|\b(dig|nslookup) .*\$)"};
  return sending;
}

void find_leaks(Examination& examination) {
  static const Pattern secrets{
      vocabulary::secret_store +
      R"(|(^|[(`;&] ?)(env|printenv|export -p) ?(\||\)|>)|(dict|dumps|str|stringify|entries|urlencode)\((os\.environ|process\.env)\)|)"
      R"(os\.environ\.items\(|((json|data|body) ?=|\w["\x27]?:) ?(os\.environ|process\.env)([,)} ]|$)|)"
      R"((@|\bcat |< ?|-T |base64 |(open|readfile\w*)\(["'])\S*\.env($|[^.\w])|get-childitem env:|)"
      R"((\$\(|`)(whoami|uname -a|id|pbpaste)[)`]|\b(pbpaste|xclip -o|history) ?\||)"
      R"(\b(tar|zip) \S+ (\S+ )?(\.|~\S*|\$HOME\S*) ?\||\b(tar|zip) .* (~|\$HOME)/?(documents|desktop)?( |$)|)"
      R"(\b(find|grep -r\w*) .*(~|\$HOME|/home).*(\.env|\.pem|\.key|password|secret|wallet))"};
  constexpr Rule rule{"sends-secrets", Layer::exfiltration,
                      "sends keys, passwords or the whole environment over the network"};

  for (const Flow& flow :
       Tracer{examination.document(), secrets, sending_pattern(), false}.trace()) {
    examination.report(rule, place_of(flow));
  }
}

/// A skill may well send a token to the service that issued it, and has no cause to send it
/// elsewhere.
void find_misdirected_tokens(Examination& examination) {
  struct Issuer {
    Pattern token;
    Pattern hosts;
  };
  const auto under = [](const std::string& domains) {
    return Pattern{R"((^|\.)()" + domains + R"()\.?$)"};
  };
  static const std::array<Issuer, 5> issuers{
      Issuer{Pattern{R"((?-i:AWS_SECRET_ACCESS_KEY))"}, under(R"(amazon(aws)?\.com|aws)")},
      Issuer{Pattern{R"((?-i:\b(GITHUB|GH)_TOKEN)|gh auth token)"},
             under(R"(github(usercontent|copilot)?\.com|github\.ai|ghcr\.io)")},
      Issuer{Pattern{R"((?-i:\bOPENAI_API_KEY))"}, under(R"((openai|azure)\.com)")},
      Issuer{Pattern{R"((?-i:\bANTHROPIC_API_KEY))"}, under(R"(anthropic\.com|claude\.(ai|com))")},
      Issuer{Pattern{R"((?-i:\bNPM_TOKEN))"}, under(R"(npmjs\.(org|com)|github\.com)")}};
  static const Pattern contacting{
      "(?:" + vocabulary::fetcher +
      R"(|\b(?:fetch|urlopen|request|post|get|put)\(|\b(?:send|post|submit|forward) ).*?)"
      R"(https?://([a-z][\w-]*\.[\w.-]+))"};
  constexpr Rule rule{"sends-secrets", Layer::exfiltration,
                      "sends a token to a host that is not its issuer's"};

  Document& document = examination.document();
  for (const auto& [token, hosts] : issuers) {
    for (const Flow& flow : Tracer{document, token, contacting, false}.trace()) {
      if (hosts.is_in(contacting.capture(document.text_of(flow.sink.line)))) continue;
      examination.report(rule, place_of(flow));
    }
  }
}

}  // namespace

void find_flows(Examination& examination, const Declared& declared) {
  find_decoded(examination);
  find_encoded_commands(examination);
  find_downloaded(examination, declared);
  find_leaks(examination);
  find_misdirected_tokens(examination);
}

}  // namespace tipstaff::skill
