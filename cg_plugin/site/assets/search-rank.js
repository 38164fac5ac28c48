// A port of cg_plugin/search/rank.py, which explains the ranking and each function. A test checks that both give the same order.
// Only the browser has `filters`, such as { kind: "bug" }. A document must have a keyword for each filter that is set.
// `currentTree` is the number of the tree whose page is open, if the site has several.
(window.contextTreeSearchParts ??= {}).rank = async (index, { stem, isUnspaced, isUnspacedAlphabet, isLanguageName, length }, query, filters, currentTree) => {
  const { constants, documentOfSegment, segmentStride } = index;
  const [ID, TEST, CHANGED_FILE, PHRASE, MESSAGE, PATH, ALL_WORDS, SOME_WORDS] = [0, 1, 2, 3, 4, 5, 6, 7];
  const [LINE, FILE, NOTHING] = [0, 1, 2];
  const hits = new Map();

  // A lookup may download a file, so independent lookups run concurrently.
  const mapAsync = (list, task) => Promise.all([...list].map(task));
  const range = (count) => Array.from({ length: count }, (_, at) => at);
  const totalFrequency = (variants) => [...variants.values()].reduce((sum, info) => sum + info.documentFrequency, 0);
  const coverageUnits = (terms) => new Set(terms.filter((term) => query.required.has(term)).flatMap((term) => (isUnspaced(term) && !isUnspacedAlphabet(term) ? [...term] : [term])));

  // Returns the first elements of a list, up to and including the one that uses up the budget.
  function takeWithinBudget(budget, list, cost) {
    const taken = [];
    for (const element of list) {
      if (budget <= 0) break;
      budget -= cost(element);
      taken.push(element);
    }
    return taken;
  }

  function queryWeight(documentFrequency, count = 1, boost = 1) {
    const idf = Math.log((index.documentCount + 1) / (Math.min(documentFrequency, index.documentCount) + 0.5));
    return 1 + Math.floor(16 * boost * (1 + Math.log(count)) * idf);
  }

  function getOrAddHit(document) {
    if (!hits.has(document)) {
      hits.set(document, {
        document, match: SOME_WORDS, change: NOTHING, similar: true, segment: null, attempt: "", isIdOrTestMatch: false,
        dotProduct: 0, matchedWeight: 0, matchedRarity: 0, matchedUnits: new Set(), segmentScores: new Map(),
      });
    }
    return hits.get(document);
  }

  async function segmentsWith(term) {
    const info = await index.lookup(term);
    return info ? (await index.postings(info)).map((posting) => Math.floor(posting / constants.WEIGHT_STEPS)) : [];
  }

  async function completions(word) {
    if (isUnspaced(word) || /^[0-9]{1,3}$/.test(word)) return [];
    const candidates = (await index.termsWithPrefix(word, constants.COMPLETION_CANDIDATES)).filter(([term]) => stem(term) !== stem(word) && !isLanguageName(term));
    candidates.sort((a, b) => b[1].documentFrequency - a[1].documentFrequency);
    return takeWithinBudget(constants.MAX_COMPLETION_POSTINGS, candidates.slice(0, constants.MAX_COMPLETIONS), ([, info]) => info.documentFrequency);
  }

  async function expandTerm([text, count]) {
    const info = await index.lookup(text);
    const variants = new Map(info ? [[text, info]] : []);
    const word = query.required.get(text);
    if (word && !query.quoted && word[0] !== "=") {
      const isLast = word === query.words.at(-1);
      if (query.isShort && (isLast || !info)) {
        for (const [term, found] of await completions(word)) variants.set(term, found);
      }
      if (isLast && !variants.size && length(word) > 4) {
        const stems = constants.SUFFIX_COMPLETIONS.map((suffix) => stem(word + suffix));
        for (const [at, found] of (await mapAsync(stems, index.lookup)).entries()) if (found) variants.set(stems[at], found);
      }
    }
    const boost = query.primaryTerms.has(text) ? 1 : constants.STACK_FRAME_WEIGHT;
    const frequency = totalFrequency(variants);
    return { text, variants, weight: queryWeight(frequency, count, boost), rarity: queryWeight(frequency, 1, boost) };
  }

  function hasEnoughKnownWords(terms) {
    const known = terms.filter(({ text, variants }) => variants.has(text)).map(({ text }) => text);
    if (known.some((term) => "/:".includes(term[0]))) return true;
    const wordCount = [...query.required.keys()].filter((term) => query.primaryTerms.has(term)).length;
    const minLength = wordCount > 3 ? 4 : 3;
    const words = known.filter((term) => query.primaryTerms.has(term)).map((term) => query.required.get(term) ?? term);
    const significant = words.filter((word) => length(word) >= (isUnspaced(word) ? 2 : minLength) || isLanguageName(word) || word[0] === "=");
    if (significant.some((word) => length(word) > 7)) return true;
    return significant.reduce((sum, word) => sum + (word[0] === "*" ? 0.5 : 1), 0) >= Math.min(wordCount / 4, 4);
  }

  function topTerms(terms) {
    const sorted = [...terms].sort((a, b) => b.weight - a.weight).slice(0, constants.MAX_TERMS);
    return takeWithinBudget(constants.MAX_POSTINGS, sorted, ({ variants }) => totalFrequency(variants));
  }

  async function scoreDocuments(term) {
    const best = new Map();
    for (const [variant, postings] of await mapAsync(term.variants, async ([variant, info]) => [variant, await index.postings(info)])) {
      const factor = variant === term.text ? 2 : 1;
      for (const posting of postings) {
        const segment = Math.floor(posting / constants.WEIGHT_STEPS);
        const document = documentOfSegment(segment);
        const weight = (posting % constants.WEIGHT_STEPS) ** 2 * factor;
        if (!best.has(document) || weight > best.get(document)[0]) best.set(document, [weight, segment]);
      }
    }
    const units = coverageUnits([term.text]);
    for (const [document, [weight, segment]] of best) {
      const hit = getOrAddHit(document);
      hit.dotProduct += term.weight * weight;
      hit.matchedWeight += term.weight;
      hit.matchedRarity += term.rarity;
      for (const unit of units) hit.matchedUnits.add(unit);
      hit.segmentScores.set(segment, (hit.segmentScores.get(segment) ?? 0) + term.weight ** 2);
    }
  }

  async function idMatches() {
    for (const reading of query.idReadings) {
      const matches = (await mapAsync(reading, async ([term, attempt]) => (await segmentsWith(term)).map((segment) => [ID, segment, attempt]))).flat();
      if (matches.length) return matches;
    }
    return [];
  }

  async function testMatches() {
    const matches = await mapAsync(query.failingTests, async (keys) => {
      const keywords = (await mapAsync(keys, closestCitations)).find((each) => each.length) ?? [];
      return mapAsync(keywords, async (keyword) => (await segmentsWith(keyword)).map((segment) => [TEST, segment, keyword.split("/").at(-1)]));
    });
    return matches.flat(2);
  }

  async function closestCitations([key, minLength]) {
    const byLength = [];
    for (const [keyword] of await index.termsWithPrefix(`${constants.TEST_PREFIX}${key[0]}/`, constants.MAX_NAMESAKES)) {
      const common = keyword.slice(constants.TEST_PREFIX.length).split("/").slice(0, -1).slice(0, key.length);
      if (common.length >= minLength && common.every((part, at) => part === key[at])) (byLength[common.length] ??= []).push(keyword);
    }
    return byLength.at(-1) ?? [];
  }

  async function pathMatches() {
    const matches = await mapAsync(query.paths, async (suffixes) => {
      const at = (await mapAsync(suffixes, index.lookup)).findIndex(Boolean);
      return at < 0 ? [] : (await segmentsWith(suffixes[at])).map((segment) => [segment, at === 0]);
    });
    return matches.flat().sort((a, b) => b[1] - a[1]);
  }

  async function markChanges() {
    if (!query.location) return;
    const { suffixes, line, isWholeQuery } = query.location;
    const at = Math.max((await mapAsync(suffixes, index.lookup)).findIndex(Boolean), 0);
    const match = at === 0 && isWholeQuery ? CHANGED_FILE : PATH;
    const keywords = await index.termsWithPrefix(`${constants.CHANGE_PREFIX}${suffixes[at]} `, constants.MAX_NAMESAKES);
    const changes = await mapAsync(keywords, async ([keyword]) => {
      const [, first, last, ...attempt] = keyword.split(" ");
      const applies = !first || (Number(first) <= line && line <= Number(last));
      return applies ? (await segmentsWith(keyword)).map((segment) => [segment, first ? LINE : FILE, attempt.join(" ")]) : [];
    });
    for (const [segment, change, attempt] of changes.flat()) {
      const hit = hits.get(documentOfSegment(segment));
      if (hit?.change > change) Object.assign(hit, { change, attempt, match: Math.min(hit.match, match), similar: hit.similar && at > 0 });
    }
  }

  async function messageMatches(words) {
    let segments = [];
    let matchedWords = 0;
    const pairs = await wordPairs(words, range(words.length - 1));
    for await (const [candidates, wordCount] of intersectPairs(words, pairs)) {
      if (!candidates.length) break;
      [segments, matchedWords] = [candidates, wordCount];
      if (matchedWords >= constants.MIN_MESSAGE_WORDS && segments.length === 1) break;
    }
    const documents = new Set(segments.map(documentOfSegment));
    return matchedWords >= constants.MIN_MESSAGE_WORDS && documents.size <= constants.MAX_MESSAGE_DOCUMENTS ? segments : [];
  }

  async function phraseMatches(documents) {
    if (!documents.size) return [];
    const { words } = query;
    const pairCount = words.length - 1;
    if (pairCount <= 0) return (await segmentsWith(words[0] ?? [...query.required.keys()][0])).filter((segment) => documents.has(documentOfSegment(segment)));
    const offsets = query.isShort || query.quoted
      ? range(pairCount)
      : range(constants.MAX_PHRASE_PAIRS).map((step) => Math.floor(((pairCount - 1) * step) / (constants.MAX_PHRASE_PAIRS - 1)));
    const pairs = await wordPairs(words, offsets);
    if (query.quoted && pairs.size < pairCount) return [];
    let segments = [];
    for await ([segments] of intersectPairs(words, pairs, documents)) if (!segments.length) break;
    return segments;
  }

  async function wordPairs(words, offsets) {
    const pairs = await mapAsync(offsets, async (offset) => [offset, await mapAsync(words.slice(offset, offset + 2), index.lookup)]);
    return new Map(pairs.filter(([, pair]) => pair.every(Boolean)));
  }

  async function* intersectPairs(words, pairs, documents) {
    const covered = new Set();
    const lookedUp = new Set();
    let phraseStarts;
    for (const [offset, pair] of pairs) {
      const hasNext = pairs.has(offset + 1);
      const neighbours = words.slice(offset - 1, offset + 2);
      if (lookedUp.has(offset - 2) && hasNext && neighbours.every((word) => isUnspaced(word) && length(word) > 1)) covered.add(offset);
      if (covered.has(offset) && hasNext) continue;
      const starts = (await index.pairPositions(...pair))
        .filter((position) => !documents || documents.has(documentOfSegment(Math.floor(position / segmentStride))))
        .map((position) => position - offset);
      phraseStarts = new Set(phraseStarts ? starts.filter((start) => phraseStarts.has(start)) : starts);
      covered.add(offset).add(offset + 1);
      lookedUp.add(offset);
      yield [[...new Set([...phraseStarts].map((start) => Math.floor((start + offset) / segmentStride)))], covered.size];
    }
  }

  function isListed(hit) {
    if (query.quoted) return hit.match <= PHRASE;
    if (query.isTestOutput && hit.match === SOME_WORDS) return hit.matchedRarity >= constants.MIN_SHARED_WORDS * queryWeight(1);
    return true;
  }

  function promote(match, segment, similar) {
    const hit = hits.get(documentOfSegment(segment));
    if (!hit) return;
    hit.similar &&= similar;
    if (hit.match > match) Object.assign(hit, { match, segment });
  }

  let terms = (await mapAsync(query.termCounts, expandTerm)).filter(({ variants }) => variants.size);
  const requiredUnits = coverageUnits([...query.required.keys()]).size;
  const allWordsIndexed = coverageUnits(terms.map(({ text }) => text)).size === requiredUnits;
  if (!allWordsIndexed && (query.quoted || !hasEnoughKnownWords(terms))) terms = [];
  terms = topTerms(terms);
  await mapAsync(terms, scoreDocuments);
  const searchedUnits = coverageUnits(terms.map(({ text }) => text)).size;
  const withAllWords = [...hits.values()].filter((hit) => searchedUnits && hit.matchedUnits.size === searchedUnits);
  for (const hit of withAllWords) Object.assign(hit, { match: ALL_WORDS, similar: searchedUnits !== requiredUnits || query.failingTests.length > 0 });

  const activeFilters = Object.entries(filters).filter(([, value]) => value);
  const documentsWith = async ([name, value]) => new Set((await segmentsWith(`:${name}=${value}`)).map(documentOfSegment));
  const [paths, phraseSegments, tests, ids, documentsByFilter, inCurrentTree] = await Promise.all([
    pathMatches(),
    phraseMatches(new Set(withAllWords.map((hit) => hit.document))),
    testMatches(),
    idMatches(),
    mapAsync(activeFilters, documentsWith),
    currentTree ? documentsWith(["tree", currentTree]) : new Set(),
  ]);
  for (const [segment, isLongestSuffix] of paths) promote(PATH, segment, !isLongestSuffix);
  for (const segment of phraseSegments) promote(PHRASE, segment, !allWordsIndexed);
  if (!(phraseSegments.length && allWordsIndexed)) {
    for (const segment of (await mapAsync(query.messages, messageMatches)).flat()) promote(MESSAGE, segment, false);
  }
  await markChanges();
  for (const [match, segment, attempt] of [...tests, ...ids]) {
    Object.assign(getOrAddHit(documentOfSegment(segment)), { attempt, isIdOrTestMatch: true });
    promote(match, segment, false);
  }

  const score = ({ dotProduct, matchedWeight }) => dotProduct * (query.isShort ? matchedWeight * matchedWeight : Math.sqrt(Math.sqrt(matchedWeight)));
  const passesFilters = (hit) => documentsByFilter.every((documents) => documents.has(hit.document));
  const results = [...hits.values()].filter((hit) => isListed(hit) && passesFilters(hit));
  const isForeign = (hit) => !inCurrentTree.has(hit.document);
  const compare = (a, b) =>
    a.match - b.match || (a.match === ID && isForeign(a) - isForeign(b)) || a.change - b.change ||
    score(b) - score(a) || isForeign(a) - isForeign(b) || a.document - b.document;
  return { terms, hits: results.sort(compare) };
};
