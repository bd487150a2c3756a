"""Passwords that source code and SQL pass by position, with no name beside them."""

from collections.abc import Iterator

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.rules.literals import (
    Value,
    is_passphrase,
    likely_password_after,
    password_after,
    stands_out,
)
from dsh_handoff.redaction.rules.rule import QUOTE, WORD_START, Match, compiled, group, line_before, rule
from dsh_handoff.redaction.spans import Span
from dsh_handoff.redaction.values import is_digest, is_random, is_wordy

_STRING = compiled(rf"({QUOTE})([^\n]*?)\1")
# A call's arguments, up to the next bracket outside a string: `"ci", "a(b", 25`.
_ARGUMENTS = rf"""(?>(?:(?P<quote>{QUOTE})[^\n]{{0,200}}?(?P=quote)|[^()"'`\xff]){{1,200}})"""
_SQL_STATEMENT = lazy_pattern(rb"(?i)\b(?:(?:create|alter) (?:user|role)|grant .* to) ")
# `me@example.org`, `jdbc:mysql://db`, `cn=admin,dc=org` or `db:5432`
_ADDRESS = lazy_pattern(rb"[\w.+-]+@[\w-]+\.[a-z.]+|jdbc:.*|.*=.*[,;].*=.*|[\w.-]+:[0-9]+")


def _secret_arguments(match: Match) -> Iterator[Span]:
    """Finds the secret in `login(user, password)` and its kin, which is the last string."""
    strings = list(_STRING.finditer(match.string, *match.span("arguments")))
    for string in reversed(strings[-2:]):
        text = string[2]
        is_first = string.start() == match.start("arguments")
        is_alone = match[0].lower().startswith(b"auth(") and string.span() == match.span("arguments")
        is_account = is_first and not is_alone and is_wordy(text, numbers=True)
        if _ADDRESS.fullmatch(text) or is_account or (is_digest(text) and len(text) == 36):
            continue
        if stands_out(Value(0, text, True)) or is_passphrase(text):
            yield Span(*string.span(2), "password")
            return


def _hex_arguments(match: Match) -> Iterator[Span]:
    """Finds the hex secret that an SDK's client takes after an id. Alone, hex is as likely an id."""
    for place, string in enumerate(_STRING.finditer(match.string, *match.span("arguments"))):
        text = string[2]
        if place > 0 and len(text) in (32, 64) and text.isalnum() and is_digest(text) and is_random(text, 32):
            yield Span(*string.span(2), "secret")


def _sql_password(match: Match) -> Iterator[Span]:
    """Finds the password after `identified by`, where that is SQL and not plain English."""
    if match[0].isupper() or _SQL_STATEMENT.search(line_before(match.string, match.start(), 100)):
        return password_after(match)
    return (
        likely_password_after(match)
        if match.string.startswith((b"'", b'"', b"\\"), match.end())
        else iter(())
    )


RULES = [
    # `smtp.login("me", "PASSWORD")`, `auth=("me", "PASSWORD")`
    rule(
        "login( signin( authenticate( auth( auth= auth␣= credential( credentials( getconnection( connect( "
        "authentication( authenticationtoken( simple_bind( bind_s( plainauth( hashpw( password_hash( "
        "secretkeyspec( jwt.sign( jwt.encode( jwt.decode( jwt.verify( createhmac( hmac.new( fernet( mysqli( "
        "pdo( userpassword(",
        rf"[\w.]{{1,24}}+ (?:\ ?=\ ?)? \( (?P<arguments>{_ARGUMENTS})",
        _secret_arguments,
    ),
    # `SmsClient("app-17", "HEX")`
    rule(
        "client( config( configuration( settings( signer( sdk( api( bot( provider( sender( initialize( init( "
        "handler( verifier( cipher( crypt( crypto( decryptor( service( manager( helper( util( utils(",
        rf"\w{{3,13}}+ \( (?=\s{{0,40}}+{QUOTE}) (?P<arguments>{_ARGUMENTS})",
        _hex_arguments,
    ),
    # `build(appId, "HEX")`
    rule(
        "id,␣\" id,␣' id,␣\\",
        rf"(?<=[a-z_][pPsSyYtT_]) \w\w,\ {QUOTE} ([0-9a-f]{{32}}) {QUOTE}\)",
        group("secret", lambda text: is_random(text, 32)),
    ),
    # `IDENTIFIED WITH caching_sha2_password BY 'PASSWORD'`
    rule("identified␣", r"(?i:identified\ (?:with\ \w{1,40}\ )?(?:by|as)\ (?:password\ )?)", _sql_password),
    # A browser test that types into a password field.
    # `getByLabel('Password').fill('PASSWORD')`
    rule(
        "password",
        rf"""\w{{8}} [^\n()]{{0,30}}?
        (?: \)\.(?:fill|type|send_?[kK]eys|setValue)\( | \]{QUOTE},\ ) (?={QUOTE})""",
        likely_password_after,
    ),
    rule("password␣'", rf"{WORD_START} PASSWORD\ (?=')", password_after),
    # `SET PASSWORD FOR 'app'@'%' = 'PASSWORD'`
    rule(
        "set␣password␣for", r"(?i:set\ password\ for)\ [^=\n]{1,100}=\ ?(?:(?i:password)\()?", password_after
    ),
]
