"""Full-text search over trees, for the command line and for the site's search box.

Each item, node, Markdown document and page of the host site becomes one *search document* (`documents`). A
document consists of *passages*, which are grouped into *segments* of about 7 KB, so that the browser downloads
only one segment to show a hit. `analysis` splits text into *tokens*, and a token into *words* and *terms*.
`symbols` finds the operators between the words, which are terms too. The inverted index (`index`) has a list of
*postings* for each term: one for each document that contains the term.

`query` parses a query. If the query is the output of a test runner, `failing_tests` finds the tests that failed, and
`boilerplate` removes what every run prints. If the query names a file, the keywords from `changed_files` lead to the
attempts that changed it.

`rank` describes and implements the ranking, and `passages` chooses the text to show for a hit.
`files` describes and writes the static files from which the browser reads the index.

The browser runs a JavaScript port of part of this package, in `site/assets`. Change both together:

    analysis.py, query.py    search-query.js
    symbols.py               search-query.js
    boilerplate.py           search-query.js
    failing_tests.py         search-tests.js
    index.py, files.py       search-index.js
    rank.py                  search-rank.js
    passages.py              search-engine.js
"""
