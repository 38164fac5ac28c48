// Runs a query, and turns each hit into a title and an excerpt with highlighted matches.
// It chooses a hit's passage in the same way as cg_plugin/search/passages.py.
(window.contextTreeSearchParts ??= {}).createEngine = async (base, loadScript) => {
  // These are values of `Level` in cg_plugin/search/documents.py.
  const [TITLE, EVIDENCE] = [0, 3];
  // A passage that contains the whole phrase scores higher than any that does not.
  const PHRASE_BONUS = 2 ** 40;
  const parts = window.contextTreeSearchParts;
  const index = await parts.openIndex(base, loadScript);
  const analyzer = parts.createAnalyzer(index.constants);
  const { tokensWithOffsets, symbolsWithOffsets, isUnspaced } = analyzer;

  function memoize(compute) {
    const cache = new Map();
    return (key) => {
      if (!cache.has(key)) cache.set(key, compute(key));
      return cache.get(key);
    };
  }
  // Long reports repeat the same words many times.
  const [splitWords, indexTerms, fold, normalize] = [analyzer.splitWords, analyzer.indexTerms, analyzer.fold, analyzer.normalize].map(memoize);

  // Returns the first element that has the highest score, or undefined for an empty list.
  const maxBy = (list, score) => list.map((element) => [score(element), element]).reduce((a, b) => (b[0] > a[0] ? b : a), [-1])[1];
  // A link's target is kept, because it may be what the user searched for.
  const stripMarkdown = (text) =>
    text
      .replace(/!?\[([^[\]\n]{0,200})\]\(([^()\n]{0,300})\)/g, "$1 ($2)")
      .replace(/(?<![A-Za-z0-9*/])\*\*(?=[^\s*])([^*\n]{0,300}[^\s*(])\*\*(?![A-Za-z0-9])/g, "$1")
      .replace(/^ *(?:```+\w*|~~~+|#+ |[-*>] )|`/gm, "")
      .replace(/\s+/g, " ")
      .trim();

  // Returns the normalised text, and a function that converts a range in it to a range in the original. That range
  // never separates a letter from its marks.
  function normalizeWithRanges(original) {
    if (/^[\0-\x7f]*$/.test(original)) return [original, (from, to) => ({ from, to })];
    const [starts, ends] = [[], []];
    const text = original.replace(/.[\p{M}\u0e33\u0eb3\u1160-\u11ff\u200b-\u200d\uff9e\uff9f]*/gsu, (letter, start) => {
      const normalized = normalize(letter);
      for (let count = normalized.length; count > 0; count--) {
        starts.push(start);
        ends.push(start + letter.length);
      }
      return normalized;
    });
    return [text, (from, to) => ({ from: starts[from], to: ends[to - 1] })];
  }

  // Returns a text's score, the range of the query as a phrase if the text has it, and the ranges to highlight.
  function findMatches(original, query, queryTerms, title = "") {
    const [text, originalRange] = normalizeWithRanges(original);
    const matchedTerms = new Set();
    const words = [];
    const highlights = [];
    // If the text or its title has a whole unspaced run of the query, the same bigrams in other words are not highlighted.
    const wholeRuns = query.unspacedRuns.filter((run) => text.includes(run) || normalize(title).includes(run));
    const isStray = (bigram, at) => {
      const runs = wholeRuns.filter((run) => run.includes(bigram));
      return runs.length > 0 && !runs.some((run) => text.slice(Math.max(at + bigram.length - run.length, 0), at + run.length).includes(run));
    };
    const termsMatching = memoize((token) => queryTerms.filter(({ variants }) => indexTerms(token).some((term) => variants.has(term) || variants.has(`:${term}`))));
    for (const [token, tokenStart] of tokensWithOffsets(text)) {
      const matching = termsMatching(token);
      for (const term of matching) matchedTerms.add(term);
      let offset = 0;
      for (const word of splitWords(token)) {
        offset = token.indexOf(word, offset);
        const from = tokenStart + offset;
        const to = from + word.length;
        offset += word.length;
        words.push({ word: fold(word), ...originalRange(from, to) });
        for (const term of matching.filter(({ variants }) => indexTerms(word).some((each) => variants.has(each)))) {
          // A single character highlights only its half of a bigram.
          const inside = isUnspaced(term.text) ? word.indexOf(term.text) : -1;
          if (inside >= 0 && isStray(term.text, from + inside)) continue;
          const range = inside < 0 ? originalRange(from, to) : originalRange(from + inside, from + inside + term.text.length);
          highlights.push({ ...range, weight: term.weight });
        }
      }
    }
    for (const [symbol, from] of symbolsWithOffsets(text)) {
      const term = queryTerms.find(({ variants }) => variants.has(`=${symbol}`));
      if (!term) continue;
      matchedTerms.add(term);
      highlights.push({ ...originalRange(from, from + symbol.length), weight: term.weight });
    }
    const score = [...matchedTerms].reduce((sum, term) => sum + term.weight ** 2, 0);
    const start = words.findIndex((_, first) => query.words.every((word, step) => words[first + step]?.word === word));
    if (start < 0 || !query.words.length) return { score, phrase: null, highlights };
    const phrase = { from: words[start].from, to: words[start + query.words.length - 1].to };
    return { score: score + PHRASE_BONUS, phrase, highlights: [phrase, ...highlights] };
  }

  // Returns the text as [plain, highlighted, plain, highlighted, …, plain]. Adjacent highlights are merged.
  function splitAtHighlights(text, highlights, start = 0, end = text.length) {
    const pieces = [];
    let position = start;
    for (const highlight of [...highlights].sort((a, b) => a.from - b.from)) {
      const [from, to] = [Math.max(highlight.from, position), Math.min(highlight.to, end)];
      if (from >= to) continue;
      if (from === position && pieces.length) pieces[pieces.length - 1] += text.slice(from, to);
      else pieces.push(text.slice(position, from), text.slice(from, to));
      position = to;
    }
    return [...pieces, text.slice(position, end)];
  }

  // Cuts an excerpt around the phrase, or else around the match that has the most term weight near it.
  function makeExcerpt(text, { phrase, highlights }) {
    const weightsNear = ({ from }) => new Set(highlights.filter((other) => Math.abs(other.from - from - 40) < 60).map((other) => other.weight));
    const centre = phrase ?? maxBy(highlights.slice(0, 400), (each) => [...weightsNear(each)].reduce((sum, weight) => sum + weight ** 2, each.weight));
    const at = centre?.from ?? 0;
    // CJK characters are about twice as wide as Latin ones.
    const width = /[^\0-\u2fff]/.test(text.slice(at, at + 20)) ? 80 : 170;
    // Do not start inside a word, and do not split a surrogate pair or a letter and its marks at either end.
    let start = Math.max(at - Math.round(width / 3), 0);
    if (start) start += text.slice(start, at).match(/^(?:[A-Za-z]{1,15} |[\udc00-\udfff]|[\p{M}\uff9e\uff9f]+)?/u)[0].length;
    let end = start + width;
    while (/[\udc00-\udfff\p{M}\uff9e\uff9f]/u.test(text[end] ?? "")) end++;
    const pieces = splitAtHighlights(text, highlights, start, end);
    if (start) pieces[0] = `…${pieces[0]}`;
    if (end < text.length) pieces[pieces.length - 1] += "…";
    return { pieces, matchedText: centre ? text.slice(centre.from, centre.to) : "" };
  }

  async function describeHit(hit, query, terms) {
    const segment = hit.segment ?? maxBy([...hit.segmentScores.keys()].sort((a, b) => a - b), (each) => hit.segmentScores.get(each));
    const { metadata, passages } = await index.segment(segment);
    let passage = maxBy(passages, (each) => (hit.isIdOrTestMatch || hit.attempt ? Number(each.attempt === hit.attempt) : findMatches(each.text, query, terms).score));
    if (passage?.level === TITLE) passage = passages[1]?.attempt ? undefined : passages[1];
    const title = [metadata.id, metadata.title].filter(Boolean).join(" ");
    const text = stripMarkdown(passage?.text ?? "");
    const { pieces, matchedText } = makeExcerpt(text, findMatches(text, query, terms, title));
    return {
      metadata,
      attempt: metadata.attempts?.includes(hit.attempt) ? hit.attempt : passage?.attempt,
      similar: hit.similar,
      isReason: passage?.isReason,
      excerpt: pieces,
      title: splitAtHighlights(title, findMatches(title, query, terms).highlights),
      conclusion: stripMarkdown(metadata.conclusion ?? ""),
      // If the match is in evidence, which its page shows collapsed, this is the text to reveal there.
      evidenceMatch: passage?.level === EVIDENCE && !hit.isIdOrTestMatch && !hit.attempt ? matchedText : null,
    };
  }

  // Describing a hit downloads its segment, so the caller asks for a few hits at a time with `slice`.
  return async (text, filters, currentTree) => {
    const query = analyzer.parseQuery(text);
    const { hits, terms } = await parts.rank(index, analyzer, query, filters, currentTree);
    return { total: hits.length, slice: (from, to) => Promise.all(hits.slice(from, to).map((hit) => describeHit(hit, query, terms))) };
  };
};
