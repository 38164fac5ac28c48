"""Find the symbols in a text: operators such as `??`, and names that begin with a dot, such as `.NET`.

A symbol is indexed in addition to the words around it. It has no position and does not count towards the length of a
document, so the symbols in a log change neither the phrases in it nor the weights of its words.

The browser receives the public patterns with the index, so each must mean the same in JavaScript.
"""

from __future__ import annotations

import re

from cg_plugin.search import analysis

# Any run of two or three of these characters is a symbol. Brackets surround most code, so only the few pairs that
# have a meaning of their own are symbols.
PUNCTUATION = r"(?:[-!#%&*+./:<=>?@^|~]|\$(?![({_])){2,}|\[[\[\]]|\{\{|\$[({_]"
MAX_SYMBOL_LENGTH = 3
# These are also found next to other punctuation, as in `x=$?` and `a&&!b`. None of them is usual in prose or paths.
OPERATOR = (
    r"<=>|==>|-->|[=!]==?|(?:<<<?|>>>?|\?\?|&&|\|\|)=?|[-+*/%&|^:<>]=|[-=|]>|<-|<>|[=!]~"
    r"|\?[.:]|\$[?@#*!$]|\+\+|!!"
)
# A run that contains this is a line or an underline.
RULER = r"(.)\1{3}"
DOT_NAME = r"(?<![A-Za-z0-9_.)\]])\.[A-Za-z][A-Za-z0-9]{0,30}|(?:\.NET|(?<=[Aa]sp)\.[Nn]et)(?![A-Za-z0-9])"
# The signs in `C++` and the question marks in `Why??` are not operators.
NOT_A_SYMBOL = rf"(?<![A-Za-z0-9])(?:{analysis.LANGUAGE_NAME})|(?<=[A-Za-z]{{2}})\?+(?![!-~])"
# In a query, this matches the marks that end a sentence in any script.
SENTENCE_END = r"(?<=[^ -/:-@\[-`{-~])[?!]+(?![^ ])"
# A symbol between these characters stands alone.
SYMBOL_BOUNDARY = "[ \"'`“”「」『』]"
# Other names with a dot are not required, because `.java` should also match `Cart.java`.
REQUIRED_SYMBOL = rf"^(?:{OPERATOR}|\.net)$"

_PUNCTUATION = re.compile(PUNCTUATION)
_OPERATOR = re.compile(OPERATOR)
_RULER = re.compile(RULER)
_DOT_NAME = re.compile(DOT_NAME)
_NOT_A_SYMBOL = re.compile(NOT_A_SYMBOL)


def symbol_terms(text: str) -> list[str]:
    """Return the terms under which the symbols of a text are indexed."""
    return [] if text.isalnum() else [analysis.SYMBOL_PREFIX + each for each in _find_symbols(text)]


def query_symbols(text: str, has_words: bool) -> dict[str, bool]:
    """Return the terms of the symbols that a typed query asks for, and whether a complete match must contain each.

    Next to a word, most punctuation belongs to a path, an option or a sentence, as in `../a`, `--force` and `wait...`.
    """
    text = re.sub(SENTENCE_END, "", analysis.normalize(text))
    alone = set(re.split(SYMBOL_BOUNDARY, text))
    terms = {}
    for symbol in _find_symbols(text):
        is_name = symbol[-1].isalnum()
        is_required = bool(re.search(REQUIRED_SYMBOL, symbol)) or (
            not is_name and (symbol in alone or not has_words)
        )
        if is_required or is_name:
            terms[analysis.SYMBOL_PREFIX + symbol] = is_required
    return terms


def _find_symbols(text: str) -> list[str]:
    text = _NOT_A_SYMBOL.sub(" ", analysis.normalize(text))
    symbols = [name.lower() for name in _DOT_NAME.findall(text)]
    for run in _PUNCTUATION.findall(text):
        if not _RULER.search(run):
            operators = _OPERATOR.findall(run)
            symbols += operators
            if len(run) <= MAX_SYMBOL_LENGTH and run not in operators:
                symbols.append(run)
    return symbols
