"""Source code that has the shape of several languages."""

import re
from collections.abc import Callable, Iterator
from random import Random
from typing import Literal, NamedTuple

from ddr.content import words

TokenKind = Literal["plain", "keyword", "string", "comment"]


class Language(NamedTuple):
    """Patterns are separated by " ¦ ". In a block, "…" stands for its body and "↵" starts a line.

    `$v` is a variable, `$f` a function, `$T` a type, `$w` a word, `$n` a number and `$s` a few words. `$t` is a word
    that stays the same throughout one pattern.
    """

    weight: int
    keywords: str
    comment: str
    statements: str
    blocks: str = ""
    outermost: str = ""


LANGUAGES = {
    "python": Language(
        5,
        "def class return for in if else while import from with as not None True try except lambda and",
        "# ",
        "$v = $f($v, $v) ¦ $v = $v.$f($w=$n) ¦ $v.append($v[i]) ¦ return $v ¦ $v += $v * $n ¦ self.$w = $v"
        ' ¦ $v = [$f(x) for x in $v] ¦ print("$s", $v) ¦ $v, $v = $T("$w", $w=True, $w=None) ¦ $v = {}',
        "for $w in $v:… ¦ if $v is not None and $v > $n:… ¦ while $v < $n:… ¦ if not $v:…else:… ¦ for i in range($n):…",
        "def $f($v, $v):… ¦ def $f(self, $v, $w=$n):… ¦ from $w import $T↵import $w↵↵with $f($v) as $w:…",
    ),
    "c": Language(
        5,
        "int void float double for if else while return const public static new struct private class break",
        "// ",
        "int $v = $n; ¦ $v = $f($v, $v); ¦ $T $v = new $T($v); ¦ $v[i] += $v[j] * $v; ¦ return $v; ¦ $v->$w = $v;"
        ' ¦ $v.$f("$s"); ¦ const double $v = $f($v) / $n; ¦ $v++; ¦ $f(&$v, $n);',
        "for (int i = 0; i < $v; i++) {…} ¦ if ($v == $n) {…} ¦ while ($v != $v)↵{…} ¦ if (!$f($v)) {…} else {…}",
        "void $f($T *$v, int $v) {…} ¦ public static $T $f($T $v) {…} ¦ int $f(const $T &$v)↵{…}",
    ),
    "json": Language(
        2,
        "true false null",
        "",
        '"$w": "$w", ¦ "$v": $n, ¦ "$w": "$s", ¦ "$w": [$n, $n, $n], ¦ "$v": true, ¦ "$w": {"$w": "$w", "$w": $n},',
        '"$w": {…}, ¦ "$v": [{…}],',
        "{…}",
    ),
    "sql": Language(
        2,
        "SELECT FROM WHERE AND OR JOIN ON GROUP BY ORDER AS COUNT IN LIMIT DESC LIKE DISTINCT",
        "-- ",
        'AND $w.$v = $w.$v ¦ AND $v > $n ¦ OR $v LIKE "$w" ¦ AND $f($v) < $n',
        "AND $v IN (SELECT $v FROM $T WHERE $v = $n…)",
        "SELECT $v, COUNT($v) AS $w↵FROM $T JOIN $T ON $v = $v↵WHERE $v = $n…GROUP BY $v;"
        ' ¦ SELECT DISTINCT $v, $v FROM $T↵WHERE $v = "$w"…ORDER BY $v DESC LIMIT $n;',
    ),
    "xml": Language(
        2,
        "id name type value",
        "",
        '<$t>$s</$t> ¦ <$w name="$v" value="$n"/> ¦ <$t type="$w">$n</$t> ¦ <$t>$T</$t>',
        '<$t>…</$t> ¦ <$t id="$n">…</$t>',
        '<$t name="$T">…</$t>',
    ),
    "logic": Language(
        4,
        "not",
        "% ",
        "$f($w,$w). ¦ $f(X,Y) :- $w(X,Z), $w(Z,Y). ¦ :- $w(E,$w), not $w(E,$n). ¦ $w($v,$n)."
        " ¦ $w(A) :- $f(A,B), B > $n,↵    not $w(B,_). ¦ :- $w(X,$w), $w(X,$w), $w(P). [$n]",
    ),
    "grammar": Language(
        2,
        "",
        "",
        '<$w> ::= <$w> | <$w> "$w" ¦ <$w> ::= "(" <$v> ")"↵    | <$w> <$w>*↵    | $T ¦ $T := $T, [$w], {$T}'
        " ¦ $T -> $T $w | $w",
    ),
    "session": Language(
        3,
        "function library TRUE",
        "# ",
        '$v <- $f($w, ~ $w + $w,↵    c("$w", "$w")) ¦ > $f($v, $w = $n) ¦ $ $w --$w $n --$w $v.txt ¦ library($w)'
        ' ¦ $v = $T().$w("$w")↵  .$f($n)↵  .$w($v) ¦ $w: $s',
    ),
}
_ACTIONS = ("get", "set", "load", "find", "update", "make", "read", "compute", "add", "is", "parse", "run")
_FIELD = re.compile(r"\$[vfTwnst]")
_TOKEN = re.compile(r'"[^"]*"|\w+|\s+|.')


class CodeWriter:
    """Writes in one language, with its own names and indentation."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.language = rng.choices(list(LANGUAGES.values()), [each.weight for each in LANGUAGES.values()])[0]
        self._keywords = frozenset(self.language.keywords.split())
        self._indent = " " * rng.choice((2, 2, 3, 4, 4))
        self._stanza = rng.choice((2, 3, 6, 6))
        self._repetitive = rng.random() < 0.15
        self._camel_case = rng.random() < 0.4
        self._comment_share = rng.choice((0, 0.08, 0.2)) if self.language.comment else 0
        terms = [words.term(rng) for _ in range(12)]
        nouns = [term if len(term) < 8 else term[:4] for term in terms]  # programmers abbreviate
        variables = [*nouns[:4], *"xn", *[self._compound(*rng.sample(nouns, 2)) for _ in range(3)]]
        self._fields: dict[str, Callable[[], str]] = {
            "$v": lambda: words.pick(rng, variables),
            "$w": lambda: words.pick(rng, nouns),
            "$T": lambda: words.pick(rng, nouns).capitalize(),
            "$f": lambda: self._compound(words.pick(rng, _ACTIONS), words.pick(rng, nouns)),
            "$n": lambda: str(int(rng.random() ** 4 * 300)),
            "$s": lambda: words.phrase(rng, rng.randint(2, 5)),
        }

    def lines(self, count: int) -> list[str]:
        """At least `count` lines; the last block may run a little over."""
        lines: list[str] = []
        while (left := count - len(lines)) > 0:
            size = left if left < 2 * self._stanza else self.rng.randint(self._stanza, min(left, 5 * self._stanza))
            if lines and left > 2:
                lines, size = [*lines, ""], size - 1
            whole = self.language.outermost and (size > 2 or self.rng.random() < 0.3)
            lines += self._block(self.language.outermost, size, 0) if whole else self._body(size, 0)
        return lines

    def tokens(self, line: str) -> Iterator[tuple[str, TokenKind]]:
        code, sign, comment = line.partition(self.language.comment) if self.language.comment else (line, "", "")
        for token in _TOKEN.findall(code):
            yield token, "string" if token[0] == '"' else "keyword" if token in self._keywords else "plain"
        if sign:
            yield sign + comment, "comment"

    def _compound(self, first: str, second: str) -> str:
        return first + second.capitalize() if self._camel_case else f"{first}_{second}"

    def _filled(self, patterns: str) -> str:
        pattern = words.pick(self.rng, patterns.split(" ¦ ")).replace("$t", self._fields["$w"]())
        return _FIELD.sub(lambda field: self._fields[field[0]](), pattern)

    def _indented(self, text: str, depth: int) -> list[str]:
        return [self._indent * depth + line for line in text.split("↵")] if text else []

    def _block(self, patterns: str, count: int, depth: int) -> list[str]:
        head, *tails = [self._indented(part, depth) for part in self._filled(patterns).split("…")]
        inside = (count - len(head) - sum(map(len, tails))) // len(tails)
        return head + [line for tail in tails for line in self._body(max(inside, 1), depth + 1) + tail]

    def _body(self, count: int, depth: int) -> list[str]:
        lines: list[str] = []
        while (left := count - len(lines)) > 0:
            roll = self.rng.random()
            if self.language.blocks and left > 2 and depth < 4 and roll > 0.68:
                lines += self._block(self.language.blocks, self.rng.randint(3, min(left, 10)), depth)
            elif roll < self._comment_share and left > 1:
                lines += self._indented(self.language.comment + self._fields["$s"](), depth)
            elif self._repetitive:  # lines of one shape fall into columns, like a table's
                pattern = words.pick(self.rng, self.language.statements.split(" ¦ "))
                for _ in range(self.rng.randint(1, max(left // (pattern.count("↵") + 1), 1))):
                    lines += self._indented(self._filled(pattern), depth)
            else:
                lines += self._indented(self._filled(self.language.statements), depth)
        return lines
