"""Programs that take a password through a short flag, by position or on standard input."""

from collections.abc import Iterator

from dsh_handoff.redaction.names import holds
from dsh_handoff.redaction.rules.literals import (
    Value,
    is_literal,
    likely_password_after,
    password_after,
    value_at,
)
from dsh_handoff.redaction.rules.rule import QUOTE, Match, Reader, Rule, compiled, followed, rule
from dsh_handoff.redaction.spans import Span

# The rest of one command, over continued lines.
# For example `-h db \⏎ -u root `.
_ARGUMENTS = r"(?>[^\n|;&\xff]|(?<=\\)\n|(?<=\\\r)\n|\n(?=\ +-)|(?<=\S)[;&|](?=\S)){0,300}?"
# Between two arguments, on a command line or in a list of strings.
_GAP = rf"(?:\ {{1,8}}|{QUOTE},\ ?)"
_FLAG = r"""(?<=[\s"'])"""
_WORD = r"[^\s|;&-][^\s|;&]{0,100}+"
_OPTIONS = r"(?:\ -{1,2}[\w-]{1,20}){0,6}"
# Where the text that is piped on starts: after `echo -n `, `printf '%s\\n' `, or at PowerShell's bare string.
_PRINTS = compiled(
    r"""\b(?:echo|printf)\ (?:-[ne]+\ |--\ |\\*["']%s\n?\\*["']\ )? | (?:(?<![^\n])\ *|=\ )(?=\\*["'])"""
)
# From the end of that text to the command that reads it: `' | npx wrangler `.
_PIPE = compiled(r"""\n?\\*["']? [\s\\]* \| (?:[\s\\]*+) [^|;&\n]* \Z""")
_HERE_STRING = compiled(r"[^\n|;&<\xff]{0,200}+ <<<\ ?")
# Commands that store what they read: `wrangler secret put`, `docker secret create`, `vercel env add`.
_STORES = (
    f"{followed('secret␣ secrets␣', 'put set create add versions␣add')} secret:put secret-tool␣store "
    "keystore␣add keyring␣set pass␣insert env␣add kv␣put"
)


def _program(cues: str, argument: str, read: Reader = password_after) -> Rule:
    return rule(cues, rf"(?<![A-Za-z0-9]) [\w.-]{{2,24}}+ {_ARGUMENTS} {_FLAG} (?:{argument})", read)


def _after_user(value: Value, separator: bytes) -> Value | None:
    user, _, password = value.text.partition(separator)
    return Value(value.start + len(user) + 1, password, value.quoted) if password else None


def _user_and_password(match: Match) -> Iterator[Span]:
    data = match.string
    if pair := value_at(data, match.end()):
        password = _after_user(pair, b":") or _after_user(pair, b"%")
        if password and is_literal(password):
            yield password.span(data, password=True)
        elif pair.text.endswith(b":") or data.startswith(b":", pair.end):
            yield from likely_password_after(match)  # A key in the user's place, with no password.


def _standard_input(match: Match) -> Value | None:
    """The text that is piped into the command at the match, or given to it as a here-string."""
    data = match.string
    if here := _HERE_STRING.match(data, match.end()):
        return value_at(data, here.end())
    for printing in _PRINTS.finditer(data, max(0, match.start() - 300), match.start()):
        value = value_at(data, printing.end())
        if value and _PIPE.match(data, value.end, match.start()):
            return value
    return None


def _piped_password(match: Match) -> Iterator[Span]:
    value = _standard_input(match)
    if value and match[0] == b"chpasswd":
        value = _after_user(value, b":")
    if value and is_literal(value):
        yield value.span(match.string, password=True)


def _stored_secret(match: Match) -> Iterator[Span]:
    """Finds what is piped into a store. `env add` and `kv put` also take settings, so their names decide."""
    is_for_secrets = match["store"] not in (b"env", b"kv") or any(map(holds, match["arguments"].split()))
    if is_for_secrets and (value := _standard_input(match)) and is_literal(value):
        yield value.span(match.string, password=False)


def _printed_variable(match: Match) -> Iterator[Span]:
    if holds(match[1]):
        yield from likely_password_after(match)


RULES = [
    # MySQL's form, which its many relatives share.
    rule("␣-p' ␣-w' ␣-p\" ␣-p\\", rf"\ -[pW](?={QUOTE})", likely_password_after),
    # `mysql -uroot -pPASSWORD`
    _program("mysql mariadb mydumper", r"-p(?=[^\s])(?!ort\b|assword\b|rint|rune\b)"),
    _program("7z unrar rar␣", r"-h?p(?=[^\s])"),
    # `sshpass -p PASSWORD`, but not the `-p` of the ssh after it.
    _program("sshpass", rf"(?:(?<=sshpass\ )|(?<=sshpass.,\ .)|(?<=-v\ )) -p {_GAP}?"),
    _program("redis-cli valkey-cli redis-benchmark", rf"-a{_GAP} | (?i:auth)\ (?:default\ )?"),
    _program(
        "mongo␣ mongosh mongodump mongorestore mongoexport mongoimport", rf"-p{_GAP}", likely_password_after
    ),
    _program(
        "login␣ cqlsh cypher-shell beeline mysql␣ useradd usermod twine psexec",
        rf"-p{_GAP}",
        likely_password_after,
    ),
    _program("nuget␣push ossutil", rf"-k{_GAP}", likely_password_after),
    _program("coscmd", rf"-s{_GAP}", likely_password_after),
    _program("sqlcmd osql isql bcp␣ tsql zip␣ unzip mosquitto_ ipmitool", rf"-P{_GAP}?"),
    _program("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd generic-password", rf"-w{_GAP}"),
    _program("plink pscp putty", rf"-pw{_GAP}"),
    _program("openssl", rf"-[kK]{_GAP}"),
    _program("ssh-keygen", rf"-[NP]{_GAP}"),
    _program("snmpwalk snmpget", rf"-[cAX]{_GAP}", likely_password_after),
    _program("xfreerdp cmdkey signtool schtasks", r"/r?p(?:ass)?[:\ ]"),
    _program(
        "secret␣set put-parameter keyvault␣secret",
        rf"(?:-b|--body|--value)(?:=|{_GAP})",
        likely_password_after,
    ),
    _program("create-secret put-secret-value", rf"--secret-string{_GAP}", likely_password_after),
    # `curl -u admin:PASSWORD`, `smbclient -U admin%PASSWORD`
    _program(
        "curl http␣- https␣- smbclient rpcclient etcdctl",
        rf"(?:-[a-zA-Z]{{0,3}}[uU]|--(?:proxy-)?user|--auth|-a)(?:=|{_GAP}|(?=\w+:))",
        _user_and_password,
    ),
    rule("lftp", rf"lftp {_ARGUMENTS} \ -u\ [\w.@-]{{1,60}},", password_after),
    # `openssl pkcs12 -passout pass:PASSWORD`
    rule("pass:", r"""(?:(?<=pass\ )|(?<=in\ )|(?<=out\ )|(?<=word\ )) pass:(?=\S)""", password_after),
    # `htpasswd -bc .htpasswd admin PASSWORD`
    rule(
        "htpasswd",
        rf"htpasswd (?=\ [^\n]{{0,20}}?-[a-zA-Z]*b) {_OPTIONS} (?:\ [0-9]+)? "
        rf"(?:\ {_WORD}){{1,2}} \ (?=[^\s|;&>])",
        password_after,
    ),
    rule("add_user change_password", rf"(?<=ctl\ )\w++\ {_WORD}\ ", password_after),
    rule("mysqladmin", rf"mysqladmin {_ARGUMENTS} \ password\ ", password_after),
    rule("alias␣set", rf"(?<=mc\ )alias\ set(?:\ {_WORD}){{3}}\ ", password_after),
    rule("wpa_passphrase", rf"wpa_passphrase\ {_WORD}\ ", password_after),
    rule(
        "vault␣login cargo␣login wandb␣login ldappasswd␣-s slappasswd␣-s",
        r"\w++\ (?:login|-s)\ ",
        likely_password_after,
    ),
    rule("net␣user", rf"(?i:net\ user)\ {_WORD}\ (?!/)", likely_password_after),
    # `net use Z: \\nas\share /user:me PASSWORD`
    rule(
        "net␣use␣",
        rf"(?i:net\ use\ (?:[a-z*]:?\ )?\n?{_WORD}\ (?:/user:[^\ ]{{1,80}}\ )?)(?!/)",
        likely_password_after,
    ),
    rule("securestring␣", rf"(?<=[tT]o-)\w++{_OPTIONS}\ (?!-)", password_after),
    # `127.0.0.1:6379> AUTH default PASSWORD`
    rule("auth␣", r"(?:(?<![^\n])|(?<=>\ ))AUTH\ (?:[a-z]{1,20}\ )?", likely_password_after),
    # `echo $DB_PASSWORD⏎PASSWORD`
    rule('echo␣$ echo␣"$ printenv␣', r"""\w++\ "?\$?\{?(?:env:)?(\w{1,60}+)\}?"?\r?\n""", _printed_variable),
    rule("setuser", r"(?i:setuser)\ [^\n>]{1,80}\ >", password_after),
    # Cisco's `username admin secret 0 PASSWORD`.
    rule("secret␣ password␣", r"(?:secret|password)\ [05789]\ ", likely_password_after),
    # `echo PASSWORD | docker login --password-stdin`
    rule(
        "sudo␣-s --password-stdin chpasswd passwd␣--stdin --with-token --passphrase-fd "
        "kinit convertto-securestring",
        r"sudo\ -S | chpasswd | (?i:passwd|--[pw]|kinit|convertto)",
        _piped_password,
    ),
    rule(_STORES, r"(?P<store>[a-z-]++) (?=(?P<arguments>[^\n|;&<\xff]{0,200}+))", _stored_secret),
]
