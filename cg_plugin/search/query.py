"""Parse a query, which may be a few typed words, an id, or a pasted stack trace or report.

The browser receives the public patterns with the index, so each must mean the same in JavaScript.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from cg_plugin.search import analysis, boilerplate
from cg_plugin.search.failing_tests import FailingTest, find_failing_tests
from cg_plugin.search.symbols import query_symbols
from cg_plugin.text import nfc

# Terminal escape sequences, byte order marks and the timestamps of a CI log are removed from pasted text.
INVISIBLE = "\x1b\\[[0-9;?]*[A-Za-z]|\ufeff|(?<![^\n])[0-9-]{10}T[0-9:]{8}[.][0-9]{7}Z "
# This matches a query that is quoted as a whole. It does not match `"a" or "b"`.
QUOTED = '^(?:["＂](?:[^"＂]|(?<=[ (=:])"[^"]*")+["＂]|[“”「『][^“”「」『』]+[“”」』])$'
FILE_EXTENSION = "[.][A-Za-z][A-Za-z0-9]*$"
# This matches the line number after a file's name: `:73`, `#L73`, `(73,5)` or `", line 73`.
LINE_NUMBER = r'(?<=[A-Za-z0-9])(?::[0-9]+|#L[0-9]+|\([0-9,]+\)|"?,? line [0-9]+)'
# These folded words may surround a file's name without adding to it: a line number (group 1), a drive and so on.
LOCATION_WORD = "^(?:l?([0-9]+)|[a-z]|at|in|file|line|第|行)$"
# This applies after line breaks have been replaced by spaces. Its three lines match the frames of Java,
# .NET and JavaScript; of Python; and of Go and Ruby.
STACK_FRAME = (
    r"(?<![^ ])(?:at (?:async |new )?[^ (]{1,300}(?: ?\([^()]{0,300}\)|:[0-9]+)"
    r'|File "[^"]{1,300}", line [0-9]+(?:, in [^ ]+)?|Traceback \(most recent call last\):'
    r"|[^ ]{1,300}:[0-9]+(?: \+0x[0-9a-f]+|: ?in [^ ]+))"
)
# This matches the text before an error message, such as the end of `ValueError: `.
ERROR_PREFIX = (
    r"(?:[Ee]rror|ERROR|Exception|Failure|[Ff]atal|FATAL|panic|错误|异常|报错)(?:\[[^ ]{1,20}\])?(?:: |：)"
)
# The next four patterns apply to folded text. They reduce `attempt 3 of bug 014` to the id `b14` and attempt A3.
ATTEMPT = r"(?:(?<![a-z])(?:attempt ?#?a?|a)|尝试 ?a?)0*([0-9]+)(?![0-9a-z次])|第 ?([0-9]+) ?[次轮]?尝试"
ID_FILLER = r"['’]s | (?:of|in|from|on|under) (?:bug |todo )?|[中里]?的|\.md$|^(?:bug|todo|idea) (?=[a-z])"
ID_KIND = "^(?:(b)ug|(t)odo|(i)dea)(?=[0-9])"
ID_PADDING = "(?<![0-9]) | (?![0-9])|(?<![0-9])0+(?=[0-9])"
# In test output, this matches a line number, a count, a duration or an address.
INCIDENTAL_NUMBER = "^(?:[0-9]{1,3}(?:m?s)?|0x[0-9a-f]+)$"
# Stop words count only as part of a phrase, or if the query has no other words.
STOP_WORDS = (
    "a an and are as at be been but by can could do does for from had has have i if in into is it its no not of on "
    "or over s should so t that the their then there these this to was we were when which while will with would you"
)
# A query of up to this many words is assumed to be typed and not pasted.
SHORT_QUERY_WORDS = 24
# Words in stack frames get less weight, because most frames come from libraries and appear in many traces.
STACK_FRAME_WEIGHT = 0.25
# An error message matches only if enough of its words are found in sequence. Only its start is searched for.
MIN_MESSAGE_WORDS = 4
MAX_MESSAGE_WORDS = 12

_STOP_WORDS = frozenset(STOP_WORDS.split())
_RUNNER_STEMS = frozenset(map(analysis.stem, boilerplate.RUNNER_WORDS.split()))


class CodeLocation(NamedTuple):
    """The one file that a query asks about."""

    # The `path_suffixes` of its path.
    suffixes: list[str]
    line: int | None
    # This is false if the query is quoted, or is a stack frame that also names a function.
    is_whole_query: bool


@dataclass(frozen=True)
class Query:
    # All the words, folded and in order, for matching the query as a phrase.
    words: list[str]
    term_counts: Counter[str]
    # The terms that get full weight: those outside stack frames, and the longest suffix of each path.
    primary_terms: set[str]
    # The words and symbols that a complete match must contain in some form, keyed by their term.
    required: dict[str, str]
    # The `path_suffixes` of each path. This is empty unless the query consists mostly of paths.
    paths: list[list[str]]
    location: CodeLocation | None
    # The words of the first and the last error message.
    messages: list[list[str]]
    # The ways to read the query as ids, the most likely first. Each is a list of (id term, attempt id or "").
    id_readings: list[list[tuple[str, str]]]
    quoted: bool
    is_test_output: bool
    failing_tests: list[FailingTest]

    @property
    def is_short(self) -> bool:
        return len(self.words) <= SHORT_QUERY_WORDS


def parse_query(text: str) -> Query:
    text = nfc(re.sub(INVISIBLE, "", text))
    failing_tests = find_failing_tests(text)
    is_test_output = bool(failing_tests) or boilerplate.has_runner_line(text)
    text = boilerplate.without_boilerplate(text)
    if is_test_output:
        text = boilerplate.without_ambiguous_lines(text)
    lines = [" ".join(line.split()) for line in text.split("\n")]
    text = " ".join(text.split())
    # The prose is the text between stack frames.
    prose = re.split(STACK_FRAME, text)
    tokens = analysis.tokenize(text, edges=False)
    prose_tokens = analysis.tokenize(" ".join(prose), edges=False)

    # A path is a token that contains a slash or is followed by a line number.
    paths = [token for token in tokens if "/" in token or "\\" in token]
    for match in re.finditer(LINE_NUMBER, text):
        paths.append(analysis.tokenize(text[max(match.start() - 200, 0) : match.start()])[-1])
    suffixes = [path_suffixes(path) for path in paths]
    keywords = [analysis.KEYWORD_PREFIX + suffix for each in suffixes for suffix in each]
    longest_keywords = [analysis.KEYWORD_PREFIX + each[0] for each in suffixes if each]
    is_mostly_paths = len(_content_words(set(prose_tokens).difference(paths))) <= 2

    required = {analysis.stem(word): word for word in _content_words(tokens)}
    for token in tokens:
        required |= {analysis.COMPOUND_PREFIX + each: each for each in analysis.version_numbers(token)}
    words = _phrase_words(text)
    # The symbols in pasted text are incidental, and a record that quotes a part of the text may have none of them.
    is_typed = len(words) <= SHORT_QUERY_WORDS and not is_test_output
    symbols = query_symbols(text, bool(words)) if is_typed else {}
    required |= {term: term for term, is_required in symbols.items() if is_required}
    terms = [*_query_terms(tokens), *keywords, *symbols]
    if is_test_output:
        terms = [term for term in terms if not _is_runner_term(term)]
        required = {term: word for term, word in required.items() if not _is_runner_term(term)}
        # A message ends with its line, because the next line may name another test.
        messages = [each for each in _error_messages(lines) if not _is_generic_message(each)]
    else:
        messages = _error_messages(prose)
    quoted = re.search(QUOTED, text) is not None
    return Query(
        words=words,
        term_counts=Counter(terms),
        primary_terms={*_query_terms(prose_tokens or tokens), *longest_keywords, *symbols},
        required=required,
        paths=suffixes if is_mostly_paths and not failing_tests else [],
        location=None if failing_tests else _code_location(tokens, prose_tokens, paths, quoted),
        messages=messages,
        id_readings=_id_readings(text),
        quoted=quoted,
        is_test_output=is_test_output,
        failing_tests=failing_tests,
    )


def path_suffixes(token: str) -> list[str]:
    """Return the terms for a file's name, first with its folder and then without."""
    return [term for term in reversed(analysis.compound_terms(token)) if re.search(FILE_EXTENSION, term)]


def id_terms(item_id: str) -> list[str]:
    """Return the terms under which an id is indexed. `B014` is found as `b14` and as `14`."""
    key = _normalize_id(analysis.fold(item_id))
    terms = [analysis.ID_PREFIX + key]
    if re.fullmatch("[a-z][0-9]+", key):
        terms.append(analysis.ID_PREFIX + key[1:])
    return terms


def _code_location(
    tokens: list[str], prose_tokens: list[str], paths: list[str], quoted: bool
) -> CodeLocation | None:
    """Return the file and the line of a query that consists of one file's name or of one stack frame."""
    files = {token for token in paths or tokens if path_suffixes(token)}
    if len(files) != 1 or not files.issubset(tokens):
        return None
    [file] = files

    def has_other_words(among: list[str]) -> bool:
        words = analysis.folded_words(token for token in among if token != file and token not in paths)
        return not all(re.search(LOCATION_WORD, word) for word in words)

    if has_other_words(prose_tokens):
        return None
    following = analysis.folded_words(tokens[tokens.index(file) + 1 :])
    lines = (int(match[1]) for word in following if (match := re.search(LOCATION_WORD, word)) and match[1])
    return CodeLocation(path_suffixes(file), next(lines, None), not quoted and not has_other_words(tokens))


def _is_runner_term(term: str) -> bool:
    """Return whether a term consists only of the words of test runners, stop words and incidental numbers."""
    words = analysis.folded_words(analysis.tokenize(term))
    return term in _RUNNER_STEMS or all(
        analysis.stem(word) in _RUNNER_STEMS or word in _STOP_WORDS or re.search(INCIDENTAL_NUMBER, word)
        for word in words
    )


def _is_generic_message(words: list[str]) -> bool:
    """Return whether an error message begins like that of any assertion, as in `expected 5 to be 6`.

    What follows unittest's `ERROR:` is the name of a test, and is not a message either.
    """
    return all(map(_is_runner_term, words[:MIN_MESSAGE_WORDS])) or words[0].startswith("test")


def _phrase_words(text: str) -> list[str]:
    """Return the words that a document must contain, in order, to match the text as a phrase.

    The single character at the edge of an unspaced run is dropped from either end of the phrase, because the run may
    be longer in the document.
    """
    words = analysis.folded_words(analysis.tokenize(text))

    def is_edge(character: str, bigram: str) -> bool:
        return len(bigram) == 2 and character in bigram and analysis.is_unspaced(character) is not None

    if len(words) < 3:
        return words
    start = 1 if is_edge(words[0], words[1]) else 0
    end = -1 if is_edge(words[-1], words[-2]) else None
    return words[start:end]


def _content_words(tokens: Iterable[str]) -> list[str]:
    """Return the folded words without the stop words, unless there are only stop words."""
    words = analysis.folded_words(tokens)
    return [word for word in words if word not in _STOP_WORDS] or words


def _query_terms(tokens: list[str]) -> list[str]:
    words = [word for token in tokens for word in analysis.split_words(token)]
    parts = [part for word in words for part in analysis.camel_case_parts(word) if part not in _STOP_WORDS]
    stems = map(analysis.stem, (*_content_words(tokens), *parts))
    return [*stems, *(term for token in tokens for term in analysis.compound_terms(token))]


def _error_messages(texts: list[str]) -> list[list[str]]:
    """Return the opening words of the first and the last error message.

    A Java trace begins with the outermost error and a Python trace with the innermost. A record may quote either.
    """
    messages = [
        text[match.end() : match.end() + 300] for text in texts for match in re.finditer(ERROR_PREFIX, text)
    ]
    if len(messages) > 2:
        messages = [messages[0], messages[-1]]
    return [_phrase_words(message)[:MAX_MESSAGE_WORDS] for message in messages]


def _id_readings(text: str) -> list[list[tuple[str, str]]]:
    """Read the text as one id, then as one id and an attempt, and then as a list of ids."""
    text = analysis.fold(text) if len(text) < 200 else ""
    candidates = [(text, "")]
    for match in re.finditer(ATTEMPT, text):
        candidates.append((f"{text[: match.start()]} {text[match.end() :]}", f"A{match[1] or match[2]}"))
    readings = []
    for name, attempt in candidates:
        key = re.sub(ID_KIND, r"\1\2\3", _normalize_id(re.sub(ID_FILLER, " ", name)))
        readings.append([(analysis.ID_PREFIX + key, attempt)])
    keys = [_normalize_id(token) for token in analysis.tokenize(text)]
    if all(re.fullmatch("[a-z][0-9]+", key) for key in keys):
        readings.append([(analysis.ID_PREFIX + key, "") for key in keys])
    return readings


def _normalize_id(text: str) -> str:
    """Remove an id's punctuation and leading zeros, and any space that is not between two digits."""
    return re.sub(ID_PADDING, "", " ".join(_phrase_words(text)))
