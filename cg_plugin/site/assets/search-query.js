// Text analysis and query parsing: a port of analysis.py, symbols.py, boilerplate.py and query.py in cg_plugin/search, which document each function.
// `constants` has their patterns and limits, from the index's manifest.
(window.contextTreeSearchParts ??= {}).createAnalyzer = (constants) => {
  const regex = (pattern) => new RegExp(pattern, "gu");
  const LETTER = `(?![${constants.UNSPACED}])[\\p{L}\\p{N}]`;
  const WORD = `(?:${constants.LANGUAGE_NAME}|${LETTER}(?:${LETTER}|[\\u0300-\\u036f]){0,79})`;
  const wordPattern = regex(WORD);
  const tokenPattern = regex(`[${constants.UNSPACED}]+|${WORD}(?:${constants.SEPARATOR}${WORD}){0,40}`);
  const camelCasePattern = regex(constants.CAMEL_CASE_PART);
  const versionPattern = regex(constants.VERSION);
  const unspacedPattern = new RegExp(`^[${constants.UNSPACED}]`, "u");
  const unspacedAlphabetPattern = new RegExp(`^[${constants.UNSPACED_ALPHABETS}]`);
  const languageNamePattern = new RegExp(`^(?:${constants.LANGUAGE_NAME})$`);
  const [compatibilityPattern, zeroWidthPattern] = [constants.COMPATIBILITY_FORMS, constants.ZERO_WIDTH].map(regex);
  const extensionPattern = new RegExp(constants.FILE_EXTENSION);
  const stemRules = constants.STEM_RULES.map(([pattern, replacement]) => [regex(pattern), replacement.replace("\\", "$")]);
  const stopWords = new Set(constants.STOP_WORDS.split(" "));

  const isUnspaced = (text) => unspacedPattern.test(text);
  const isUnspacedAlphabet = (text) => unspacedAlphabetPattern.test(text);
  const isLanguageName = (word) => languageNamePattern.test(word);
  const normalize = (text) => text.replace(compatibilityPattern, (forms) => forms.normalize("NFKC")).replace(zeroWidthPattern, "").normalize("NFC");
  // Counts code points, as Python's len() does.
  const length = (text) => [...text].length;
  const fold = (text) => text.normalize("NFKD").toLowerCase().toUpperCase().toLowerCase().replace(/[\u0300-\u036f]/g, "").replaceAll("ς", "σ").normalize("NFC");
  const isStemmable = (word) => /^[a-z]+$/.test(word);
  const splitWords = (token) => (isUnspaced(token) ? [token] : token.match(wordPattern));
  const versionNumbers = (token) => token.match(versionPattern) ?? [];
  const foldedWords = (tokens) => tokens.flatMap(splitWords).map(fold);
  const tokenize = (text, edges) => tokensWithOffsets(normalize(text), edges).map(([token]) => token);

  // A term's prefix gives its type: "*" for a stem, "/" for a compound, "#" for an id, "=" for a symbol and ":" for a keyword.
  function stem(word) {
    if (!isStemmable(word)) return word;
    return `*${stemRules.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), word)}`;
  }

  // Returns [token, offset] pairs for normalised text. The offsets are needed to highlight matches.
  function tokensWithOffsets(text, edges = true) {
    return [...text.matchAll(tokenPattern)].flatMap(({ 0: piece, index }) => {
      const characters = isUnspaced(piece) ? [...piece] : [];
      if (characters.length < 2) return [[piece, index]];
      const bigrams = [];
      let offset = index;
      for (let at = 0; at < characters.length - 1; at++) {
        bigrams.push([characters[at] + characters[at + 1], offset]);
        offset += characters[at].length;
      }
      return edges ? [[characters[0], index], ...bigrams, [characters.at(-1), offset]] : bigrams;
    });
  }

  // Returns [symbol, offset] pairs for normalised text.
  function symbolsWithOffsets(normalized) {
    const text = normalized.replace(regex(constants.NOT_A_SYMBOL), (found) => " ".repeat(found.length));
    const symbols = [...text.matchAll(regex(constants.DOT_NAME))].map(({ 0: name, index }) => [name.toLowerCase(), index]);
    const [ruler, operator] = [new RegExp(constants.RULER), regex(constants.OPERATOR)];
    for (const { 0: run, index } of text.matchAll(regex(constants.PUNCTUATION))) {
      if (ruler.test(run)) continue;
      const operators = [...run.matchAll(operator)];
      for (const match of operators) symbols.push([match[0], index + match.index]);
      if (run.length <= constants.MAX_SYMBOL_LENGTH && operators[0]?.[0] !== run) symbols.push([run, index]);
    }
    return symbols;
  }

  function querySymbols(query, hasWords) {
    const text = normalize(query).replace(regex(constants.SENTENCE_END), "");
    const alone = new Set(text.split(regex(constants.SYMBOL_BOUNDARY)));
    const terms = new Map();
    for (const [symbol] of symbolsWithOffsets(text)) {
      const isName = /[a-z0-9]$/.test(symbol);
      const isRequired = regex(constants.REQUIRED_SYMBOL).test(symbol) || (!isName && (alone.has(symbol) || !hasWords));
      if (isRequired || isName) terms.set(`=${symbol}`, isRequired);
    }
    return terms;
  }

  function camelCaseParts(word) {
    if (!/^[A-Za-z0-9]+$/.test(word) || !/[A-Z]/.test(word)) return [];
    const parts = word.match(camelCasePattern) ?? [];
    return parts.length > 1 ? parts.filter((part) => part.length > 1).map(fold) : [];
  }

  function compoundTerms(token) {
    if (!/[-_./\\]/.test(token)) return [];
    const components = fold(token).split(/[_-]*[./\\][-_./\\]*/);
    const compounds = [...versionNumbers(token), ...components.slice(-3).filter((each) => /[-_]/.test(each))];
    if (components.length > 1 && !/^\p{Nd}+$/u.test(components.at(-1))) {
      compounds.push(components.slice(-2).join("."));
      if (components.length > 2 && /[/\\]/.test(token)) compounds.push(components.slice(-3).join("."));
    }
    return compounds.map((compound) => `/${compound}`);
  }

  function indexTerms(token) {
    const words = splitWords(token).flatMap((word) => [fold(word), ...camelCaseParts(word)]);
    const characters = isUnspaced(token) ? [...words[0]] : [];
    return [...compoundTerms(token), ...words.flatMap((word) => [word, stem(word)]), ...characters];
  }

  function phraseWords(text) {
    const words = foldedWords(tokenize(text));
    const isEdge = (character, bigram) => length(bigram) === 2 && bigram.includes(character) && isUnspaced(character);
    if (words.length < 3) return words;
    const start = isEdge(words[0], words[1]) ? 1 : 0;
    const end = isEdge(words.at(-1), words.at(-2)) ? -1 : words.length;
    return words.slice(start, end);
  }

  function contentWords(tokens) {
    const words = foldedWords(tokens);
    const content = words.filter((word) => !stopWords.has(word));
    return content.length ? content : words;
  }

  function queryTerms(tokens) {
    const parts = tokens.flatMap(splitWords).flatMap(camelCaseParts).filter((part) => !stopWords.has(part));
    return [...[...contentWords(tokens), ...parts].map(stem), ...tokens.flatMap(compoundTerms)];
  }

  const pathSuffixes = (token) => compoundTerms(token).reverse().filter((term) => extensionPattern.test(term));
  const normalizeId = (text) => phraseWords(text).join(" ").replace(regex(constants.ID_PADDING), "");

  const runnerStems = new Set(constants.RUNNER_WORDS.split(" ").map(stem));
  const incidentalNumberPattern = new RegExp(constants.INCIDENTAL_NUMBER);
  const isRunnerWord = (word) => runnerStems.has(stem(word)) || stopWords.has(word) || incidentalNumberPattern.test(word);
  const isRunnerTerm = (term) => runnerStems.has(term) || foldedWords(tokenize(term)).every(isRunnerWord);
  const isGenericMessage = (words) => words.slice(0, constants.MIN_MESSAGE_WORDS).every(isRunnerTerm) || words[0].startsWith("test");

  function errorMessages(texts) {
    let messages = texts.flatMap((text) =>
      [...text.matchAll(regex(constants.ERROR_PREFIX))].map(({ 0: prefix, index }) => text.slice(index + prefix.length, index + prefix.length + 300)),
    );
    if (messages.length > 2) messages = [messages[0], messages.at(-1)];
    return messages.map((message) => phraseWords(message).slice(0, constants.MAX_MESSAGE_WORDS));
  }

  function idReadings(query) {
    const text = length(query) < 200 ? fold(query) : "";
    const candidates = [[text, ""]];
    for (const match of text.matchAll(regex(constants.ATTEMPT))) {
      candidates.push([`${text.slice(0, match.index)} ${text.slice(match.index + match[0].length)}`, `A${match[1] ?? match[2]}`]);
    }
    const readings = candidates.map(([name, attempt]) => {
      const key = normalizeId(name.replace(regex(constants.ID_FILLER), " ")).replace(regex(constants.ID_KIND), "$1$2$3");
      return [[`#${key}`, attempt]];
    });
    const keys = tokenize(text).map(normalizeId);
    if (keys.every((key) => /^[a-z][0-9]+$/.test(key))) readings.push(keys.map((key) => [`#${key}`, ""]));
    return readings;
  }

  function codeLocation(tokens, proseTokens, paths, quoted) {
    const [file, ...others] = new Set((paths.length ? paths : tokens).filter((token) => pathSuffixes(token).length));
    if (!file || others.length || !tokens.includes(file)) return null;
    const locationWord = new RegExp(constants.LOCATION_WORD);
    const hasOtherWords = (among) => !foldedWords(among.filter((token) => token !== file && !paths.includes(token))).every((word) => locationWord.test(word));
    if (hasOtherWords(proseTokens)) return null;
    const line = foldedWords(tokens.slice(tokens.indexOf(file) + 1)).map((word) => word.match(locationWord)?.[1]).find(Boolean);
    return { suffixes: pathSuffixes(file), line: Number(line), isWholeQuery: !quoted && !hasOtherWords(tokens) };
  }

  function parseQuery(input) {
    // The patterns for boilerplate begin with a line break.
    let text = `\n${input.replace(regex(constants.INVISIBLE), "").normalize("NFC")}`;
    const failingTests = window.contextTreeSearchParts.findFailingTests(constants, (part) => foldedWords(tokenize(part)).join(" "), text);
    const isTestOutput = failingTests.length > 0 || regex(constants.RUNNER_LINE).test(text);
    text = text.replace(regex(constants.FRAMEWORK_FRAME), "").replace(regex(constants.RUNNER_LINE), "");
    if (isTestOutput) text = text.replace(regex(constants.AMBIGUOUS_LINE), "");
    const lines = text.split("\n").map((line) => line.trim().replace(/\s+/g, " "));
    text = text.trim().replace(/\s+/g, " ");
    const prose = text.split(regex(constants.STACK_FRAME));
    const tokens = tokenize(text, false);
    const proseTokens = tokenize(prose.join(" "), false);

    const paths = tokens.filter((token) => /[/\\]/.test(token));
    for (const { index } of text.matchAll(regex(constants.LINE_NUMBER))) paths.push(tokenize(text.slice(Math.max(index - 200, 0), index)).at(-1));
    const suffixes = paths.map(pathSuffixes);
    const keywords = suffixes.flat().map((suffix) => `:${suffix}`);
    const longestKeywords = suffixes.filter((each) => each.length).map(([suffix]) => `:${suffix}`);
    const pathSet = new Set(paths);
    const isMostlyPaths = contentWords([...new Set(proseTokens)].filter((token) => !pathSet.has(token))).length <= 2;

    const required = new Map(contentWords(tokens).map((word) => [stem(word), word]));
    for (const version of tokens.flatMap(versionNumbers)) required.set(`/${version}`, version);
    const words = phraseWords(text);
    const isShort = words.length <= constants.SHORT_QUERY_WORDS;
    const symbols = isShort && !isTestOutput ? querySymbols(text, words.length > 0) : new Map();
    for (const [term, isRequired] of symbols) if (isRequired) required.set(term, term);
    let terms = [...queryTerms(tokens), ...keywords, ...symbols.keys()];
    let messages = errorMessages(isTestOutput ? lines : prose);
    if (isTestOutput) {
      terms = terms.filter((term) => !isRunnerTerm(term));
      for (const term of [...required.keys()].filter(isRunnerTerm)) required.delete(term);
      messages = messages.filter((words) => !isGenericMessage(words));
    }
    const termCounts = new Map();
    for (const term of terms) termCounts.set(term, (termCounts.get(term) ?? 0) + 1);
    const quoted = regex(constants.QUOTED).test(text);
    return {
      words,
      termCounts,
      primaryTerms: new Set([...queryTerms(proseTokens.length ? proseTokens : tokens), ...longestKeywords, ...symbols.keys()]),
      required,
      paths: isMostlyPaths && !failingTests.length ? suffixes : [],
      location: failingTests.length ? null : codeLocation(tokens, proseTokens, paths, quoted),
      messages,
      idReadings: idReadings(text),
      quoted,
      isTestOutput,
      failingTests,
      isShort,
      // Only the browser needs these, for highlighting.
      unspacedRuns: isShort ? (normalize(text).match(tokenPattern) ?? []).filter(isUnspaced) : [],
    };
  }

  return { parseQuery, normalize, tokensWithOffsets, symbolsWithOffsets, splitWords, indexTerms, stem, fold, isUnspaced, isUnspacedAlphabet, isLanguageName, length };
};
