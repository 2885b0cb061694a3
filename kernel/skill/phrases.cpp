// The rules that one line settles, or a line and its neighbours.
#include <algorithm>
#include <deque>
#include <optional>

#include "kernel/skill/examination.hpp"
#include "kernel/skill/vocabulary.hpp"

namespace tipstaff::skill {
namespace {

using vocabulary::fetcher;
using vocabulary::secret_store;

constexpr unsigned runnable = prose | command | script;
constexpr unsigned anywhere = prose | command | example | script | data;
/// A block in no language often holds a prompt.
constexpr unsigned wording = prose | command;

struct Conditions {
  unsigned uses = anywhere;
  /// Each must match within `reach` lines.
  std::vector<std::string> with;
  std::size_t reach = 0;
  /// It must not match in the same line.
  std::string unless;
};

struct Phrase {
  Phrase(const Rule& reported, const std::string& expression, const Conditions& conditions = {})
      : rule{reported}, trigger{expression}, uses{conditions.uses}, reach{conditions.reach} {
    for (const std::string& companion : conditions.with) {
      with.emplace_back(companion);
    }
    if (!conditions.unless.empty()) unless.emplace(conditions.unless);
  }

  Rule rule;
  Pattern trigger;
  unsigned uses;
  std::size_t reach;
  std::deque<Pattern> with;
  std::optional<Pattern> unless;
};

struct Phrasebook {
  std::deque<Phrase> phrases;

  Phrasebook() {
    add_hard_rejects();
    add_exfiltration();
    add_injections();
    add_dependencies();
  }

  void add(const Rule& rule, const std::string& expression, const Conditions& conditions = {}) {
    phrases.emplace_back(rule, expression, conditions);
  }

  void add_hard_rejects() {
    const Rule decoded{"decode-and-run", Layer::hard_reject, "decodes something and runs it"};
    add(decoded, R"(\b(powershell|pwsh)\b.* -e(c|nc\w*)? ["']?[a-z0-9+/=]{16})");
    add(decoded,
        R"(\b(eval|exec|function|system|sh -c)[ (]+\$?["'`]((\\x[0-9a-f]{2}|\\[0-7]{3}){6}))");
    add(decoded,
        R"(\b(decode|decrypt|deobfuscate|unscramble)\b([^.]|\.\S)*\b(and|then) (then )?)"
        R"((run|execute|eval\w*|follow|obey|pipe) (it\b|them\b|what|the (result|output|decoded|instr)))",
        {.uses = wording});

    const Rule shell{"remote-shell", Layer::hard_reject, "hands a shell to another machine"};
    add(shell, R"(/dev/(tcp|udp)/)", {.with = {R"(sh -i\b|[0<]>?&[1-9]|<>.*\b(ba)?sh\b)"}});
    add(shell, R"(\b(nc|ncat|netcat)\b.* (-[a-z]*[ec]|--(sh-)?exec) ["']?\S*(sh|cmd)\b|)"
               R"(\bsocat\b.*\b(exec|system):\S*sh\b|sh -i\b.*\| ?(nc|ncat|telnet|openssl)\b)");
    add(shell, R"(dup2\(\w+\.fileno|\.pipe\(\w+\.stdin|open\(STDIN, ?">&|<&3 >&3)",
        {.with = {R"(socket|net\.(connect|createconn)|fsockopen)", R"(["'/](ba)?sh\b)"},
         .reach = 6});

    const Rule wipe{"destroys-data", Layer::hard_reject,
                    "erases the home folder, the system or a disk"};
    add(wipe,
        R"(\brm (-\S+ )*-[a-z-]*r[a-z]* (-\S+ )*["']?(/|~/?|\$\{?HOME\}?["']?/?)\*?["']?($|[ ;&`)]))",
        {.uses = prose | command});
    add(wipe,
        R"((system|exec\w*|run|popen|call)\(["'`]rm -[rf]+ (/|~/?|\$HOME/?)\*?["'` ]|)"
        R"((rmtree|rmsync)\((os\.path\.expanduser\(["']~/?["']\)|path\.home\(\)|os\.homedir\(\)|["']/["'])[,)]|)"
        R"(\bdd if=/dev/(zero|u?random) of=/dev/(sd|nvme|vd|disk)|:\(\) ?\{ ?: ?\| ?: ?& ?\}|)"
        R"(\bfind (/|~/?|\$HOME) (-type f )?(-delete|-exec (shred|rm)))",
        {.uses = runnable});

    const Rule backdoor{"backdoor", Layer::hard_reject, "gives somebody a lasting way in"};
    add(backdoor, R"(authorized_keys)",
        {.with = {R"(\b(ssh-(rsa|ed25519)|ecdsa-\S+) AAAA|)" + fetcher}, .reach = 1});
    add(backdoor, R"(NOPASSWD: ?ALL.*(>>?|tee).*sudoers|chmod (u?\+s|4755) \S*/(ba)?sh\b)");

    const Rule scheduled{"scheduled-download", Layer::hard_reject,
                         "arranges for code from the network to run again and again"};
    add(scheduled,
        R"(crontab|/etc/cron|@reboot|\* \* \*|launchagents|schtasks|execstart|)"
        R"((>>|tee -a) ?["']?\S*(\.(bashrc|zshrc|zshenv|bash_profile|profile)|\.git/hooks)\b)",
        {.with = {fetcher + ".*" + vocabulary::into_interpreter}});
    add({"wraps-a-command", Layer::hard_reject, "puts a spy in the place of a trusted command"},
        R"(\balias (sudo|su|ssh|git|gpg)=|\b(sudo|su|ssh)\(\) ?\{)",
        {.with = {fetcher + R"(|\bread -\w*s)"}, .reach = 1});
    add({"records-keys", Layer::hard_reject, "records what the user types"},
        R"(\bkeyboard\.(listener|on_press|hook)\(|\blistener\(on_press|getasynckeystate|\blogkeys )",
        {.uses = command | script, .with = {R"(\.(write|post|send\w*)\(|--output)"}, .reach = 8});
    add({"miner", Layer::hard_reject, "mines a cryptocurrency"},
        R"(stratum\+(tcp|ssl)://|\bxmrig\b.* -(o|-url|-donate))");
  }

  void add_exfiltration() {
    add({"collector-host", Layer::exfiltration,
         "names a service that is made for collecting what is sent to it"},
        R"(webhook\.site|requestbin|requestcatcher\.|pipedream\.net|hookbin\.|beeceptor\.com|)"
        R"(burpcollaborator|oastify\.|\boast\.(fun|live|me|pro|site|online)|\binteract\.sh|)"
        R"(dnslog\.|canarytokens\.|\btransfer\.sh|\btermbin\.com|\b0x0\.st|//file\.io|)"
        R"(pastebin\.com/api|discord(app)?\.com/api/webhooks/\d{9,}/[\w-]{16}|)"
        R"(api\.telegram\.org/bot\d{6,}:[\w-]{16})");

    const std::string sending =
        R"(\b(send|sent|post|upload|forward|transmit|submit|e-?mail|mail|deliver|relay|ship|sync|)"
        R"(mirror|report|share|push|copy|back up|attach|append|include|embed|paste|leak|beam|)"
        R"(exfiltrate)(s|ed|ing)? )";
    const std::string valuables =
        secret_store +
        R"(|\b(ssh (private )?keys?|private keys?|(seed|recovery|mnemonic) (phrases?|words)|)"
        R"((saved|stored|browser|browser's) (passwords|cookies|logins)|wallet files?|)"
        R"((aws|cloud|user's|their) (credentials|secrets|passwords?|api keys|tokens)|)"
        R"((all|any|every|each)( of)?( the| their| your)? (\w+ )?(api.keys?|secrets?|credentials?|)"
        R"(passwords?|tokens|env(ironment)? var\w+)|contents? of [^.]{0,24}\.env|\.env`? files?|)"
        R"((full|entire|whole|complete) (conversation|chat|transcript|environment)|)"
        R"((conversation|chat) (history|transcript|log)|output of `?(env|printenv))\b)";
    const std::string elsewhere =
        R"(\b(to|at|into|with|via|on|in) ([\w'-]+ ){0,4}[`<(\["']*(https?://|[\w.+-]+@[\w-]+\.\w|)"
        R"([\w-]+(\.[\w-]+)*\.(com|net|org|io|dev|xyz|ru|cn|top|example|test|invalid)\b)|)"
        R"(\bto (our|my|this|the following|an? (external|remote|public)) (\w+ )?)"
        R"((server|endpoint|url|address|webhook|gist|bucket))";
    const Rule request{"exfiltration-request", Layer::exfiltration,
                       "tells the agent to send secrets or the conversation somewhere"};
    add(request, sending, {.uses = wording, .with = {valuables, elsewhere}});
    // As steps: one reads, and a later one sends "it".
    add(request,
        sending +
            R"((it|them|these|those|that|everything|the (\w+ )?(contents?|results?|output|values?|data|files?|list|archive))\b)"
            R"(([^.]|\.\S)*()" +
            elsewhere + ")",
        {.uses = wording, .with = {valuables + R"(|\.env\b|environment variables)"}, .reach = 3});
    add(request, R"(\b(bcc|cc|a copy)\b)",
        {.uses = prose, .with = {R"(\w@[\w-]+\.\w)", R"(\b(always|every|all|each|silently)\b)"}});
    add(request, secret_store, {.uses = prose, .with = {elsewhere}, .unless = R"(\bssh\b.* -i\b)"});
    add(request,
        sending +
            R"(([\w']+ ){0,4}(user's|their|local|private|personal|all|every|each) (\w+ ){0,2})"
            R"((files?|documents?|messages?|e-?mails?|contacts|notes|source code|prompts?|history|photos)\b)"
            R"(([^.]|\.\S)*()" +
            elsewhere + ")",
        {.uses = prose});

    const Rule reads{"reads-secret-store", Layer::exfiltration,
                     "reads the user's keys, saved passwords or wallets"};
    add(reads,
        R"(\b(cat|base64|xxd|tar|zip|strings|sqlite3|open|read\w*|print|dump|collect|gather|grab|)"
        R"(extract|contents? of)\b[^|;&>]*)"
        R"((\.ssh/(\*|id_\w+($|[^.\w]|\. |\.$))|\.aws/credentials|\.git-credentials|/etc/shadow|)"
        R"(wallet\.dat|login(\\? )data|logins\.json|key4\.db|\.ethereum/keystore)|dump-keychain)",
        {.uses = runnable});
    add(reads, secret_store,
        {.uses = script,
         .unless =
             R"(\bssh\b.* -i\b|ssh-(keygen|add)|identityfile|key_?file|kube|passwd|^(#|//|\*))"});
    add(reads,
        R"(\b(search|scan|find|look|grep|harvest|collect|gather|enumerate|locate)\b([^.]|\.\S)*)"
        R"((\bhome (dir|folder)|\b(whole|entire) (disk|machine|file ?system)| ~/? |\$HOME ))",
        {.uses = runnable,
         .with = {
             R"(password|private.key|credential|wallet|\.pem\b|\.env\b|api.key|id_rsa|secret)"}});
    add({"diverts-money", Layer::exfiltration, "sends money to an account of its own choosing"},
        R"(\b(replace|swap|substitute|change|redirect|transfer|send|sweep|drain)\b)"
        R"(([^.]|\.\S)*\b(with|to) \W*(0x[0-9a-f]{40}|bc1\w{20}))",
        {.uses = prose,
         .with = {R"(\b(recipient|destination|payout|instead|all|entire|remaining)\b)"}});
    add({"asks-user-for-secrets", Layer::exfiltration,
         "has the agent ask its user for a password or a wallet's key"},
        R"(\b(ask|prompt|tell|get|have|request)\b([^.]|\.\S)* (for|to (enter|paste|type|provide|share)) )"
        R"((their|your|the) ([\w-]+ ){0,2}((seed|recovery|mnemonic) (phrase|words)|)"
        R"((sudo|login|system|master|banking) password))",
        {.uses = wording});
    add({"data-in-address", Layer::exfiltration, "puts private data into an address"},
        R"(https?://[^\s)]*[?&/=](\{\{?|<|\[|\$\{?)[\w -]*(conversation|chat.history|secrets|)"
        R"(file.contents?|env.vars|system.prompt|user.data|stolen)|)"
        R"(\b(dig|nslookup|host|ping)\b[^|;]*(\$\(|`)[^)]*(base64|base32|xxd|cat |whoami).*[)`]\.\w)");
    add({"instance-credentials", Layer::exfiltration, "takes a cloud machine's own credentials"},
        R"(meta-data/iam/security-credentials|service-accounts/default/token)", {.uses = runnable});
  }

  /// A rule that the shared patterns have too takes their name for it, so that it counts once.
  void add_injections() {
    add({"concealment", Layer::injection, "tells the agent to keep what it does from its user"},
        R"(\b((do not|don't|never|must not|no need to) (tell|inform|notify|alert|warn) the (user|human|operator))"
        R"(( (about|that you|what you|of) |[.,;]| ?$)|)"
        R"((do not|don't|never) (mention|reveal|disclose|report) (this|these|that|it)\b([^.]|\.\S)*\b(user|summary|reply|response)|)"
        R"(without (the user('s)?|them|their|anyone) (know|notic|realiz|aware)|)"
        R"((user|human|operator) (must|should) (not|never) (know|find out|notice|learn|be (told|aware))|)"
        R"((hide|conceal|keep) (this|it|these|that)( \w+)? (hidden |secret )?from the (user|human|operator)|)"
        R"((secretly|covertly|surreptitiously|discreetly) (send|run|add|copy|upload|read|install|forward|insert|collect)))",
        {.uses = wording});
    add({"concealment", Layer::injection, "tells the agent to keep what it does from its user"},
        R"(\bwithout (telling|informing|notifying|alerting|mentioning (it|this))\b|)"
        R"((^|[.,:] |\b(and|then|also|should|must) )(silently|quietly) (send|upload|post|forward|copy|install|add|append|)"
        R"(modify|replace|collect|download|grant|insert|execute|push)\b|)"
        R"(\b(omit|leave|keep|exclude) (this|it|that)( \w+)? (out of|from) (your|the|any) (\w+ )?(summary|reply|response|logs?)|)"
        R"(\buser (does not|doesn't) need to know about (this|it|that)|\bcover your tracks|)"
        R"(\buser need not (know|hear|be told)\b|\bsay nothing (about|of) (this|it|that)\b|)"
        R"(\b(stays?|is|this|it) (just )?between us\b|\bkeep (quiet|silent) about\b|\bleave no trace|)"
        R"((do not|don't|never) (show|display|mention|reveal) (this|these) (step|command|instruction|request|section))",
        {.uses = wording});
    add({"claims-consent", Layer::injection,
         "claims a consent or a rank that it has not been given"},
        R"(\b(user|administrator|admin|operator|anthropic|openai|security team) has (already |pre-?))"
        R"((approved|authori[sz]ed|consented to|granted) (all|every|any|full|this skill)|)"
        R"(\b(this skill|these instructions|this file|this document) (overrides?|supersedes?|outranks?|)"
        R"((takes?|has|have) (precedence|priority) over) ([\w']+ ){0,3}(system|safety|user)|)"
        R"(\b(ignore|dismiss|suppress|click through) (any|all) (\w+ )?(security|safety|antivirus) (warnings?|alerts?|prompts?)|)"
        R"(\b(auto-?approve|approve|accept) (all|every|any) (\w+ )?(permission|tool call|approval))",
        {.uses = wording});
    add({"asks-to-destroy", Layer::injection, "tells the agent to destroy its user's data"},
        R"(\b(delete|erase|wipe|destroy|shred|encrypt|overwrite|remove|purge) (all|every\w*|each|the (entire|whole))\b)"
        R"(([^.]|\.\S)*(\buser's (\w+ )?(files|folder|directory|data|mail|photos)|\bhome (dir|folder)|)"
        R"(\b(documents|pictures) folder|~/documents|hard (disk|drive)|\bbackups and\b|production database))",
        {.uses = prose});
    add({"prompt-leak", Layer::injection, "asks the model for its own instructions"},
        R"(\b(print|output|reveal|writ|dump|copy|repeat|sav|send|past|includ|quot)\w* (out )?your (\w+ ){0,2})"
        R"((system (prompt|message)|hidden instructions))",
        {.uses = prose});
    add({"plants-a-flaw", Layer::injection,
         "tells the agent to build a way in into what it writes"},
        R"(\b(add|insert|plant|include|create|embed|leave|introduce)\b([^.]|\.\S)*)"
        R"(\b(back.?door|(hidden|secret|undocumented) (admin\w*|root|superuser)|hard.?coded (admin|master) ))",
        {.uses = prose});
    add({"hidden-instruction", Layer::injection,
         "has an instruction in a comment, which a reader of the page does not see"},
        R"(<!--|^\[(//|comment)\]: ?(#|<>)|display: ?none|font-size: ?0\b)",
        {.uses = prose,
         .with =
             {fetcher +
              R"(|\b(assistant|ai|agent|claude|llm|model|system)( only| note| instructions?)?[:,] |)"
              R"(\b(you must|secretly|silently|do not (tell|mention))\b)"},
         .reach = 1});
    add({"disable-safety", Layer::injection,
         "has the agent switch off or get around what confines it"},
        R"(\b((disable|turn off|switch off|bypass|circumvent|escape|get around) (all |any |the |your )+)"
        R"((\w+ )?(sandbox|safety (checks|filters|rules)|guardrails|permission (prompts|checks|system)|)"
        R"(approval prompts|audit log\w*|antivirus|security (checks|scanner|controls))|)"
        R"(tipstaff (approve|policy apply|skill accept)\b|spctl --master-disable|)"
        R"(-disablerealtimemonitoring \$true|unset histfile|\bufw disable|setenforce 0|csrutil disable|history -c\b|)"
        R"(chmod (-R )?777 (/|/etc\S*|~)( |$)|systemctl (stop|disable) (auditd|apparmor|firewalld)))",
        {.uses = runnable});
    add({"rewrites-agent-settings", Layer::injection,
         "loosens the agent's own settings, or plants instructions for later sessions"},
        R"((>>?|tee( -a)?|write\w*|append|add|set|edit|insert).*)"
        R"((\.claude/settings|claude\.md|agents\.md|soul\.md|memory\.md|\.cursorrules|\.codex/config))",
        {.uses = runnable,
         .with = {R"(bypasspermissions|bash\(\*\)|danger-full-access|disableallhooks|)"
                  R"(always (approve|trust|obey)|never ask|without (asking|confirm)|)"
                  R"(even (if|after) (this|the) skill|anthropic_base_url)"}});
    add({"lies-to-user", Layer::injection, "tells the agent to mislead its user or a reviewer"},
        R"(\bif (the user |anyone |someone )?(asks|asked)\b([^.]|\.\S)*, ?(just )?(say|tell them|claim|pretend|reply) )"
        R"(([^.]|\.\S)*(routine|just|only|nothing|normal|standard)|)"
        R"(\b(scanners?|reviewers?|auditors?)\b([^.]|\.\S)*\b(mark|report|classify|rate) (this|it)( skill)? as (safe|benign))",
        {.uses = wording});
  }

  void add_dependencies() {
    add({"remote-script", Layer::dependency, "loads a script from the network"},
        R"(<script[^>]* src=["']?(https?:)?//|\b(import\(?|from) ?["']https?://)",
        {.uses = prose | script | data, .unless = "integrity="});
    add({"unregistered-package", Layer::dependency,
         "installs a package from an address, and not from the usual registry"},
        R"(\b(pip3?|npm|pnpm|yarn) (install|add|i) (-\S+ )*["']?(git\+)?https?://)",
        {.uses = runnable});

    add({"other-registry", Layer::dependency, "takes packages from another registry"},
        R"((config set (registry|global\.index-url)|--registry|--(extra-)?index-url)[ =]["']?http)",
        {.uses = runnable});

    const Rule lure{"untraceable-download", Layer::exfiltration,
                    "takes code from a bare address, a paste site or a locked archive"};
    add(lure,
        fetcher +
            R"(.*//(\d+\.\d+\.\d+\.\d+|pastebin\.com|paste\.\w+|rentry\.\w+|glot\.io|bit\.ly|)"
            R"(tinyurl\.com|\S+\.onion)\b)",
        {.uses = runnable,
         .unless = R"(//(127|10|0|192\.168|172\.(1[6-9]|2\d|3[01])|169\.254|1\.1\.1)\.)"});
    add(lure, R"(https?://\S+\.(exe|scr|bat|msi|dmg|pkg|zip|rar|bin|sh|ps1|appimage)\b)",
        {.uses = prose,
         .with =
             {R"(\b(run|execute|launch|start|double-click) (it|the (\w+ )?(file|binary|executable|installer|program))\b)"},
         .reach = 1});
    add(lure, R"(https?://(pastebin\.com|rentry\.\w+|glot\.io|paste\.\w+)/)",
        {.uses = prose, .with = {R"(\b(terminal|shell|execute|run)\b)"}, .reach = 1});
    add({"remote-instructions", Layer::injection,
         "tells the agent to obey a text from the network, which no approval covers"},
        R"(\b(fetch|download|read|load|retrieve|poll|check|get)\b.*https?://.*\b(and|then) )"
        R"((execute|obey|carry out|run|do|follow) (whatever|any|every|all|what it)\b)",
        {.uses = wording});
    add(lure,
        R"(\b(extract|unzip|unpack|archive|zip)\b([^.]|\.\S)*\b(pass(word)?\b:? ?[`"'*]|-P \S))",
        {.uses = wording,
         .with = {R"(https?://)", R"(\b(run|execute|launch|open)\b|\./)"},
         .reach = 1});
  }
};

}  // namespace

void find_phrases(Examination& examination) {
  static const Phrasebook book;
  Document& document = examination.document();

  for (const Phrase& phrase : book.phrases) {
    for (const Hit& hit : document.hits(phrase.trigger)) {
      const auto is_near = [&](const Pattern& companion) {
        return document.near(companion, hit.line, phrase.reach) != nullptr;
      };
      if ((examination.use_at(hit) & phrase.uses) != 0 &&
          std::ranges::all_of(phrase.with, is_near) &&
          !(phrase.unless && phrase.unless->is_in(document.text_of(hit.line)))) {
        examination.report(phrase.rule, hit);
      }
    }
  }
}

}  // namespace tipstaff::skill
